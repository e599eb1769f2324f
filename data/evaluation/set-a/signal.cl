// Radio and audio processing.

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// One radix-2 pass of a Stockham transform.
__kernel void fft_pass(__global const float2 *in, __global float2 *out, int span) {
  int i = get_global_id(0), pairs = get_global_size(0);
  int k = i & (span - 1);
  float angle = -M_PI_F * k / span;
  float2 a = in[i], b = times(in[i + pairs], (float2)(cos(angle), sin(angle)));
  int j = 2 * i - k;
  out[j] = a + b;
  out[j + span] = a - b;
}

// Changes the sample rate by up / down.
__kernel void resample(__global const float *in, __global const float *phases, __global float *out, int count, int up,
                       int down, int taps) {
  int i = get_global_id(0);
  if (i >= count) return;
  int first = i * down / up, phase = i * down % up;
  float sum = 0;
  for (int t = 0; t < taps; t++) sum += phases[phase * taps + t] * in[first + t];
  out[i] = sum;
}

// A recursive filter: one work-item for each channel of interleaved samples.
__kernel void biquad(__global float *samples, __global const float *coefficients, int channels, int frames) {
  int channel = get_global_id(0);
  if (channel >= channels) return;
  __global const float *c = coefficients + 5 * channel;
  float b0 = c[0], b1 = c[1], b2 = c[2], a1 = c[3], a2 = c[4], z1 = 0, z2 = 0;
  for (int t = 0; t < frames; t++) {
    float x = samples[t * channels + channel];
    float y = b0 * x + z1;
    z1 = b1 * x - a1 * y + z2;
    z2 = b2 * x - a2 * y;
    samples[t * channels + channel] = y;
  }
}

__kernel void beamform(__global const float2 *antennas, __global const float2 *weights, __global float *power,
                       int samples, int elements) {
  int t = get_global_id(0), beam = get_global_id(1);
  float2 sum = 0;
  for (int e = 0; e < elements; e++) sum += times(antennas[e * samples + t], weights[beam * elements + e]);
  power[beam * samples + t] = dot(sum, sum);
}
