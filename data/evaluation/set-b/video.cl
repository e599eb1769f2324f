// Video coding and medical imaging.

// A work-item converts the four pixels that share one chroma sample.
__kernel void nv12_to_rgba(__global const uchar *luma, __global const uchar2 *chroma, __global uchar4 *rgba, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 uv = convert_float2(chroma[y * (width / 2) + x]) - 128;
  float4 tint = (float4)(1.793f * uv.y, -0.213f * uv.x - 0.533f * uv.y, 2.112f * uv.x, 300);
  for (int dy = 0; dy < 2; dy++) {
    for (int dx = 0; dx < 2; dx++) {
      int at = (2 * y + dy) * width + 2 * x + dx;
      rgba[at] = convert_uchar4_sat(1.164f * (luma[at] - 16) + tint);
    }
  }
}

// The cosine transform and quantisation of blocks of 8 by 8 pixels.
__kernel void dct_blocks(__global const uchar *pixels, __constant float *basis, __constant float *steps,
                         __global short *coefficients, int width) {
  __local float block[8][8], rows[8][9];
  int u = get_local_id(0), v = get_local_id(1);
  block[v][u] = pixels[get_global_id(1) * width + get_global_id(0)] - 128;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += block[v][i] * basis[8 * u + i];
  rows[v][u] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int i = 0; i < 8; i++) sum += rows[i][u] * basis[8 * v + i];
  int index = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  coefficients[64 * index + 8 * v + u] = convert_short_sat_rte(sum / steps[8 * v + u]);
}

// Chooses each pixel's disparity by the Hamming distance of census signatures.
__kernel void stereo_match(__global const uint *left, __global const uint *right, __global uchar *disparity, int width,
                           int range) {
  int x = get_global_id(0), at = get_global_id(1) * width + x;
  int best = 0, least = 33;
  for (int d = 0; d < range && d <= x; d++) {
    int cost = popcount(left[at] ^ right[at - d]);
    if (cost < least) least = cost, best = d;
  }
  disparity[at] = best;
}

// Parallel-beam tomography.
__kernel void backproject(__global const float *sinogram, __global float *slice, int side, int angles, int detectors) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int a = 0; a < angles; a++) {
    float theta = M_PI_F * a / angles;
    float t = (x - side / 2) * cos(theta) + (y - side / 2) * sin(theta) + detectors / 2;
    int bin = (int)t;
    if (bin >= 0 && bin < detectors - 1)
      sum += mix(sinogram[a * detectors + bin], sinogram[a * detectors + bin + 1], t - bin);
  }
  slice[y * side + x] = sum * M_PI_F / angles;
}
