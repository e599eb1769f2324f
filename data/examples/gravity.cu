// CUDA: the pull of all bodies on each, staged through dynamic shared memory. A body's w is its mass.
#include <cuda_runtime.h>

__global__ void gravity(const float4 *bodies, float4 *accelerations, int count, float softening) {
  extern __shared__ float4 tile[];
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[index];
  float4 pull = make_float4(0, 0, 0, 0);

  for (int start = 0; start < count; start += blockDim.x) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int other = 0; other < blockDim.x; other++) {
      float dx = tile[other].x - self.x, dy = tile[other].y - self.y, dz = tile[other].z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      float strength = tile[other].w * inverse * inverse * inverse;
      pull.x += strength * dx;
      pull.y += strength * dy;
      pull.z += strength * dz;
    }
    __syncthreads();
  }
  accelerations[index] = pull;
}
