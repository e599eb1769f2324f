__kernel void pick(__global const int *at, __global const float *a, __global float *b, ulong salt, float gain, __local float *spare) {
  size_t i = get_global_id(0);
  b[i] = gain * a[at[i % 4] + i] + (salt & 1);
}
