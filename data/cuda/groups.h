// Cooperative groups no larger than a block. The grid has ranks, but no sync: its blocks need not be resident together.
// Names: cooperative_groups
#pragma once
#include "intrinsics.h"
#include "warps.h"

namespace cooperative_groups {
struct thread_block {
  __API static void sync() { __syncthreads(); }
  __API static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __API static unsigned num_threads() { return size(); }
  __API static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __API static dim3 group_index() { return blockIdx; }
  __API static dim3 thread_index() { return threadIdx; }
  __API static dim3 group_dim() { return blockDim; }
  __API static dim3 dim_threads() { return blockDim; }
};

struct grid_group {
  __API static size_t block_rank() { return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __API static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
  __API static size_t size() { return num_blocks() * thread_block::size(); }
  __API static size_t num_threads() { return size(); }
  __API static dim3 block_index() { return blockIdx; }
  __API static dim3 dim_blocks() { return gridDim; }
  __API static dim3 group_dim() { return gridDim; }
  __API static bool is_valid() { return true; }
  __API_OF(bool Exists = false) static void sync() { static_assert(Exists, "cotune has no model of a barrier across the grid"); }
  __API static size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
};

// What the groups within a warp share. Group gives its lanes() and its shuffles, and ranked() renumbers lanes as ranks.
template <class Group> struct __in_warp {
  unsigned rankInParent, groupsInParent;
  __device__ const Group &self() const { return *static_cast<const Group *>(this); }
  __API static void sync() { __syncwarp(); }
  __API unsigned meta_group_rank() const { return rankInParent; }
  __API unsigned meta_group_size() const { return groupsInParent; }
  __API __lane_mask ballot(int flag) const { return self().ranked(__ballot(flag)); }
  __API int any(int flag) const { return __any_sync(self().lanes(), flag); }
  __API int all(int flag) const { return __all_sync(self().lanes(), flag); }
  __API_OF(class T) __lane_mask match_any(T value) const { return self().ranked(__match_any(value)); }
  __API_OF(class T) __lane_mask match_all(T value, int &areEqual) const {
    return self().ranked(__match_all_sync(self().lanes(), value, &areEqual));
  }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : __in_warp<thread_block_tile<Size, Parent>> {
  static_assert(Size <= 8 * sizeof(__lane_mask), "cotune has no model of a tile that is wider than a warp");
  static constexpr __lane_mask ranks = ~0ul >> (64 - Size) % 64;
  __API static __lane_mask lanes() { return ranks << (__lane_id() & -Size); }
  __API static __lane_mask ranked(__lane_mask mask) { return mask >> (__lane_id() & -Size) & ranks; }
  __API static constexpr unsigned size() { return Size; }
  __API static constexpr unsigned num_threads() { return Size; }
  __API static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  __API_OF(class T) static T shfl(T value, int source) { return __shfl(value, source, Size); }
  __API_OF(class T) static T shfl_up(T value, int distance) { return __shfl_up(value, distance, Size); }
  __API_OF(class T) static T shfl_down(T value, int distance) { return __shfl_down(value, distance, Size); }
  __API_OF(class T) static T shfl_xor(T value, int mask) { return __shfl_xor(value, mask, Size); }
  template <class Other> __device__ operator thread_block_tile<Size, Other>() const {
    return {{this->rankInParent, this->groupsInParent}};
  }
};

// Any lanes of a warp.
struct coalesced_group : __in_warp<coalesced_group> {
  __lane_mask members;
  __API __lane_mask lanes() const { return members; }
  __API unsigned size() const { return __builtin_popcountg(members); }
  __API unsigned num_threads() const { return size(); }
  __API unsigned thread_rank() const { return __builtin_popcountg(members & ((__lane_mask)1 << __lane_id()) - 1); }
  __API __lane_mask ranked(__lane_mask mask) const {
    __lane_mask result = 0;
    for (__lane_mask left = mask & members; left; left &= left - 1)
      result |= (__lane_mask)1 << __builtin_popcountg(members & (left & -left) - 1);
    return result;
  }
  __API_OF(class T) T shfl(T value, unsigned source) const {
    return __from_lane(value, source == 0 ? __builtin_ctzg(members) : __nth_set_bit(members, source));
  }
  __API_OF(class T) T shfl_up(T value, unsigned distance) const {
    return shfl(value, thread_rank() - (thread_rank() >= distance ? distance : 0));
  }
  __API_OF(class T) T shfl_down(T value, unsigned distance) const {
    return shfl(value, thread_rank() + (thread_rank() + distance < size() ? distance : 0));
  }
};

// A block or a part of a warp, whose kind is known only when the kernel runs.
struct thread_group {
  unsigned count, rank;
  bool isBlock;
  __device__ thread_group(unsigned count, unsigned rank) : count(count), rank(rank), isBlock(false) {}
  template <class Group> __device__ thread_group(const Group &group)
      : count(group.size()), rank(group.thread_rank()), isBlock(__is_same(Group, thread_block)) {
    static_assert(!__is_same(Group, grid_group), "cotune has no model of a barrier across the grid");
  }
  __API void sync() const { isBlock ? __syncthreads() : __syncwarp(); }
  __API unsigned size() const { return count; }
  __API unsigned num_threads() const { return count; }
  __API unsigned thread_rank() const { return rank; }
};

__API thread_block this_thread_block() { return {}; }
__API grid_group this_grid() { return {}; }
__API thread_block_tile<1> this_thread() { return {{thread_block::thread_rank(), thread_block::size()}}; }
__API coalesced_group coalesced_threads() { return {{0, 1}, __activemask()}; }
__API_OF(class Group) void sync(const Group &group) { group.sync(); }
__API_OF(class Group) auto thread_rank(const Group &group) { return group.thread_rank(); }
__API_OF(class Group) auto group_size(const Group &group) { return group.size(); }

__API_OF(unsigned Size, class Group) thread_block_tile<Size> tiled_partition(const Group &parent) {
  return {{parent.thread_rank() / Size, (parent.size() + Size - 1) / Size}};
}
__API thread_group tiled_partition(const thread_group &parent, unsigned size) { return {size, parent.rank & (size - 1)}; }
__API coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  unsigned tile = parent.thread_rank() / size;
  return {{tile, (parent.size() + size - 1) / size}, __match_any_sync(parent.lanes(), tile)};
}
// The groups are numbered by their first lanes.
__API_OF(class Group, class Label) coalesced_group labeled_partition(const Group &parent, Label label) {
  __lane_mask members = __match_any_sync(parent.lanes(), label), first = members & -members;
  __lane_mask firsts = __ballot_sync(parent.lanes(), first >> __lane_id() & 1);
  return {{(unsigned)__builtin_popcountg(firsts & first - 1), (unsigned)__builtin_popcountg(firsts)}, members};
}
__API_OF(class Group) coalesced_group binary_partition(const Group &parent, bool flag) {
  __lane_mask set = __ballot_sync(parent.lanes(), flag), members = flag ? set : parent.lanes() & ~set;
  bool isWhole = members == parent.lanes();
  return {{flag && !isWhole, isWhole ? 1u : 2u}, members};
}

// From sm_80, one instruction reduces integers of 32 bits by any of these.
#define __COMBINER(name, result, reduction)                                                                     \
  template <class T> struct name {                                                                              \
    __device__ T operator()(T x, T y) const { return result; }                                                  \
    __API static T __reduce(__lane_mask lanes, T x) requires(__is_integral(T) && sizeof(T) == 4) {              \
      return __reduce_##reduction##_sync(lanes, x);                                                             \
    }                                                                                                           \
  };
__COMBINER(plus, x + y, add) __COMBINER(less, y < x ? y : x, min) __COMBINER(greater, x < y ? y : x, max)
__COMBINER(bit_and, x & y, and) __COMBINER(bit_or, x | y, or) __COMBINER(bit_xor, x ^ y, xor)

__API_OF(class Group, class T, class Combine = plus<T>) T inclusive_scan(const Group &group, T value, Combine combine = {}) {
#pragma unroll
  for (unsigned distance = 1; distance < 8 * sizeof(__lane_mask); distance *= 2) {
    if (distance >= group.size()) break;
    T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}
__API_OF(class Group, class T, class Combine = plus<T>) T exclusive_scan(const Group &group, T value, Combine combine = {}) {
  T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}
__API_OF(class Group, class T, class Combine) T reduce(const Group &group, T value, Combine combine) {
  if constexpr (requires { combine.__reduce(0, value); }) return combine.__reduce(group.lanes(), value);
  else if constexpr (__is_same(Group, coalesced_group)) return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
  else {
#pragma unroll
    for (int mask = Group::size() / 2; mask > 0; mask /= 2) value = combine(value, group.shfl_xor(value, mask));
    return value;
  }
}
__API_OF(class Group, class Function, class... Arguments) void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}
}
