// What half and bfloat16 share. Each gives its operators, __hfma, __hfma2, __hmin, __hmax and its conversions from
// float, and these macros build the rest on them. T2 is the pair, and `name` the type's name within function names.
#pragma once
#include "atomics.h"
#include "fast-math.h"
#include "intrinsics.h"

// The types that hold the bit pattern of a number or of a pair.
#define __RAW_TYPES(Raw, Raw2, T, T2)                                                          \
  struct Raw {                                                                                 \
    unsigned short x;                                                                          \
    Raw() = default;                                                                           \
    template <class Bits> requires(__is_integral(Bits)) constexpr Raw(Bits bits) : x(bits) {}  \
    constexpr Raw(T value) : x(__builtin_bit_cast(unsigned short, value)) {}                   \
    constexpr operator T() const { return __builtin_bit_cast(T, x); }                          \
  };                                                                                           \
  struct alignas(4) Raw2 {                                                                     \
    unsigned short x, y;                                                                       \
    Raw2() = default;                                                                          \
    constexpr Raw2(unsigned short x, unsigned short y) : x(x), y(y) {}                         \
    constexpr Raw2(T2 pair) : x(Raw(pair.x).x), y(Raw(pair.y).x) {}                            \
    constexpr operator T2() const { return __builtin_bit_cast(T2, *this); }                    \
  };

#define __SHORT_INTEGER(T, name, mode, rounded, word, Integer)                                    \
  __API Integer __##name##2##word##_##mode(T x) { return __saturated<Integer>(rounded((float)x)); } \
  __API T __##word##2##name##_##mode(Integer x) { return __float2##name##_##mode(__odd_float<T>(x)); }
#define __SHORT_INTEGERS(...)                                                                     \
  __SHORT_INTEGER(__VA_ARGS__, short, short) __SHORT_INTEGER(__VA_ARGS__, ushort, unsigned short) \
  __SHORT_INTEGER(__VA_ARGS__, int, int) __SHORT_INTEGER(__VA_ARGS__, uint, unsigned)             \
  __SHORT_INTEGER(__VA_ARGS__, ll, long long) __SHORT_INTEGER(__VA_ARGS__, ull, unsigned long long)

// The hardware's conversions to 32 and 64 bits saturate by themselves.
__API_OF(class Integer) Integer __saturated(float x) {
  constexpr int count = 1 << 8 * (sizeof(Integer) % 4), least = __is_signed(Integer) ? -count / 2 : 0;
  if constexpr (sizeof(Integer) < 4) return min(max((int)x, least), least + count - 1);
  else return x;
}

template <class T> __PURE float __cl_convert_float_rtz(T);

// A float from which Narrow rounds as it would from x itself: its last bit says whether any were lost. An integer that
// a float does not hold is beyond half's range anyway.
__API_OF(class Narrow, class T) float __odd_float(T x) {
  if constexpr (sizeof(T) < 4 || __is_same(T, float) || (__is_integral(T) && __is_same(Narrow, _Float16))) return x;
  else {
    float inward = __cl_convert_float_rtz(x);
    return __uint_as_float(__float_as_uint(inward) | ((T)inward != x));
  }
}

#define __SHORT_ARITHMETIC(T, T2, name, op)                             \
  __API T __h##name(T x, T y) { return x op y; }                        \
  __API T __h##name##_rn(T x, T y) { return x op y; }                   \
  __API T __h##name##_sat(T x, T y) { return __unit(x op y); }          \
  __API T2 &operator op##=(T2 &a, T2 b) { return a = a op b; }          \
  __API T2 __h##name##2(T2 a, T2 b) { return a op b; }                  \
  __API T2 __h##name##2_rn(T2 a, T2 b) { return a op b; }               \
  __API T2 __h##name##2_sat(T2 a, T2 b) { return __unit(a op b); }

#define __SHORT_TEST(T, T2, name, holds)                                                                       \
  __API bool __h##name(T x, T y) { return holds; }                                                             \
  __API T2 __h##name##2(T2 a, T2 b) { return {(T)__h##name(a.x, b.x), (T)__h##name(a.y, b.y)}; }               \
  __API bool __hb##name##2(T2 a, T2 b) { return __h##name(a.x, b.x) & __h##name(a.y, b.y); }                   \
  __API unsigned __h##name##2_mask(T2 a, T2 b) { return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y); }
// The unordered form of a test holds where the opposite test fails.
#define __SHORT_COMPARISON(T, T2, name, holds, opposite) \
  __SHORT_TEST(T, T2, name, holds) __SHORT_TEST(T, T2, opposite##u, !(holds))

#define __SHORT_FUNCTION(T, T2, name, ofFloat)                  \
  __API T h##name(T x) { return ofFloat((float)x); }            \
  __API T2 h2##name(T2 a) { return {h##name(a.x), h##name(a.y)}; }

#define __SHORT_EXTREME(T, T2, name)                                                                      \
  __API T __h##name##_nan(T x, T y) { return __hisnan(x) ? x : __hisnan(y) ? y : __h##name(x, y); }       \
  __API T2 __h##name##2_nan(T2 a, T2 b) { return {__h##name##_nan(a.x, b.x), __h##name##_nan(a.y, b.y)}; }

#define __SHORT_FLOAT(T, T2, name)                                                                             \
  __API T __float2##name(float x) { return x; }                                                                \
  __API T __float2##name##_rn(float x) { return x; }                                                           \
  __API T __double2##name(double x) { return x; }                                                              \
  __API float __##name##2float(T x) { return x; }                                                              \
  __API signed char __##name##2char_rz(T x) { return __saturated<signed char>(x); }                            \
  __API unsigned char __##name##2uchar_rz(T x) { return __saturated<unsigned char>(x); }                       \
  __SHORT_INTEGERS(T, name, rn, rintf) __SHORT_INTEGERS(T, name, rz, )                                         \
  __SHORT_INTEGERS(T, name, ru, ceilf) __SHORT_INTEGERS(T, name, rd, floorf)                                   \
  __REINTERPRET(__##name##_as_short, T, short) __REINTERPRET(__##name##_as_ushort, T, unsigned short)          \
  __REINTERPRET(__short_as_##name, short, T) __REINTERPRET(__ushort_as_##name, unsigned short, T)              \
                                                                                                               \
  __API T2 make_##name##2(T x, T y) { return {x, y}; }                                                         \
  __API T2 __halves2##name##2(T x, T y) { return {x, y}; }                                                     \
  __API T2 __##name##2##name##2(T x) { return {x, x}; }                                                        \
  __API T2 __float2##name##2_rn(float x) { return __floats2##name##2_rn(x, x); }                               \
  __API T2 __float22##name##2_rn(float2 a) { return __floats2##name##2_rn(a.x, a.y); }                         \
  __API float2 __##name##22float2(T2 a) { return {(float)a.x, (float)a.y}; }                                   \
  __API T __low2##name(T2 a) { return a.x; }                                                                   \
  __API T __high2##name(T2 a) { return a.y; }                                                                  \
  __API float __low2float(T2 a) { return a.x; }                                                                \
  __API float __high2float(T2 a) { return a.y; }                                                               \
  __API T2 __low2##name##2(T2 a) { return {a.x, a.x}; }                                                        \
  __API T2 __high2##name##2(T2 a) { return {a.y, a.y}; }                                                       \
  __API T2 __lows2##name##2(T2 a, T2 b) { return {a.x, b.x}; }                                                 \
  __API T2 __highs2##name##2(T2 a, T2 b) { return {a.y, b.y}; }                                                \
  __API T2 __lowhigh2highlow(T2 a) { return {a.y, a.x}; }                                                      \
                                                                                                               \
  __API bool __hisnan(T x) { return x != x; }                                                                  \
  __API T2 __hisnan2(T2 a) { return {(T)__hisnan(a.x), (T)__hisnan(a.y)}; }                                    \
  __API int __hisinf(T x) { return (x == __builtin_inff()) - (x == -__builtin_inff()); }                       \
  __SHORT_COMPARISON(T, T2, eq, x == y, ne) __SHORT_COMPARISON(T, T2, ne, x < y || x > y, eq)                  \
  __SHORT_COMPARISON(T, T2, lt, x < y, ge) __SHORT_COMPARISON(T, T2, ge, x >= y, lt)                           \
  __SHORT_COMPARISON(T, T2, gt, x > y, le) __SHORT_COMPARISON(T, T2, le, x <= y, gt)                           \
  __API bool operator==(T2 a, T2 b) { return __hbeq2(a, b); }                                                  \
  __API bool operator!=(T2 a, T2 b) { return __hbneu2(a, b); }                                                 \
  __API bool operator<(T2 a, T2 b) { return __hblt2(a, b); }                                                   \
  __API bool operator<=(T2 a, T2 b) { return __hble2(a, b); }                                                  \
  __API bool operator>(T2 a, T2 b) { return __hbgt2(a, b); }                                                   \
  __API bool operator>=(T2 a, T2 b) { return __hbge2(a, b); }                                                  \
  __SHORT_EXTREME(T, T2, min) __SHORT_EXTREME(T, T2, max)                                                      \
                                                                                                               \
  __API T __unit(T x) { return __hmin(__hmax(x, (T)0), (T)1); }                                                \
  __API T2 __unit(T2 a) { return __hmin2(__hmax2(a, T2{}), T2{(T)1, (T)1}); }                                  \
  __SHORT_ARITHMETIC(T, T2, add, +) __SHORT_ARITHMETIC(T, T2, sub, -)                                          \
  __SHORT_ARITHMETIC(T, T2, mul, *) __SHORT_ARITHMETIC(T, T2, div, /)                                          \
  __API T2 __h2div(T2 a, T2 b) { return a / b; }                                                               \
  __API T2 operator+(T2 a) { return a; }                                                                       \
  __API T __hneg(T x) { return -x; }                                                                           \
  __API T2 __hneg2(T2 a) { return -a; }                                                                        \
  __API T __hfma_sat(T x, T y, T z) { return __unit(__hfma(x, y, z)); }                                        \
  __API T2 __hfma2_sat(T2 a, T2 b, T2 c) { return __unit(__hfma2(a, b, c)); }                                  \
  __API T __hfma_relu(T x, T y, T z) { return __hmax_nan(__hfma(x, y, z), (T)0); }                             \
  __API T2 __hfma2_relu(T2 a, T2 b, T2 c) { return __hmax2_nan(__hfma2(a, b, c), T2{}); }                      \
  __API T2 __hcmadd(T2 a, T2 b, T2 c) { return __hfma2(T2{-a.y, a.y}, T2{b.y, b.x}, __hfma2(T2{a.x, a.x}, b, c)); } \
                                                                                                               \
  __SHORT_FUNCTION(T, T2, sqrt, sqrtf) __SHORT_FUNCTION(T, T2, rsqrt, rsqrtf) __SHORT_FUNCTION(T, T2, rcp, __reciprocal) \
  __SHORT_FUNCTION(T, T2, exp, __expf) __SHORT_FUNCTION(T, T2, exp2, __cl_native_exp2) __SHORT_FUNCTION(T, T2, exp10, __exp10f) \
  __SHORT_FUNCTION(T, T2, log, __logf) __SHORT_FUNCTION(T, T2, log2, __log2f) __SHORT_FUNCTION(T, T2, log10, __log10f) \
  __SHORT_FUNCTION(T, T2, sin, __sinf) __SHORT_FUNCTION(T, T2, cos, __cosf)                                    \
  __SHORT_FUNCTION(T, T2, tanh, tanhf) __SHORT_FUNCTION(T, T2, tanh_approx, __tanhf)                           \
  __SHORT_FUNCTION(T, T2, ceil, ceilf) __SHORT_FUNCTION(T, T2, floor, floorf)                                  \
  __SHORT_FUNCTION(T, T2, rint, rintf) __SHORT_FUNCTION(T, T2, trunc, truncf)

__API float __reciprocal(float x) { return __fdividef(1, x); }

// One atomic update of the bits that hold a number or a pair.
#define __PACKED_ATOMIC(scope, T, Bits, update)                                      \
  __API T atomicAdd##scope(T *to, T value) {                                         \
    return __builtin_bit_cast(T, update((Bits *)to, __builtin_bit_cast(Bits, value))); \
  }
