// C's maths library, with C++'s overloads and CUDA's additions.
// Names: (r?sqrt|r?cbrt|a?(sin|cos|tan)h?|atan2|(sin|cos|sincos)pi|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|erfc?|[lt]gamma|normcdf)f?
// Names: (f?abs|floor|ceil|trunc|l?l?(round|rint)|nearbyint|pow|r?hypot|r?norm3d|fmod|remainder|remquo|fmin|fmax|fdim|fma|nan)f?
// Names: (copysign|nextafter|ldexp|scalbl?n|frexp|modf|ilogb)f? (__)?(isnan|isinf|(is)?finite|signbit)f? (u|u?ll)?(min|max) ll?abs
#pragma once

#define __UNARY(name)                                     \
  __PURE float __cl_##name(float);                        \
  __PURE double __cl_##name(double);                      \
  __API float name##f(float x) { return __cl_##name(x); } \
  __API float name(float x) { return __cl_##name(x); }    \
  __API double name(double x) { return __cl_##name(x); }  \
  __API_OF(class T) typename __only_if<__is_integral(T), double>::type name(T x) { return __cl_##name((double)x); }

#define __BINARY(name)                                                \
  __PURE float __cl_##name(float, float);                             \
  __PURE double __cl_##name(double, double);                          \
  __API float name##f(float x, float y) { return __cl_##name(x, y); } \
  __API float name(float x, float y) { return __cl_##name(x, y); }    \
  __API_OF(class A, class B) __IF_NUMBERS(A, B, double) name(A x, B y) { return __cl_##name((double)x, (double)y); }

#define __UNARY_FUNCTIONS(each)                                                                                     \
  each(sqrt) each(cbrt) each(sin) each(cos) each(tan) each(asin) each(acos) each(atan) each(sinh) each(cosh)        \
  each(tanh) each(asinh) each(acosh) each(atanh) each(exp) each(exp2) each(expm1) each(log) each(log2) each(log10)  \
  each(log1p) each(logb) each(erf) each(erfc) each(lgamma) each(tgamma) each(fabs) each(floor) each(ceil)           \
  each(trunc) each(round) each(rint) each(nearbyint)
#define __BINARY_FUNCTIONS(each) \
  each(pow) each(atan2) each(hypot) each(fmod) each(remainder) each(fmin) each(fmax) each(fdim) each(copysign) each(nextafter)

__UNARY_FUNCTIONS(__UNARY)
__BINARY_FUNCTIONS(__BINARY)
__UNARY(rsqrt) __UNARY(exp10) __UNARY(sinpi) __UNARY(cospi)
__API float pow(float x, int n) { return __cl_pow(x, (float)n); }

#define __FOR_PRECISION(T, f)                                                                       \
  __PURE T __cl_ldexp(T, int);                                                                      \
  __PURE int __cl_ilogb(T);                                                                         \
  __device__ T __cl_frexp(T, int *);                                                                \
  __device__ T __cl_remquo(T, T, int *);                                                            \
  __device__ T __cl_modf(T, T *);                                                                   \
  __API T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                               \
  __API T ldexp##f(T x, int n) { return __cl_ldexp(x, n); }                                         \
  __API T scalbn##f(T x, int n) { return __cl_ldexp(x, n); }                                        \
  __API T scalbln##f(T x, long n) { return __cl_ldexp(x, n < -9999 ? -9999 : n > 9999 ? 9999 : n); } \
  __API T remquo##f(T x, T y, int *quotient) { return __cl_remquo(x, y, quotient); }                \
  __API T frexp##f(T x, int *exponent) { return __cl_frexp(x, exponent); }                          \
  __API T modf##f(T x, T *whole) { return __cl_modf(x, whole); }                                    \
  __API int ilogb##f(T x) { return x != x ? -__INT_MAX__ - 1 : __cl_ilogb(x); }                     \
  __API long lrint##f(T x) { return rint(x); }                                                      \
  __API long lround##f(T x) { return round(x); }                                                    \
  __API long long llrint##f(T x) { return rint(x); }                                                \
  __API long long llround##f(T x) { return round(x); }                                              \
  __API T rcbrt##f(T x) { return 1 / cbrt(x); }                                                     \
  __API T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                           \
  __API T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                                \
  __API T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                              \
  __API T normcdf##f(T x) { return erfc(x * (T)-0.7071067811865476) / 2; }                          \
  __API T nan##f(const char *) { return __builtin_nan(""); }                                        \
  __API void sincos##f(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }               \
  __API void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }         \
  __API bool isnan(T x) { return x != x; }                                                          \
  __API bool isinf(T x) { return __builtin_isinf(x); }                                              \
  __API bool isfinite(T x) { return __builtin_isfinite(x); }                                        \
  __API bool signbit(T x) { return __builtin_signbit(x); }                                          \
  __API int __isnan##f(T x) { return isnan(x); }                                                    \
  __API int __isinf##f(T x) { return isinf(x); }                                                    \
  __API int __finite##f(T x) { return isfinite(x); }                                                \
  __API int __signbit##f(T x) { return signbit(x); }                                                \
  __API T abs(T x) { return fabs(x); }                                                              \
  __API T min(T x, T y) { return fmin(x, y); }                                                      \
  __API T max(T x, T y) { return fmax(x, y); }

__FOR_PRECISION(float, f)
__FOR_PRECISION(double, )
__API float fma(float x, float y, float z) { return fmaf(x, y, z); }
__API float ldexp(float x, int n) { return ldexpf(x, n); }
__API float scalbn(float x, int n) { return ldexpf(x, n); }
__API float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }
__API void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
__API float frexp(float x, int *exponent) { return frexpf(x, exponent); }
__API float modf(float x, float *whole) { return modff(x, whole); }
__API void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__API double min(float x, double y) { return fmin(x, y); }
__API double min(double x, float y) { return fmin(x, y); }
__API double max(float x, double y) { return fmax(x, y); }
__API double max(double x, float y) { return fmax(x, y); }

#define __EXTREMES(prefix, A, B)                                                                       \
  __API constexpr auto prefix##min(A x, B y) { return y < x ? y : x; }                                 \
  __API constexpr auto prefix##max(A x, B y) { return x < y ? y : x; }
#define __FOR_INTEGER(T)                                                                               \
  __EXTREMES(, T, T) __EXTREMES(, unsigned T, unsigned T) __EXTREMES(, T, unsigned T) __EXTREMES(, unsigned T, T) \
  __API T abs(T x) { return x < 0 ? -x : x; }

__FOR_INTEGER(int)
__FOR_INTEGER(long)
__FOR_INTEGER(long long)
__EXTREMES(u, unsigned, unsigned)
__EXTREMES(ll, long long, long long)
__EXTREMES(ull, unsigned long long, unsigned long long)
__API long labs(long x) { return abs(x); }
__API long long llabs(long long x) { return abs(x); }
