// launch: { global: 1024, local: 64, args: { n: 32 } }
//
// Each work-item reads a row of 32 floats, which is two lines, and writes one float.
//
// dataBytes = 135168            1024 * (128 + 4)
// loopRangeBytes = 128          32 iterations of 4 bytes
// itemFootprintBytes = 192      two lines of in, one of out
// groupFootprintBytes = 8448    64 * (128 + 4)
__kernel void sizes(__global const float *in, __global float *out, int n) {
  int i = get_global_id(0);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += in[i * n + k];
  out[i] = sum;
}
