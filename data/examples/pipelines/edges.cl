// Finds the edges of an image: smooth it, take its gradient, and keep what is steep.

__kernel void smooth(__global const float *image, __global float *smoothed, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int left = max(x - 1, 0), right = min(x + 1, width - 1);
  int row = y * width;
  smoothed[row + x] = 0.25f * image[row + left] + 0.5f * image[row + x] + 0.25f * image[row + right];
}

// Reads a row above and a row below, so it must stay a row of groups behind smooth.
__kernel void gradient(__global const float *smoothed, __global float *slope, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
  int at = y * width + x;
  float across = smoothed[at + 1] - smoothed[at - 1];
  float down = smoothed[at + width] - smoothed[at - width];
  slope[at] = across * across + down * down;
}

__kernel void threshold(__global const float *in, __global uchar *edges, int width, float least) {
  int at = get_global_id(1) * width + get_global_id(0);
  edges[at] = in[at] > least ? 255 : 0;
}
