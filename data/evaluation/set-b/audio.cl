// Speech, sonar and telemetry.

// Triangular filters that grow wider with frequency.
__kernel void mel_bands(__global const float2 *spectra, __global float *energies, int bins, int bands) {
  int band = get_global_id(0), frame = get_global_id(1);
  int reach = 1 + band / 4, centre = 1 + band + band * band / 10;
  float sum = 0;
  for (int k = max(centre - reach, 0); k <= min(centre + reach, bins - 1); k++) {
    float2 z = spectra[frame * bins + k];
    sum += dot(z, z) * (1 - (float)abs(k - centre) / (reach + 1));
  }
  energies[frame * bands + band] = log(sum + 1e-10f);
}

// One group for each frame, and one work-item for each lag.
__kernel void autocorrelate(__global const short *samples, __global float *correlation, int hop) {
  __local float frame[1024];
  int lag = get_local_id(0);
  for (int i = lag; i < 1024; i += get_local_size(0)) frame[i] = samples[get_group_id(0) * hop + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i + lag < 1024; i++) sum += frame[i] * frame[i + lag];
  correlation[get_global_id(0)] = sum;
}

// Marks the echoes that stand out from the cells on either side of them.
__kernel void cfar(__global const float *power, __global uchar *detections, int ranges, int guard, int training,
                   float factor) {
  int r = get_global_id(0), at = get_global_id(1) * ranges + r;
  if (r < guard + training || r >= ranges - guard - training) return;
  float noise = 0;
  for (int i = guard + 1; i <= guard + training; i++) noise += power[at - i] + power[at + i];
  detections[at] = power[at] * 2 * training > factor * noise;
}

__kernel void mix_down(__global const short2 *tracks, __constant float2 *gains, __global short2 *master, int frames,
                       int count) {
  int t = get_global_id(0);
  if (t >= frames) return;
  float2 sum = 0;
  for (int track = 0; track < count; track++) sum += gains[track] * convert_float2(tracks[track * frames + t]);
  master[t] = convert_short2_sat(32767 * tanh(sum / 32767));
}
