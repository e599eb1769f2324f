// Meshes, rays and polygons.

// Each vertex follows four bones, whose matrices are three rows each.
__kernel void skin(__global const float4 *rest, __global const uchar *bones, __global const float *weights,
                   __global const float4 *matrices, __global float4 *posed, int vertices) {
  int v = get_global_id(0);
  if (v >= vertices) return;
  float4 p = rest[v], sum = 0;
  for (int i = 0; i < 4; i++) {
    __global const float4 *m = matrices + 3 * bones[4 * v + i];
    sum += weights[4 * v + i] * (float4)(dot(m[0], p), dot(m[1], p), dot(m[2], p), 1);
  }
  posed[v] = sum;
}

__kernel void face_normals(__global const float *points, __global const int *corners, __global float *normals, int faces) {
  int face = get_global_id(0);
  if (face >= faces) return;
  int3 c = vload3(face, corners);
  float3 a = vload3(c.x, points);
  vstore3(normalize(cross(vload3(c.y, points) - a, vload3(c.z, points) - a)), face, normals);
}

__kernel void point_in_polygon(__global const float2 *points, __constant float2 *polygon, __global uchar *inside,
                               int sides) {
  float2 p = points[get_global_id(0)];
  bool odd = false;
  for (int i = 0, j = sides - 1; i < sides; j = i++) {
    float2 a = polygon[i], b = polygon[j];
    if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x) odd = !odd;
  }
  inside[get_global_id(0)] = odd;
}

// The distance to a floor with a lattice of spheres on it.
float scene(float3 p) {
  float3 cell = (float3)(p.x - 4 * floor(p.x / 4) - 2, p.y - 1, p.z - 4 * floor(p.z / 4) - 2);
  return fmin(p.y, length(cell) - 1);
}

__kernel void sphere_trace(__global float *depth, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 ray = normalize((float3)(x - 0.5f * width, 0.3f * height - y, height));
  float t = 0;
  for (int step = 0; step < 96 && t < 80; step++) {
    float gap = scene((float3)(0, 3, 0) + t * ray);
    if (gap < 0.002f) break;
    t += gap;
  }
  depth[y * width + x] = t;
}
