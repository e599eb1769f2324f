// The rarer functions of CUDA's maths library. Some have names that are common for variables.
// Names: (erfc?inv|erfcx|normcdfinv|cyl_bessel_i[01]|r?norm4d)f? ([jy][01n]|r?norm)f?(?=\s*\()
#pragma once
#include "math.h"

__UNARY(erfinv) __UNARY(erfcinv) __UNARY(erfcx) __UNARY(cyl_bessel_i0) __UNARY(cyl_bessel_i1)

#define __BESSEL(kind, T, f)                                         \
  __PURE T __cl_bessel_##kind(T x, T order);                         \
  __API T kind##n##f(int n, T x) { return __cl_bessel_##kind(x, (T)n); } \
  __API T kind##0##f(T x) { return kind##n##f(0, x); }               \
  __API T kind##1##f(T x) { return kind##n##f(1, x); }
#define __SPECIAL(T, f)                                                                     \
  __BESSEL(j, T, f) __BESSEL(y, T, f)                                                       \
  __API T normcdfinv##f(T p) { return erfcinv(2 * p) * (T)-1.4142135623730951; }            \
  __API T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }         \
  __API T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }              \
  __API T norm##f(int count, const T *vector) {                                             \
    T length = 0;                                                                           \
    for (int index = 0; index < count; index++) length = hypot(length, vector[index]);      \
    return length;                                                                          \
  }                                                                                         \
  __API T rnorm##f(int count, const T *vector) { return 1 / norm##f(count, vector); }

__SPECIAL(float, f)
__SPECIAL(double, )
