// cuda::std::complex. Its arithmetic is the textbook's, with no care for infinite operands.
// Names: (?<=std\s*::\s*)complex
#pragma once
#include "std.h"

namespace std {
template <class T> struct alignas(2 * sizeof(T)) complex {
  typedef T value_type;
  T re, im;
  complex() = default;
  constexpr complex(T re, T im = 0) : re(re), im(im) {}
  template <class U> constexpr explicit(sizeof(U) > sizeof(T)) complex(const complex<U> &z) : re(z.re), im(z.im) {}
  constexpr T real() const { return re; }
  constexpr T imag() const { return im; }
  constexpr void real(T x) { re = x; }
  constexpr void imag(T y) { im = y; }

  friend constexpr complex operator+(complex z) { return z; }
  friend constexpr complex operator-(complex z) { return {-z.re, -z.im}; }
  friend constexpr bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend constexpr complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr complex operator+(complex a, T x) { return {a.re + x, a.im}; }
  friend constexpr complex operator+(T x, complex a) { return a + x; }
  friend constexpr complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr complex operator*(complex a, complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
  friend constexpr complex operator*(complex a, T x) { return {a.re * x, a.im * x}; }
  friend constexpr complex operator*(T x, complex a) { return a * x; }
  friend constexpr complex operator/(complex a, T x) { return {a.re / x, a.im / x}; }
  // Scaled, so that the square of the divisor does not overflow.
  friend __device__ complex operator/(complex a, complex b) {
    T scale = 1 / (fabs(b.re) + fabs(b.im));
    b = b * scale;
    return a * scale * complex(b.re, -b.im) / (b.re * b.re + b.im * b.im);
  }
#define __COMPLEX_ASSIGNMENT(op) template <class U> __device__ complex &operator op##=(U other) { return *this = *this op other; }
  __COMPLEX_ASSIGNMENT(+) __COMPLEX_ASSIGNMENT(-) __COMPLEX_ASSIGNMENT(*) __COMPLEX_ASSIGNMENT(/)
};

#define __OF_COMPLEX(Result, name) __API_OF(class T) Result name(const complex<T> &z)
__OF_COMPLEX(T, real) { return z.re; }
__OF_COMPLEX(T, imag) { return z.im; }
__OF_COMPLEX(T, abs) { return hypot(z.re, z.im); }
__OF_COMPLEX(T, arg) { return atan2(z.im, z.re); }
__OF_COMPLEX(T, norm) { return z.re * z.re + z.im * z.im; }
__OF_COMPLEX(complex<T>, conj) { return {z.re, -z.im}; }
__API_OF(class T) complex<T> polar(T length, T angle = 0) { return {length * cos(angle), length * sin(angle)}; }
__OF_COMPLEX(complex<T>, exp) { return polar(exp(z.re), z.im); }
__OF_COMPLEX(complex<T>, log) { return {log(abs(z)), arg(z)}; }
__OF_COMPLEX(complex<T>, log10) { return log(z) * T(0.4342944819032518); }
__OF_COMPLEX(complex<T>, sqrt) {
  T larger = sqrt((abs(z) + fabs(z.re)) / 2), smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
  return {z.re < 0 ? smaller : larger, copysign(z.re < 0 ? larger : smaller, z.im)};
}
__OF_COMPLEX(complex<T>, sinh) { return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)}; }
__OF_COMPLEX(complex<T>, cosh) { return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)}; }
__OF_COMPLEX(complex<T>, tanh) { return complex<T>(tanh(z.re), tan(z.im)) / complex<T>(1, tanh(z.re) * tan(z.im)); }
__OF_COMPLEX(complex<T>, sin) { return {sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im)}; }
__OF_COMPLEX(complex<T>, cos) { return {cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im)}; }
__OF_COMPLEX(complex<T>, tan) { return complex<T>(tan(z.re), tanh(z.im)) / complex<T>(1, -tan(z.re) * tanh(z.im)); }
__API_OF(class T, class Power) complex<T> pow(const complex<T> &z, Power power) { return z == T(0) ? z : exp(log(z) * power); }
}
