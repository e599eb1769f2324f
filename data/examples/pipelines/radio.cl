// A receiver's front end: unpack the samples, filter them, and measure the power of each run of 16.

__kernel void unpack(__global const short *raw, __global float *samples, float gain) {
  int i = get_global_id(0);
  samples[i] = gain * raw[i];
}

__kernel void filter(__global const float *samples, __constant float *taps, __global float *filtered, int n) {
  int i = get_global_id(0);
  if (i + 8 > n) return;
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += taps[k] * samples[i + k];
  filtered[i] = sum;
}

__kernel void power(__global const float *filtered, __global float *levels) {
  int run = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += filtered[16 * run + k] * filtered[16 * run + k];
  levels[run] = sum;
}
