// Stages of four pipelines over a signal.
__kernel void gain(__global const float *in, __global float *out) {
  size_t i = get_global_id(0);
  out[i] = 0.8f * in[i] - 0.1f;
}

__kernel void smooth(__global const float *in, __global float *out) {
  size_t i = get_global_id(0), last = get_global_size(0) - 1;
  if (i > 0 && i < last) out[i] = 0.25f * (in[i - 1] + in[i + 1]) + 0.5f * in[i];
}

__kernel void modulate(__global const float *in, __global float2 *out) {
  size_t i = get_global_id(0);
  out[i] = (float2)(in[i], 1.0f - in[i]);
}

__kernel void power(__global const float2 *in, __global float *out) {
  size_t i = get_global_id(0);
  out[i] = in[i].x * in[i].x + in[i].y * in[i].y;
}

__kernel void accumulate(__global const float *in, __global float *total) {
  size_t i = get_global_id(0);
  total[i] = 0.9f * total[i] + in[i];
}
