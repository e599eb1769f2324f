// Thread indices, synchronisation, atomics, warp exchanges and cooperative groups.

#include <__clang_cuda_builtin_vars.h>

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
__API void __syncwarp(unsigned = ~0u) { __cl_mem_fence(); }
__API void __nanosleep(unsigned) { __cl_mem_fence(); }
__API void __trap() { __builtin_trap(); }
__API int __syncthreads_count(int flag) { return __cl_work_group_reduce_add(flag != 0); }
__API int __syncthreads_or(int flag) { return __syncthreads_count(flag) != 0; }
__API int __syncthreads_and(int flag) { return __syncthreads_count(!flag) == 0; }

#define __ATOMIC_AT(name, update) \
  __API_OF(class T) T name(T *address, __remove_cv(T) value) { return __cl_atomic_##update(address, value); }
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

template <class T> __device__ T __cl_sub_group_shuffle(T, int);
__device__ unsigned __cl_sub_group_ballot(int);
__API int __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
__API half2 __cl_sub_group_shuffle(half2 pair, int lane) {
  return __builtin_bit_cast(half2, __cl_sub_group_shuffle(__builtin_bit_cast(int, pair), lane));
}

// A warp is cut into segments of `width` lanes. A lane whose source lies outside its segment keeps its own value.
__API_OF(class T) T __shfl(T value, int source, int width = 32) {
  return __cl_sub_group_shuffle(value, (__lane_id() & -width) + (source & (width - 1)));
}
__API_OF(class T) T __shfl_up(T value, int distance, int width = 32) {
  return __cl_sub_group_shuffle(value, __lane_id() - ((__lane_id() & (width - 1)) >= distance ? distance : 0));
}
__API_OF(class T) T __shfl_down(T value, int distance, int width = 32) {
  return __cl_sub_group_shuffle(value, __lane_id() + ((__lane_id() & (width - 1)) + distance < width ? distance : 0));
}
__API_OF(class T) T __shfl_xor(T value, int mask, int width = 32) {
  return __cl_sub_group_shuffle(value, (__lane_id() ^ mask) <= (__lane_id() | (width - 1)) ? __lane_id() ^ mask : __lane_id());
}
__API unsigned __ballot(int flag) { return __cl_sub_group_ballot(flag); }
__API int __any(int flag) { return __ballot(flag) != 0; }
__API int __all(int flag) { return __ballot(!flag) == 0; }
__API unsigned __activemask() { return __ballot(1); }

#define __SHUFFLE_SYNC(name) \
  __API_OF(class T) T name##_sync(unsigned long, T value, int lane, int width = 32) { return name(value, lane, width); }
#define __REDUCE_SYNC(name)                                          \
  template <class T> __device__ T __cl_sub_group_reduce_##name(T);   \
  __API_OF(class T) T __reduce_##name##_sync(unsigned, T value) { return __cl_sub_group_reduce_##name(value); }

__SHUFFLE_SYNC(__shfl) __SHUFFLE_SYNC(__shfl_up) __SHUFFLE_SYNC(__shfl_down) __SHUFFLE_SYNC(__shfl_xor)
__REDUCE_SYNC(add) __REDUCE_SYNC(min) __REDUCE_SYNC(max) __REDUCE_SYNC(and) __REDUCE_SYNC(or) __REDUCE_SYNC(xor)
__API unsigned __ballot_sync(unsigned mask, int flag) { return __ballot(flag) & mask; }
__API int __any_sync(unsigned mask, int flag) { return __ballot_sync(mask, flag) != 0; }
__API int __all_sync(unsigned mask, int flag) { return __ballot_sync(mask, !flag) == 0; }

// Groups no larger than a block. The grid has ranks, but no sync: its blocks need not be resident together.
namespace cooperative_groups {
struct thread_block {
  __API static void sync() { __syncthreads(); }
  __API static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __API static unsigned num_threads() { return size(); }
  __API static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __API static dim3 group_index() { return blockIdx; }
  __API static dim3 thread_index() { return threadIdx; }
  __API static dim3 group_dim() { return blockDim; }
};

struct grid_group {
  __API static size_t block_rank() { return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __API static size_t size() { return (size_t)gridDim.x * gridDim.y * gridDim.z * thread_block::size(); }
  __API static size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile {
  __API static void sync() { __syncwarp(); }
  __API static constexpr unsigned size() { return Size; }
  __API static constexpr unsigned num_threads() { return Size; }
  __API static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  __API static unsigned meta_group_rank() { return thread_block::thread_rank() / Size; }
  __API static unsigned meta_group_size() { return (thread_block::size() + Size - 1) / Size; }
  __API static unsigned ballot(int flag) { return __ballot(flag) >> (__lane_id() & -Size) & ((1ul << Size) - 1); }
  __API static int any(int flag) { return ballot(flag) != 0; }
  __API static int all(int flag) { return ballot(!flag) == 0; }
  __API_OF(class T) static T shfl(T value, int source) { return __shfl(value, source, Size); }
  __API_OF(class T) static T shfl_up(T value, int distance) { return __shfl_up(value, distance, Size); }
  __API_OF(class T) static T shfl_down(T value, int distance) { return __shfl_down(value, distance, Size); }
  __API_OF(class T) static T shfl_xor(T value, int mask) { return __shfl_xor(value, mask, Size); }
};

template <class T> struct plus { __device__ T operator()(T x, T y) const { return x + y; } };
template <class T> struct less { __device__ T operator()(T x, T y) const { return y < x ? y : x; } };
template <class T> struct greater { __device__ T operator()(T x, T y) const { return x < y ? y : x; } };

__API thread_block this_thread_block() { return {}; }
__API grid_group this_grid() { return {}; }
__API_OF(unsigned Size, class Group) thread_block_tile<Size> tiled_partition(Group) { return {}; }
__API_OF(class Group) void sync(Group group) { group.sync(); }
__API_OF(unsigned Size, class T, class Combine) T reduce(thread_block_tile<Size> tile, T value, Combine combine) {
  for (int mask = Size / 2; mask > 0; mask /= 2) value = combine(value, tile.shfl_xor(value, mask));
  return value;
}
}
