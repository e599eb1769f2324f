#include <cuda_runtime.h>

namespace sampling {
template <int Scale> __device__ int scaled_block() { return Scale * (blockIdx.y * gridDim.x + blockIdx.x); }

template <typename Word, int Scale> __global__ void ids(Word *out) {
  int lane = threadIdx.y * blockDim.x + threadIdx.x;
  if (lane == 3) return;
  out[scaled_block<1>() * blockDim.x * blockDim.y + lane] = scaled_block<Scale>() + 100 * gridDim.y + lane;
}
}

void launch(int *out) { sampling::ids<int, 1000><<<dim3(8, 5), dim3(5, 4)>>>(out); }
