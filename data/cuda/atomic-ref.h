// The atomic classes of libcu++. The tracer runs one warp at a time, so orders and scopes change nothing.
// Names: (?<=(cuda|std)\s*::\s*)atomic atomic_(ref|thread_fence) memory_order\w*
#pragma once
#include "atomics.h"
#include "libcu.h"

#define __MEMORY_ORDERS(each) each(relaxed) each(consume) each(acquire) each(release) each(acq_rel) each(seq_cst)

namespace std {
#define __ENUMERATOR(name) name,
#define __ORDER_CONSTANT(name) inline constexpr memory_order memory_order_##name = memory_order::name;
enum class memory_order { __MEMORY_ORDERS(__ENUMERATOR) };
__MEMORY_ORDERS(__ORDER_CONSTANT)
__API void atomic_thread_fence(memory_order, cuda::thread_scope = {}) { __threadfence(); }

// Cell gives the object's address by its operator &.
template <class T, class Cell> struct __atomic {
  typedef T value_type;
  typedef conditional_t<__is_pointer(T), ptrdiff_t, T> difference_type;
  typedef conditional_t<sizeof(T) == 1, uint8_t, conditional_t<sizeof(T) == 2, uint16_t, conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>> Bits;
  static_assert(sizeof(T) == sizeof(Bits), "the embedded compiler lacks atomics of this size");
  static constexpr bool is_always_lock_free = true;
  static constexpr size_t required_alignment = sizeof(T);
  Cell cell;

  // A pointer or a struct is moved as an integer.
  typedef conditional_t<__is_arithmetic(T) && !__is_same(T, bool), __remove_cv(T), Bits> Word;
  __device__ Word *word() const { return (Word *)&cell; }

  __device__ T load(memory_order = {}) const { return bit_cast<T>(Word(*(volatile Word *)word())); }
  __device__ void store(T value, memory_order = {}) const { *(volatile Word *)word() = bit_cast<Word>(value); }
  __device__ operator T() const { return load(); }
  __device__ T exchange(T value, memory_order = {}) const { return bit_cast<T>(atomicExch(word(), bit_cast<Word>(value))); }
  __device__ bool compare_exchange_strong(T &expected, T value, memory_order = {}, memory_order = {}) const {
    Bits wanted = bit_cast<Bits>(expected), found = atomicCAS((Bits *)word(), wanted, bit_cast<Bits>(value));
    expected = bit_cast<T>(found);
    return found == wanted;
  }
  __device__ bool compare_exchange_weak(T &expected, T value, memory_order = {}, memory_order = {}) const {
    return compare_exchange_strong(expected, value);
  }
  __device__ void wait(T old, memory_order = {}) const { while (bit_cast<Bits>(load()) == bit_cast<Bits>(old)) {} }
  __device__ void notify_one() const {}
  __device__ void notify_all() const {}
  __device__ bool is_lock_free() const { return true; }

  __device__ static Word scaled(difference_type operand) {
    if constexpr (__is_pointer(T)) return operand * sizeof(__remove_pointer(T));
    else return operand;
  }
#define __FETCH(name, Name) \
  __device__ T fetch_##name(difference_type operand, memory_order = {}) const { return bit_cast<T>(atomic##Name(word(), scaled(operand))); }
#define __UPDATE(name, Name, op) \
  __FETCH(name, Name) __device__ T operator op##=(difference_type operand) const { return fetch_##name(operand) op operand; }
  __FETCH(min, Min) __FETCH(max, Max)
  __UPDATE(add, Add, +) __UPDATE(sub, Sub, -) __UPDATE(and, And, &) __UPDATE(or, Or, |) __UPDATE(xor, Xor, ^)
  __device__ T operator++() const { return *this += 1; }
  __device__ T operator--() const { return *this -= 1; }
  __device__ T operator++(int) const { return fetch_add(1); }
  __device__ T operator--(int) const { return fetch_sub(1); }
};

template <class T> struct __owned { alignas(sizeof(T)) mutable T value; };
template <class T> struct __borrowed {
  T *address;
  __device__ T *operator&() const { return address; }
};

template <class T, cuda::thread_scope = cuda::thread_scope_system> struct atomic : __atomic<T, __owned<T>> {
  atomic() = default;
  constexpr atomic(T value) : __atomic<T, __owned<T>>{{value}} {}
  __device__ T operator=(T value) { return this->store(value), value; }
};
template <class T, cuda::thread_scope = cuda::thread_scope_system> struct atomic_ref : __atomic<T, __borrowed<T>> {
  __device__ explicit atomic_ref(T &object) : __atomic<T, __borrowed<T>>{{&object}} {}
  __device__ T operator=(T value) const { return this->store(value), value; }
};
}

namespace cuda {
#define __USING_ORDER(name) using std::memory_order_##name;
__MEMORY_ORDERS(__USING_ORDER)
using std::atomic, std::atomic_ref, std::atomic_thread_fence, std::memory_order;
}
