// Cooperative groups no larger than a block. The grid has ranks, but no sync: its blocks need not be resident together.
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
  static_assert(Size <= 8 * sizeof(__lane_mask), "cotune has no model of a tile that is wider than a warp");
  unsigned rankInParent, tilesInParent;
  __API static void sync() { __syncwarp(); }
  __API static constexpr unsigned size() { return Size; }
  __API static constexpr unsigned num_threads() { return Size; }
  __API static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  __API unsigned meta_group_rank() const { return rankInParent; }
  __API unsigned meta_group_size() const { return tilesInParent; }
  __API static __lane_mask ballot(int flag) { return __ballot(flag) >> (__lane_id() & -Size) & ~0ul >> (64 - Size); }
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
__API_OF(unsigned Size, class Group) thread_block_tile<Size> tiled_partition(Group parent) {
  return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}
__API_OF(class Group) void sync(Group group) { group.sync(); }
__API_OF(unsigned Size, class T, class Combine) T reduce(thread_block_tile<Size> tile, T value, Combine combine) {
  for (int mask = Size / 2; mask > 0; mask /= 2) value = combine(value, tile.shfl_xor(value, mask));
  return value;
}
}
