// Tiled matrix product: a group stages one tile of each factor in local memory, between barriers.
#ifndef TILE
#define TILE 16
#endif

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void matmul(__global const float *left, __global const float *right, __global float *product, int inner) {
  __local float leftTile[TILE][TILE];
  __local float rightTile[TILE][TILE];
  int column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
  int x = get_local_id(0), y = get_local_id(1);

  float sum = 0.0f;
  for (int start = 0; start < inner; start += TILE) {
    leftTile[y][x] = left[row * inner + start + x];
    rightTile[y][x] = right[(start + y) * columns + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += leftTile[y][k] * rightTile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * columns + column] = sum;
}
