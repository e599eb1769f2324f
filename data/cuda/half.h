// Half precision, as in cuda_fp16.h.
// Names: (nv_|make_)?half2? __\w*half\w* __(h(?!ost__|ip)\w+|(low|high)2float|lowhigh2highlow)
// Names: h2?(r?sqrt|rcp|exp(2|10)?|log(2|10)?|sin|cos|tanh(_approx)?|ceil|floor|rint|trunc)(?=\s*\()
#pragma once
#include "short-floats.h"

typedef _Float16 __half, half, __nv_half, nv_half;
typedef struct alignas(4) __half2 { half x, y; } half2, __nv_half2, nv_half2;
__RAW_TYPES(__half_raw, __half2_raw, half, half2)
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

// A pair is computed as a vector, since the hardware has one instruction for both of its halves.
typedef half __half_vector __attribute__((ext_vector_type(2)));
__REINTERPRET(__as_vector, half2, __half_vector)
__REINTERPRET(__as_pair, __half_vector, half2)

#define __HALF_OPERATOR(op) __API half2 operator op(half2 a, half2 b) { return __as_pair(__as_vector(a) op __as_vector(b)); }
__HALF_OPERATOR(+) __HALF_OPERATOR(-) __HALF_OPERATOR(*) __HALF_OPERATOR(/)
__API half2 operator-(half2 a) { return __as_pair(-__as_vector(a)); }
__API half __habs(half x) { return __builtin_fabsf16(x); }
__API half __hmin(half x, half y) { return __builtin_fminf16(x, y); }
__API half __hmax(half x, half y) { return __builtin_fmaxf16(x, y); }
__API half __hfma(half x, half y, half z) { return __builtin_fmaf16(x, y, z); }
__API half2 __habs2(half2 a) { return __as_pair(__builtin_elementwise_abs(__as_vector(a))); }
__API half2 __hmin2(half2 a, half2 b) { return __as_pair(__builtin_elementwise_min(__as_vector(a), __as_vector(b))); }
__API half2 __hmax2(half2 a, half2 b) { return __as_pair(__builtin_elementwise_max(__as_vector(a), __as_vector(b))); }
__API half2 __hfma2(half2 a, half2 b, half2 c) {
  return __as_pair(__builtin_elementwise_fma(__as_vector(a), __as_vector(b), __as_vector(c)));
}

#define __FLOAT_TO_HALF(mode, suffix) \
  __PURE half __cl_convert_half_##suffix(float); __API half __float2half_##mode(float x) { return __cl_convert_half_##suffix(x); }
__FLOAT_TO_HALF(rz, rtz) __FLOAT_TO_HALF(ru, rtp) __FLOAT_TO_HALF(rd, rtn)
__API half2 __floats2half2_rn(float x, float y) {
  typedef float Floats __attribute__((ext_vector_type(2)));
  return __as_pair(__builtin_convertvector(Floats{x, y}, __half_vector));
}

__SHORT_FLOAT(half, half2, half)

__device__ unsigned __cl_atomic_addhalves(unsigned *, unsigned);
__EACH_SCOPE(__PACKED_ATOMIC, half2, unsigned, __cl_atomic_addhalves)
