// Sparse matrix times vector, in CSR form, one row to a work-item. The data decides the loop and the gather.
__kernel void spmv(__global const int *rowStarts, __global const int *columns, __global const float *values,
                   __global const float *x, __global float *y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
      sum += values[entry] * x[columns[entry]];
    }
    y[row] = sum;
  }
}
