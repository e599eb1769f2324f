// Tensor cores, as in mma.h. src/kernel/lower/builtins/matrices.ts gives the builtins their requests and their work.
// Names: wmma nvcuda
#pragma once
#include "bfloat.h"
#include "half.h"

template <class Words> __device__ __attribute__((pure)) Words __cl_matrix_load(const void *, unsigned stride, int lines, int length, int bits);
template <class Words> __device__ void __cl_matrix_store(void *, unsigned stride, int lines, int length, int bits, Words);
template <class Sums, class A, class B, class C> __device__ __attribute__((const)) Sums __cl_matrix_multiply(A, B, C, int multiplyAdds, int bits);

namespace nvcuda::wmma {
struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }

template <class T> struct __kept { using element = T; using word = unsigned; };
template <> struct __kept<float> { using element = float; using word = float; };
template <> struct __kept<precision::tf32> : __kept<float> {};

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  using element_type = typename __kept<T>::element;
  static constexpr int __rows = __is_same(Use, matrix_b) ? K : M, __columns = __is_same(Use, matrix_a) ? K : N;
  // An operand of halves has 16 elements whatever its shape.
  static constexpr int num_elements = __is_same(T, __half) && !__is_same(Use, accumulator) ? 16 : __rows * __columns / 32;
  static constexpr int num_storage_elements = num_elements, __bits = 8 * sizeof(element_type);
  typedef typename __kept<T>::word __words_t __attribute__((ext_vector_type(num_elements * __bits / 32)));
  union { element_type x[num_elements]; __words_t __words; };
  __device__ fragment() {}
  __device__ void __load(const element_type *from, unsigned stride, bool byRows) {
    __words = byRows ? __cl_matrix_load<__words_t>(from, stride, __rows, __columns, __bits) : __cl_matrix_load<__words_t>(from, stride, __columns, __rows, __bits);
  }
};

template <class F, class T> __device__ inline void fill_fragment(F &made, const T &value) {
#pragma unroll
  for (int i = 0; i < F::num_elements; i++) made.x[i] = value;
}
template <class Use, int M, int N, int K, class T, class Layout>
__device__ inline void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &made, const typename __kept<T>::element *from, unsigned stride) {
  made.__load(from, stride, __is_same(Layout, row_major));
}
template <int M, int N, int K, class T>
__device__ inline void load_matrix_sync(fragment<accumulator, M, N, K, T> &made, const T *from, unsigned stride, layout_t layout) {
  made.__load(from, stride, layout == mem_row_major);
}
template <int M, int N, int K, class T>
__device__ inline void store_matrix_sync(T *to, const fragment<accumulator, M, N, K, T> &sums, unsigned stride, layout_t layout) {
  if (layout == mem_row_major) __cl_matrix_store(to, stride, M, N, 8 * sizeof(T), sums.__words);
  else __cl_matrix_store(to, stride, N, M, 8 * sizeof(T), sums.__words);
}
template <int M, int N, int K, class T, class A, class B, class C>
__device__ inline void mma_sync(fragment<accumulator, M, N, K, T> &sums, const A &a, const B &b, const C &c, bool = false) {
  sums.__words = __cl_matrix_multiply<decltype(sums.__words)>(a.__words, b.__words, c.__words, M * N * K, A::__bits);
}
__device__ inline float __float_to_tf32(float x) { return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) + 0x1000 & ~0x1fff); }
}
