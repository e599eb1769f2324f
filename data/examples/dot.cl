// Reduction: each group sums its part of a dot product, first in a grid-stride loop and then as a tree.
__kernel void dot_product(__global const float *a, __global const float *b, __global float *groupSums,
                          __local float *partial, int count) {
  float sum = 0.0f;
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) sum += a[i] * b[i];

  int lane = get_local_id(0);
  partial[lane] = sum;
  for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < active) partial[lane] += partial[lane + active];
  }
  if (lane == 0) groupSums[get_group_id(0)] = partial[0];
}
