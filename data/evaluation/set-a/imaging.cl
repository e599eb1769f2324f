// Steps of a camera's image pipeline.

// Bilinear demosaicing of an RGGB sensor.
__kernel void demosaic(__global const ushort *raw, __global uchar4 *rgb, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int at = y * width + x;
  int centre = raw[at];
  int across = (raw[at - 1] + raw[at + 1]) / 2;
  int down = (raw[at - width] + raw[at + width]) / 2;
  int corners = (raw[at - width - 1] + raw[at - width + 1] + raw[at + width - 1] + raw[at + width + 1]) / 4;
  int3 colour;
  if (y % 2 == 0) colour = x % 2 == 0 ? (int3)(centre, (across + down) / 2, corners) : (int3)(across, centre, down);
  else colour = x % 2 == 0 ? (int3)(down, centre, across) : (int3)(corners, (across + down) / 2, centre);
  rgb[at] = (uchar4)(convert_uchar3_sat(colour >> 4), 255);
}

__kernel void bilateral(__global const float *in, __global float *out, int width, int height, int radius,
                        float spaceScale, float rangeScale) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float centre = in[y * width + x], sum = 0, total = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float value = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
      float weight = exp(-(dx * dx + dy * dy) * spaceScale - (value - centre) * (value - centre) * rangeScale);
      sum += weight * value;
      total += weight;
    }
  }
  out[y * width + x] = sum / total;
}

// Removes radial lens distortion, sampling bilinearly.
__kernel void undistort(__global const uchar4 *in, __global uchar4 *out, int width, int height, float k1, float k2) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float2 middle = (float2)(width, height) * 0.5f;
  float2 p = ((float2)(x, y) - middle) / middle.x;
  float r2 = dot(p, p);
  float2 source = p * (1 + k1 * r2 + k2 * r2 * r2) * middle.x + middle;
  int sx = clamp((int)source.x, 0, width - 2), sy = clamp((int)source.y, 0, height - 2);
  float fx = source.x - sx, fy = source.y - sy;
  __global const uchar4 *row = in + sy * width + sx;
  float4 top = mix(convert_float4(row[0]), convert_float4(row[1]), fx);
  float4 bottom = mix(convert_float4(row[width]), convert_float4(row[width + 1]), fx);
  out[y * width + x] = convert_uchar4_sat(mix(top, bottom, fy));
}

// One histogram for each tile of 64 by 64 pixels, for adaptive equalisation.
__kernel void tile_histograms(__global const uchar *luma, __global uint *histograms, int width) {
  __local uint bins[256];
  int lane = get_local_id(1) * 16 + get_local_id(0);
  bins[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 64; y += 16)
    for (int x = get_local_id(0); x < 64; x += 16)
      atomic_inc(&bins[luma[(get_group_id(1) * 64 + y) * width + get_group_id(0) * 64 + x]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  histograms[(get_group_id(1) * get_num_groups(0) + get_group_id(0)) * 256 + lane] = bins[lane];
}
