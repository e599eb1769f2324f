// Maps, terrain and point clouds.

// One pass of jump flooding, which finds each pixel's nearest seed.
__kernel void jump_flood(__global const short2 *in, __global short2 *out, int side, int jump) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  short2 best = in[p.y * side + p.x];
  float least = INFINITY;
  for (int dy = -jump; dy <= jump; dy += jump) {
    for (int dx = -jump; dx <= jump; dx += jump) {
      int2 q = p + (int2)(dx, dy);
      if (q.x < 0 || q.y < 0 || q.x >= side || q.y >= side) continue;
      short2 seed = in[q.y * side + q.x];
      float gap = distance(convert_float2(seed), convert_float2(p));
      if (seed.x >= 0 && gap < least) least = gap, best = seed;
    }
  }
  out[p.y * side + p.x] = best;
}

// Whether each cell of the terrain can be seen from a tower.
__kernel void viewshed(__global const float *heights, __global uchar *visible, int side, int towerX, int towerY,
                       float eye) {
  int x = get_global_id(0), y = get_global_id(1);
  int steps = max(abs(x - towerX), abs(y - towerY));
  float here = heights[y * side + x];
  uchar seen = 1;
  for (int s = 1; s < steps && seen; s++) {
    int cx = towerX + (x - towerX) * s / steps, cy = towerY + (y - towerY) * s / steps;
    seen = heights[cy * side + cx] <= eye + (here - eye) * s / steps;
  }
  visible[y * side + x] = seen;
}

uint spread_bits(uint v) {
  v = (v | v << 16) & 0x030000ff;
  v = (v | v << 8) & 0x0300f00f;
  v = (v | v << 4) & 0x030c30c3;
  return (v | v << 2) & 0x09249249;
}

__kernel void morton_codes(__global const float *points, __global uint *codes, int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  uint3 cell = convert_uint3(clamp(vload3(i, points) * 1024, 0.0f, 1023.0f));
  codes[i] = spread_bits(cell.x) << 2 | spread_bits(cell.y) << 1 | spread_bits(cell.z);
}

// Fuses a depth image into a volume of signed distances, a column of voxels for each work-item.
__kernel void fuse_depth(__global const float *depth, __global float2 *volume, int side, float voxel, float focal) {
  int x = get_global_id(0), y = get_global_id(1);
  for (int z = 0; z < side; z++) {
    float3 p = (float3)(x - side / 2, y - side / 2, z + side / 2) * voxel;
    int u = (int)(focal * p.x / p.z) + 320, v = (int)(focal * p.y / p.z) + 240;
    if (u < 0 || u >= 640 || v < 0 || v >= 480) continue;
    float gap = depth[v * 640 + u] - p.z;
    if (gap < -4 * voxel) continue;
    int at = (z * side + y) * side + x;
    float2 old = volume[at];
    volume[at] = (float2)((old.x * old.y + fmin(gap, 4 * voxel)) / (old.y + 1), old.y + 1);
  }
}
