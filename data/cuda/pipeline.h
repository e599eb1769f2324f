// Asynchronous copies, as in cuda_pipeline.h.
// Names: __pipeline_\w+
#pragma once

__device__ inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
#define __COPY(size) \
  if (bytes == size) asm volatile("cp.async.ca.shared.global [%0], [%1], " #size ", %2;" ::"l"(to), "l"(from), "r"(unsigned(size - zeros)) : "memory");
  __COPY(4) __COPY(8) __COPY(16)
#undef __COPY
}
__device__ inline void __pipeline_commit() { asm volatile("cp.async.commit_group;"); }
__device__ inline void __pipeline_wait_prior(size_t left) { asm volatile("cp.async.wait_group %0;" ::"r"(unsigned(left)) : "memory"); }
