// Thread indices and synchronisation.

#define warpSize __clangWarpSize
#include <__clang_cuda_builtin_vars.h>
#undef warpSize

#define __INDEX_CONVERSIONS(name)                                                                   \
  __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; }          \
  __device__ inline __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }

__INDEX_CONVERSIONS(threadIdx)
__INDEX_CONVERSIONS(blockIdx)
__INDEX_CONVERSIONS(blockDim)
__INDEX_CONVERSIONS(gridDim)

// A warp has 32 lanes in CUDA, whatever the chip. In HIP it is the chip's wavefront, unless the user fixes its width.
__PURE int __cl_get_max_sub_group_size();
#ifdef __WARP_SIZE
__device__ constexpr int warpSize = __WARP_SIZE;
#else
__device__ constexpr struct __wave_size { __device__ operator int() const { return __cl_get_max_sub_group_size(); } } warpSize;
#endif

__device__ void __cl_mem_fence();
__device__ int __cl_work_group_reduce_add(int);
__API void __threadfence() { __cl_mem_fence(); }
__API void __threadfence_block() { __cl_mem_fence(); }
__API void __threadfence_system() { __cl_mem_fence(); }
__API void __syncwarp(unsigned long = 0) { __cl_mem_fence(); }
__API void __nanosleep(unsigned) { __cl_mem_fence(); }
__API void __brkpt() { __builtin_trap(); }
__API void __trap() { __builtin_trap(); }
__API int __syncthreads_count(int flag) { return __cl_work_group_reduce_add(flag != 0); }
__API int __syncthreads_or(int flag) { return __syncthreads_count(flag) != 0; }
__API int __syncthreads_and(int flag) { return __syncthreads_count(!flag) == 0; }
