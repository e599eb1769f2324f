// Nearest centre of each point. A work-item reads its own row again for every centre,
// so the time depends on whether the rows of all resident work-items fit the cache.
__kernel void nearest(__global const float *points, __global const float *centres, __global int *labels,
                      int centreCount, int dimensions) {
  int point = get_global_id(0);
  float least = INFINITY;
  int label = 0;
  for (int centre = 0; centre < centreCount; centre++) {
    float distance = 0.0f;
    for (int d = 0; d < dimensions; d++) {
      float gap = points[point * dimensions + d] - centres[centre * dimensions + d];
      distance += gap * gap;
    }
    label = distance < least ? centre : label;
    least = fmin(distance, least);
  }
  labels[point] = label;
}
