// launch: { global: 1024, local: 64, args: { n: 10 } }
//
// workItems = 1024
// floatOperations = 20         ten multiply-adds
// arithmetic = 35              those, 10 steps of k, 3 to form the id and 2 to form the address
// requestedBytes = 8           one float read, one written
// arithmeticIntensity = 5      20 * 1024 operations on 4,096 bytes
// barriers = 10
__kernel void operations(__global float *data, int n) {
  size_t i = get_global_id(0);
  float value = data[i];
  for (int k = 0; k < n; k++) {
    value = value * value + 0.5f;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[i] = value;
}
