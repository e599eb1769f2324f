// launch: { global: 1024, local: 64 }
//
// The second and third reads fall on the lines of the first.
//
// sharedLineShare = 0.5    2 of 4 accesses
__kernel void stencil(__global const float *in, __global float *out) {
  int i = get_global_id(0);
  out[i] = in[i] + in[i + 1] + in[i + 2];
}
