// A whole program, with what only NVIDIA's compiler is strict about.
#include <cooperative_groups.h>
#include <cuda_runtime.h>

struct Gain { float factor; };

__device__ __forceinline__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void __launch_bounds__(256) mirror(const float *__restrict__ in, float *__restrict__ out,
                                                         const __grid_constant__ Gain gain) {
  __shared__ float stage[64];
  const dim3 grid = gridDim;
  stage[threadIdx.x] = in[place()];
  cooperative_groups::this_thread_block().sync();
  float sum = stage[63 - threadIdx.x];
  if (threadIdx.x < 32) sum += __shfl_down_sync(~0u, sum, 16);
  out[place()] = sum * gain.factor + grid.x;
}

int bestBlockSize() {
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, mirror, 0, 0);
  return threads;
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 16);
  mirror<<<bestBlockSize() / 64, 64>>>(data, data + 4096, Gain{2});
}
