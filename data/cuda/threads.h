// Thread indices, synchronisation and atomics.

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

__device__ void __cl_mem_fence();
__device__ int __cl_work_group_reduce_add(int);
__API void __threadfence() { __cl_mem_fence(); }
__API void __threadfence_block() { __cl_mem_fence(); }
__API void __threadfence_system() { __cl_mem_fence(); }
__API void __syncwarp(unsigned long = 0) { __cl_mem_fence(); }
__API void __nanosleep(unsigned) { __cl_mem_fence(); }
__API void __trap() { __builtin_trap(); }
__API int __syncthreads_count(int flag) { return __cl_work_group_reduce_add(flag != 0); }
__API int __syncthreads_or(int flag) { return __syncthreads_count(flag) != 0; }
__API int __syncthreads_and(int flag) { return __syncthreads_count(!flag) == 0; }

#define __ATOMIC_AT(name, update) \
  __API_OF(class T) __IF_NUMBERS(T, T, T) name(T *address, __remove_cv(T) value) { return __cl_atomic_##update(address, value); }
#define __ATOMIC(name, update)                                   \
  template <class T> __device__ T __cl_atomic_##update(T *, T);  \
  __ATOMIC_AT(name, update) __ATOMIC_AT(name##_block, update) __ATOMIC_AT(name##_system, update)

__ATOMIC(atomicAdd, add) __ATOMIC(atomicSub, sub) __ATOMIC(atomicExch, xchg) __ATOMIC(atomicMin, min)
__ATOMIC(atomicMax, max) __ATOMIC(atomicAnd, and) __ATOMIC(atomicOr, or) __ATOMIC(atomicXor, xor)
__ATOMIC(atomicInc, incwrap) __ATOMIC(atomicDec, decwrap) __ATOMIC_AT(unsafeAtomicAdd, add)
template <class T> __device__ T __cl_atomic_cmpxchg(T *, T, T);
__API_OF(class T) T atomicCAS(T *address, __remove_cv(T) expected, __remove_cv(T) value) {
  return __cl_atomic_cmpxchg(address, expected, value);
}

// The fields of a vector are updated one by one, each atomically.
__API half2 atomicAdd(half2 *to, half2 a) { return {atomicAdd(&to->x, a.x), atomicAdd(&to->y, a.y)}; }
__API float2 atomicAdd(float2 *to, float2 a) { return {atomicAdd(&to->x, a.x), atomicAdd(&to->y, a.y)}; }
__API float4 atomicAdd(float4 *to, float4 a) {
  return {atomicAdd(&to->x, a.x), atomicAdd(&to->y, a.y), atomicAdd(&to->z, a.z), atomicAdd(&to->w, a.w)};
}
