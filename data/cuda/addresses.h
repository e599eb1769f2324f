// Pointers as addresses within a state space, which inline assembly takes. src/kernel/lower/windows.ts follows them.
// Names: __cvta_\w+
#pragma once

#define __CONVERSIONS(space)                                                                \
  __device__ inline size_t __cvta_generic_to_##space(const void *at) { return (size_t)at; } \
  __device__ inline void *__cvta_##space##_to_generic(size_t at) {                          \
    void *pointer;                                                                          \
    asm("cvta." #space ".u64 %0, %1;" : "=l"(pointer) : "l"(at));                           \
    return pointer;                                                                         \
  }
__CONVERSIONS(global) __CONVERSIONS(shared) __CONVERSIONS(local)
#undef __CONVERSIONS
