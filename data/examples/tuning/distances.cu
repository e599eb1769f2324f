// The squared distance from each of n points to each of n centres, in `depth` dimensions. Points are stored by dimension.
// A block of SIDE x SIDE threads stages STEP dimensions at a time, and a thread keeps EACH x EACH distances.
#ifndef SIDE
#define SIDE 16
#endif
#ifndef EACH
#define EACH 1
#endif
#ifndef STEP
#define STEP 16
#endif

extern "C" __global__ void distances(const float *points, const float *centres, float *out, int n, int depth) {
  const int WIDTH = SIDE * EACH;
  __shared__ float rows[STEP][WIDTH], columns[STEP][WIDTH];
  const int top = blockIdx.y * WIDTH, left = blockIdx.x * WIDTH;
  float sums[EACH][EACH] = {};
  for (int first = 0; first < depth; first += STEP) {
    for (int at = threadIdx.y * SIDE + threadIdx.x; at < STEP * WIDTH; at += SIDE * SIDE) {
      rows[at / WIDTH][at % WIDTH] = points[(first + at / WIDTH) * n + top + at % WIDTH];
      columns[at / WIDTH][at % WIDTH] = centres[(first + at / WIDTH) * n + left + at % WIDTH];
    }
    __syncthreads();
    for (int d = 0; d < STEP; d++)
      for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) {
          const float gap = rows[d][threadIdx.y * EACH + i] - columns[d][threadIdx.x + j * SIDE];
          sums[i][j] += gap * gap;
        }
    __syncthreads();
  }
  for (int i = 0; i < EACH; i++)
    for (int j = 0; j < EACH; j++) out[(top + threadIdx.y * EACH + i) * n + left + threadIdx.x + j * SIDE] = sums[i][j];
}
