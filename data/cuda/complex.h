// Complex numbers, as in cuComplex.h and hip_complex.h.
// Names: (make_)?(cu|hip)\w*Complex\w* (cu|hip)C(real|imag|abs|onj|add|sub|mul|div|fma)f? cufft(Double)?Real
#pragma once
#include "math.h"

#define __COMPLEX(api, Name, T, f)                                                                                  \
  typedef T##2 api##Name##Complex;                                                                                  \
  __API T##2 make_##api##Name##Complex(T x, T y) { return {x, y}; }                                                 \
  __API T api##Creal##f(T##2 a) { return a.x; }                                                                     \
  __API T api##Cimag##f(T##2 a) { return a.y; }                                                                     \
  __API T api##Cabs##f(T##2 a) { return hypot(a.x, a.y); }                                                          \
  __API T##2 api##Conj##f(T##2 a) { return {a.x, -a.y}; }                                                           \
  __API T##2 api##Cadd##f(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; }                                        \
  __API T##2 api##Csub##f(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; }                                        \
  __API T##2 api##Cmul##f(T##2 a, T##2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }                \
  __API T##2 api##Cfma##f(T##2 a, T##2 b, T##2 c) {                                                                 \
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                                              \
  }                                                                                                                 \
  __API T##2 api##Cdiv##f(T##2 a, T##2 b) {                                                                         \
    T scale = 1 / (fabs(b.x) + fabs(b.y));                                                                          \
    a = {a.x * scale, a.y * scale}, b = {b.x * scale, b.y * scale};                                                 \
    T norm = b.x * b.x + b.y * b.y;                                                                                 \
    return {(a.x * b.x + a.y * b.y) / norm, (a.y * b.x - a.x * b.y) / norm};                                        \
  }

__COMPLEX(cu, Float, float, f)
__COMPLEX(cu, Double, double, )
__COMPLEX(hip, Float, float, f)
__COMPLEX(hip, Double, double, )
typedef float2 cuComplex, hipComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;

#define __COMPLEX_CONVERSIONS(api)                                                 \
  __API float2 make_##api##Complex(float x, float y) { return {x, y}; }            \
  __API double2 api##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; }         \
  __API float2 api##ComplexDoubleToFloat(double2 a) { return {(float)a.x, (float)a.y}; }

__COMPLEX_CONVERSIONS(cu)
__COMPLEX_CONVERSIONS(hip)
