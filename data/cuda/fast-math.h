// The approximations that the special-function unit computes.
// Names: __(sin|cos|sincos|tanh?|exp(10)?|log(2|10)?|pow|fdivide|saturate)f fdividef? saturate __frsqrt_rn
#pragma once
#include "math.h"

#define __FAST(name)                      \
  __PURE float __cl_native_##name(float); \
  __API float __##name##f(float x) { return __cl_native_##name(x); }

__FAST(sin) __FAST(cos) __FAST(tan) __FAST(exp) __FAST(exp10) __FAST(log) __FAST(log2) __FAST(log10)
__PURE float __cl_native_exp2(float);
__PURE float __cl_native_divide(float, float);
__API float __powf(float x, float y) { return __cl_native_exp2(y * __log2f(x)); }
__API float __fdividef(float x, float y) { return __cl_native_divide(x, y); }
__API float fdividef(float x, float y) { return x / y; }
__API void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__API float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
__API float saturate(float x) { return __saturatef(x); }
__API float __tanhf(float x) { return 1 - __fdividef(2, __expf(2 * x) + 1); }
__API double fdivide(double x, double y) { return x / y; }
__API float __frsqrt_rn(float x) { return rsqrtf(x); }
