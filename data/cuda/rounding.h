// Arithmetic and conversions that name their direction of rounding.
// Names: __\w+_r[nzud]
#pragma once
#include "math.h"

// The last two operands are the direction of rounding (-1, 0 or 1) and the bytes of the result.
template <class T> __PURE T __cl_rounded_fma(T, T, T, T, T);
template <class T> __PURE T __cl_rounded_divide(T, T, T, T);
template <class T> __PURE T __cl_rounded_sqrt(T, T, T);

#define __NEAREST(T, letter, f)                                        \
  __API T __##letter##add_rn(T x, T y) { return x + y; }               \
  __API T __##letter##sub_rn(T x, T y) { return x - y; }               \
  __API T __##letter##mul_rn(T x, T y) { return x * y; }               \
  __API T __##letter##div_rn(T x, T y) { return x / y; }               \
  __API T __##letter##rcp_rn(T x) { return 1 / x; }                    \
  __API T __##letter##sqrt_rn(T x) { return sqrt(x); }                 \
  __API T __fma##f##_rn(T x, T y, T z) { return fma(x, y, z); }
// A product keeps the sign of its zero if what is added is the zero that the direction does not favour.
#define __DIRECTED(T, letter, f, mode, way)                                                              \
  __API T __fma##f##_##mode(T x, T y, T z) { return __cl_rounded_fma<T>(x, y, z, way, sizeof(T)); }      \
  __API T __##letter##add_##mode(T x, T y) { return __fma##f##_##mode(x, 1, y); }                        \
  __API T __##letter##sub_##mode(T x, T y) { return __fma##f##_##mode(y, -1, x); }                       \
  __API T __##letter##mul_##mode(T x, T y) { return __fma##f##_##mode(x, y, way < 0 ? 0.0 : -0.0); }     \
  __API T __##letter##div_##mode(T x, T y) { return __cl_rounded_divide<T>(x, y, way, sizeof(T)); }      \
  __API T __##letter##rcp_##mode(T x) { return __##letter##div_##mode(1, x); }                           \
  __API T __##letter##sqrt_##mode(T x) { return __cl_rounded_sqrt<T>(x, way, sizeof(T)); }

__NEAREST(float, f, f) __DIRECTED(float, f, f, rd, -1) __DIRECTED(float, f, f, rz, 0) __DIRECTED(float, f, f, ru, 1)
__NEAREST(double, d, ) __DIRECTED(double, d, , rd, -1) __DIRECTED(double, d, , rz, 0) __DIRECTED(double, d, , ru, 1)

#define __CONVERSIONS(name, T, mode, suffix, rounded)                                      \
  __API T __float2##name##_##mode(float x) { return rounded(x); }                          \
  __API T __double2##name##_##mode(double x) { return rounded(x); }                        \
  __API float __##name##2float_##mode(T x) { return __cl_convert_float_##suffix(x); }      \
  __API double __##name##2double_##mode(T x) { return __cl_convert_double_##suffix(x); }
#define __FOR_ROUNDING(mode, suffix, rounded)                                                                    \
  template <class T> __PURE float __cl_convert_float_##suffix(T);                                                \
  template <class T> __PURE double __cl_convert_double_##suffix(T);                                              \
  __CONVERSIONS(int, int, mode, suffix, rounded) __CONVERSIONS(uint, unsigned, mode, suffix, rounded)            \
  __CONVERSIONS(ll, long long, mode, suffix, rounded) __CONVERSIONS(ull, unsigned long long, mode, suffix, rounded) \
  __API float __fmaf_ieee_##mode(float x, float y, float z) { return __fmaf_##mode(x, y, z); }                   \
  __API float __double2float_##mode(double x) { return __cl_convert_float_##suffix(x); }

__FOR_ROUNDING(rn, rte, rint)
__FOR_ROUNDING(rz, rtz, )
__FOR_ROUNDING(ru, rtp, ceil)
__FOR_ROUNDING(rd, rtn, floor)
