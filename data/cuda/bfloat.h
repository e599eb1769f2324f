// The upper half of a float, as in cuda_bf16.h. The tracer has no such type, so each of the hardware's instructions is
// a builtin on the word that holds a pair. A single number lies in the lower half.
// Names: \w*bfloat16\w*
#pragma once
#include "short-floats.h"

__PURE unsigned __cl_bfloats_of_floats(unsigned low, unsigned high);
__PURE unsigned __cl_bfloats_fma(unsigned, unsigned, unsigned);
__PURE unsigned __cl_bfloats_min(unsigned, unsigned);
__PURE unsigned __cl_bfloats_max(unsigned, unsigned);

typedef struct __nv_bfloat16 {
  unsigned short __x;
  __nv_bfloat16() = default;
  template <class T> requires(__is_arithmetic(T)) __device__ __nv_bfloat16(T x) {
    unsigned bits = __float_as_uint(__odd_float<__nv_bfloat16>(x));
    // The optimiser cannot see into a builtin, so a constant that needs no rounding goes round it.
    __x = __is_same(T, bool) || (__builtin_constant_p(bits) && bits % 65536 == 0) ? bits >> 16 : __cl_bfloats_of_floats(bits, 0);
  }
  __device__ operator float() const { return __uint_as_float((unsigned)__x << 16); }
  __device__ operator float() const volatile { return __uint_as_float((unsigned)__x << 16); }
} nv_bfloat16;
typedef struct alignas(4) __nv_bfloat162 { nv_bfloat16 x, y; } nv_bfloat162;
__RAW_TYPES(__nv_bfloat16_raw, __nv_bfloat162_raw, nv_bfloat16, nv_bfloat162)

__API unsigned __word(nv_bfloat16 x) { return x.__x; }
__REINTERPRET(__word, nv_bfloat162, unsigned)
__API_OF(class T) T __of_word(unsigned word) {
  if constexpr (sizeof(T) == 2) return __builtin_bit_cast(T, (unsigned short)word);
  else return __builtin_bit_cast(T, word);
}

__API nv_bfloat162 __floats2bfloat162_rn(float x, float y) {
  return __of_word<nv_bfloat162>(__cl_bfloats_of_floats(__float_as_uint(x), __float_as_uint(y)));
}
__API nv_bfloat16 __rounded_bfloat(float x, bool isOutward) {
  return __of_word<nv_bfloat16>(x != x ? 0x7fff : (__float_as_uint(x) + (isOutward ? 0xffff : 0)) >> 16);
}
__API nv_bfloat16 __float2bfloat16_rz(float x) { return __rounded_bfloat(x, false); }
__API nv_bfloat16 __float2bfloat16_ru(float x) { return __rounded_bfloat(x, x > 0); }
__API nv_bfloat16 __float2bfloat16_rd(float x) { return __rounded_bfloat(x, x < 0); }

// Deducing T from both operands leaves a sum with a float to the built-in operator. The constants are pairs of 1, of -1
// and of -0.
#define __IF_BFLOAT(Result) __API_OF(class T) typename __only_if<__is_same(T, nv_bfloat16), Result>::type
#define __BFLOAT_OPERATOR(op, x, y, z)                                                                                  \
  __IF_BFLOAT(T) operator op(T a, T b) { return __of_word<T>(__cl_bfloats_fma(x, y, z)); }                              \
  __API nv_bfloat162 operator op(nv_bfloat162 a, nv_bfloat162 b) { return __of_word<nv_bfloat162>(__cl_bfloats_fma(x, y, z)); }
__BFLOAT_OPERATOR(+, __word(a), 0x3f803f80, __word(b))
__BFLOAT_OPERATOR(-, __word(b), 0xbf80bf80, __word(a))
__BFLOAT_OPERATOR(*, __word(a), __word(b), 0x80008000)
__IF_BFLOAT(T) operator/(T x, T y) { return (float)x / (float)y; }
__API nv_bfloat162 operator/(nv_bfloat162 a, nv_bfloat162 b) { return {a.x / b.x, a.y / b.y}; }
__IF_BFLOAT(T) operator+(T x) { return x; }
__IF_BFLOAT(T) operator-(T x) { return __of_word<T>(__word(x) ^ 0x8000); }
__API nv_bfloat162 operator-(nv_bfloat162 a) { return __of_word<nv_bfloat162>(__word(a) ^ 0x80008000); }

#define __BFLOAT_ASSIGNMENT(op) __IF_BFLOAT(T &) operator op##=(T &x, __remove_cv(T) y) { return x = x op y; }
#define __BFLOAT_STEP(op)                                       \
  __IF_BFLOAT(T &) operator op##op(T &x) { return x op##= 1; }  \
  __IF_BFLOAT(T) operator op##op(T &x, int) { T old = x; x op##= 1; return old; }
__BFLOAT_ASSIGNMENT(+) __BFLOAT_ASSIGNMENT(-) __BFLOAT_ASSIGNMENT(*) __BFLOAT_ASSIGNMENT(/)
__BFLOAT_STEP(+) __BFLOAT_STEP(-)

#define __BFLOAT_FUNCTIONS(T, two)                                                                            \
  __API T __habs##two(T x) { return __of_word<T>(__word(x) & 0x7fff7fff); }                                   \
  __API T __hmin##two(T x, T y) { return __of_word<T>(__cl_bfloats_min(__word(x), __word(y))); }              \
  __API T __hmax##two(T x, T y) { return __of_word<T>(__cl_bfloats_max(__word(x), __word(y))); }              \
  __API T __hfma##two(T x, T y, T z) { return __of_word<T>(__cl_bfloats_fma(__word(x), __word(y), __word(z))); }
__BFLOAT_FUNCTIONS(nv_bfloat16, )
__BFLOAT_FUNCTIONS(nv_bfloat162, 2)

__SHORT_FLOAT(nv_bfloat16, nv_bfloat162, bfloat16)

template <class Bits> __device__ Bits __cl_atomic_addbfloats(Bits *, Bits);
__EACH_SCOPE(__PACKED_ATOMIC, nv_bfloat16, unsigned short, __cl_atomic_addbfloats)
__EACH_SCOPE(__PACKED_ATOMIC, nv_bfloat162, unsigned, __cl_atomic_addbfloats)
