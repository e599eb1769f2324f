// launch: { global: 1024, local: 64, args: { n: 17 } }
//
// A work-item asks for 17 floats and writes one: 72 bytes. A group reads 64 + 16 floats and writes 64; the launch
// reads 1024 + 16 and writes 1024. What a work-item reads, its neighbour read one iteration before.
//
// groupReuse = 8                   64 * 72 / (4 * 144)
// launchReuse = 8.9302             1024 * 72 / (4 * 2064)
// laggedReuseShare = 0.9444        17 / 18
__kernel void window(__global const float *in, __global float *out, int n) {
  int i = get_global_id(0);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += in[i + k];
  out[i] = sum;
}
