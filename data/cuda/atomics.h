// Atomic functions.
// Names: (atomic|unsafeAtomic)[A-Z]\w+
#pragma once

#define __ATOMIC_AT(name, update) \
  __API_OF(class T) __IF_NUMBERS(T, T, T) name(T *address, __remove_cv(T) value) { return __cl_atomic_##update(address, value); }
#define __ATOMIC(name, update)                                   \
  template <class T> __device__ T __cl_atomic_##update(T *, T);  \
  __ATOMIC_AT(name, update) __ATOMIC_AT(name##_block, update) __ATOMIC_AT(name##_system, update)

__ATOMIC(atomicAdd, add) __ATOMIC(atomicSub, sub) __ATOMIC(atomicExch, xchg) __ATOMIC(atomicMin, min)
__ATOMIC(atomicMax, max) __ATOMIC(atomicAnd, and) __ATOMIC(atomicOr, or) __ATOMIC(atomicXor, xor)
__ATOMIC(atomicInc, incwrap) __ATOMIC(atomicDec, decwrap) __ATOMIC_AT(unsafeAtomicAdd, add)
template <class T> __device__ T __cl_atomic_cmpxchg(T *, T, T);

// A scope says who is sure to see an update, and changes neither its address nor its value.
#define __EACH_SCOPE(define, ...) define(, __VA_ARGS__) define(_block, __VA_ARGS__) define(_system, __VA_ARGS__)
#define __WIDE_ATOMICS(scope, ...)                                                                                  \
  __API_OF(class T) T atomicCAS##scope(T *address, __remove_cv(T) expected, __remove_cv(T) value) {                 \
    return __cl_atomic_cmpxchg(address, expected, value);                                                           \
  }                                                                                                                 \
  __API float2 atomicAdd##scope(float2 *to, float2 a) { return {atomicAdd(&to->x, a.x), atomicAdd(&to->y, a.y)}; }  \
  __API float4 atomicAdd##scope(float4 *to, float4 a) {                                                             \
    return {atomicAdd(&to->x, a.x), atomicAdd(&to->y, a.y), atomicAdd(&to->z, a.z), atomicAdd(&to->w, a.w)};        \
  }

// The fields of a vector are updated one by one, each atomically.
__EACH_SCOPE(__WIDE_ATOMICS)
