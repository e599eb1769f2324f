// Exchanges within a warp.
// Names: __(shfl\w*|ballot|any|all|activemask|lane_id|match_any) __(ballot|any|all|uni|reduce_\w+|match_\w+)_sync
#pragma once

__PURE int __cl_get_sub_group_local_id();

#ifdef __HIPCC__
typedef unsigned long long __lane_mask;
#define __DISTANCE(lanes) (lanes)
__API int __lane_id() { return __cl_get_sub_group_local_id(); }
#else
typedef unsigned __lane_mask;
// PTX's shfl reads five bits of its operand.
#define __DISTANCE(lanes) ((lanes) & 31)
__API int __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
#endif

template <class T> __device__ T __cl_sub_group_shuffle(T, int);
__device__ __lane_mask __cl_sub_group_ballot(int);

// A struct goes a word at a time.
__API_OF(class T) T __from_lane(T value, int lane) {
  if constexpr (__is_scalar(T)) return __cl_sub_group_shuffle(value, lane);
  else {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (int &word : words) word = __cl_sub_group_shuffle(word, lane);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
  }
}

// A warp is cut into segments of `width` lanes. A lane whose source lies outside its segment keeps its own value.
__API_OF(class T) T __shfl(T value, int source, int width = warpSize) {
  return __from_lane(value, (__lane_id() & -width) + (source & (width - 1)));
}
__API_OF(class T) T __shfl_up(T value, int lanes, int width = warpSize) {
  return __from_lane(value, __lane_id() - ((__lane_id() & (width - 1)) >= __DISTANCE(lanes) ? __DISTANCE(lanes) : 0));
}
__API_OF(class T) T __shfl_down(T value, int lanes, int width = warpSize) {
  return __from_lane(value, __lane_id() + ((__lane_id() & (width - 1)) + __DISTANCE(lanes) < width ? __DISTANCE(lanes) : 0));
}
__API_OF(class T) T __shfl_xor(T value, int mask, int width = warpSize) {
  int source = __lane_id() ^ __DISTANCE(mask);
  return __from_lane(value, source <= (__lane_id() | (width - 1)) ? source : __lane_id());
}
__API __lane_mask __ballot(int flag) { return __cl_sub_group_ballot(flag); }
__API int __any(int flag) { return __ballot(flag) != 0; }
__API int __all(int flag) { return __ballot(!flag) == 0; }
__API __lane_mask __activemask() { return __ballot(1); }

#define __SHUFFLE_SYNC(name) \
  __API_OF(class T) T name##_sync(__lane_mask, T value, int lane, int width = warpSize) { return name(value, lane, width); }
// The masks of one call are equal or disjoint, so the first lane of each tells them apart.
#define __REDUCE_SYNC(name)                                                           \
  template <class T> __device__ T __cl_sub_group_partitioned_reduce_##name(T, int);   \
  __API_OF(class T) auto __reduce_##name##_sync(__lane_mask mask, T value) {          \
    return __cl_sub_group_partitioned_reduce_##name(+value, __builtin_ctzg(mask, 0)); \
  }

__SHUFFLE_SYNC(__shfl) __SHUFFLE_SYNC(__shfl_up) __SHUFFLE_SYNC(__shfl_down) __SHUFFLE_SYNC(__shfl_xor)
__REDUCE_SYNC(add) __REDUCE_SYNC(min) __REDUCE_SYNC(max) __REDUCE_SYNC(and) __REDUCE_SYNC(or) __REDUCE_SYNC(xor)
__API __lane_mask __ballot_sync(__lane_mask mask, int flag) { return __ballot(flag) & mask; }
__API int __any_sync(__lane_mask mask, int flag) { return __ballot_sync(mask, flag) != 0; }
__API int __all_sync(__lane_mask mask, int flag) { return __ballot_sync(mask, !flag) == 0; }
__API int __uni_sync(__lane_mask mask, int flag) { return __all_sync(mask, flag) || !__any_sync(mask, flag); }

// Each lane gives its own bit, and the lanes whose words are equal combine theirs.
__API_OF(class T) __lane_mask __match_any(T value) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  __lane_mask peers = -1;
#pragma unroll
  for (int word : words) {
    __lane_mask equal = 0;
#pragma unroll
    for (int first = 0; first < 8 * sizeof(__lane_mask); first += 32) {
      unsigned own = (__lane_mask)1 << __lane_id() >> first;
      equal |= (__lane_mask)__cl_sub_group_partitioned_reduce_or(own, word) << first;
    }
    peers &= equal;
  }
  return peers;
}
__API_OF(class T) __lane_mask __match_any_sync(__lane_mask mask, T value) { return __match_any(value) & mask; }
__API_OF(class T) __lane_mask __match_all_sync(__lane_mask mask, T value, int *areEqual) {
  *areEqual = __match_any_sync(mask, value) == (mask & __activemask());
  return *areEqual ? mask : 0;
}
