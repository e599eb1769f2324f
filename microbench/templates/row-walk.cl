// Each work-item walks its own row of one matrix or two, STRIDE elements at a step.
__kernel void row_walk(__global const float *first, __global const float *second, __global float *totals,
                       int rowLength) {
  size_t row = get_global_id(0);
  float total = 0.0f;
  for (int step = 0; step < rowLength / STRIDE; step++) {
    size_t at = row * rowLength + STRIDE * step;
#if MATRICES == 2
    total += first[at] * second[at];
#else
    total += first[at];
#endif
  }
  totals[row] = total;
}
