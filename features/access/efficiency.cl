// launch: { global: 256, local: 64, args: { n: 63 } }
//
// Each work-item executes 63 reads and one write, which is coalesced and outside the loop.
// Intra-thread: 16 iterations of the read, 16 bytes apart, touch 4 lines.
// Inter-thread: a warp asks for 32 floats, 1 KiB apart, and so for 128 bytes of 32 lines.
//
// intraEfficiency = 0.26171875    (63 * 1/4 + 1) / 64
// interEfficiency = 0.0771484375  (63 * 128 / (32 * 64) + 1) / 64
// writeShare = 0.015625           1 / 64
__kernel void efficiency(__global const float *in, __global float *out, int n) {
  int i = get_global_id(0);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += in[i * 256 + 4 * k];
  out[i] = sum;
}
