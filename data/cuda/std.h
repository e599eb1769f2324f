// The part of the C++ standard library that kernels commonly use.
// Names: std
#pragma once
#include "math.h"

namespace std {
#define __USING(name) using ::name, ::name##f;
__UNARY_FUNCTIONS(__USING)
__BINARY_FUNCTIONS(__USING)
__USING(fma) __USING(ldexp) __USING(frexp) __USING(modf) __USING(lround) __USING(llround) __USING(lrint)
__USING(llrint) __USING(scalbn) __USING(ilogb) __USING(remquo)
using ::abs, ::isnan, ::isinf, ::isfinite, ::signbit, ::size_t, ::ptrdiff_t;

#define __INTEGERS(bits) typedef __INT##bits##_TYPE__ int##bits##_t; typedef __UINT##bits##_TYPE__ uint##bits##_t;
__INTEGERS(8) __INTEGERS(16) __INTEGERS(32) __INTEGERS(64) __INTEGERS(PTR)
typedef intPTR_t intptr_t;
typedef uintPTR_t uintptr_t;

typedef decltype(nullptr) nullptr_t;
using ::memcpy, ::memset, ::printf;

template <class T, T Value> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
template <class...> using void_t = void;
template <class T> __add_rvalue_reference(T) declval();
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <bool Holds, class T = void> using enable_if = __only_if<Holds, T>;
template <bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;
template <bool, class T, class> struct conditional { typedef T type; };
template <class T, class Else> struct conditional<false, T, Else> { typedef Else type; };
template <bool Holds, class T, class Else> using conditional_t = typename conditional<Holds, T, Else>::type;
template <class A, class B> struct is_same : integral_constant<bool, __is_same(A, B)> {};
template <class A, class B> constexpr bool is_same_v = __is_same(A, B);

#define __PREDICATE(name)                                                  \
  template <class T> struct name : integral_constant<bool, __##name(T)> {}; \
  template <class T> constexpr bool name##_v = __##name(T);
#define __TRANSFORM(name, builtin)                            \
  template <class T> struct name { typedef builtin(T) type; }; \
  template <class T> using name##_t = builtin(T);

__PREDICATE(is_integral) __PREDICATE(is_floating_point) __PREDICATE(is_arithmetic)
__PREDICATE(is_signed) __PREDICATE(is_unsigned) __PREDICATE(is_pointer) __PREDICATE(is_const) __PREDICATE(is_enum)
__PREDICATE(is_void) __PREDICATE(is_reference) __PREDICATE(is_class) __PREDICATE(is_trivially_copyable)
__TRANSFORM(remove_cv, __remove_cv) __TRANSFORM(remove_const, __remove_const) __TRANSFORM(decay, __decay)
__TRANSFORM(remove_reference, __remove_reference_t) __TRANSFORM(remove_pointer, __remove_pointer)
__TRANSFORM(make_signed, __make_signed) __TRANSFORM(make_unsigned, __make_unsigned)
__TRANSFORM(remove_cvref, __remove_cvref) __TRANSFORM(underlying_type, __underlying_type)

template <class T> constexpr __remove_reference_t(T) &&move(T &&x) { return static_cast<__remove_reference_t(T) &&>(x); }
template <class T> constexpr T &&forward(__remove_reference_t(T) &x) { return static_cast<T &&>(x); }
template <class T> constexpr const T &min(const T &x, const T &y) { return y < x ? y : x; }
template <class T> constexpr const T &max(const T &x, const T &y) { return x < y ? y : x; }
#ifndef __WARP_SIZE
__API int min(int x, __wave_size y) { return ::min(x, y); }
__API int min(__wave_size x, int y) { return ::min(x, y); }
__API int max(int x, __wave_size y) { return ::max(x, y); }
__API int max(__wave_size x, int y) { return ::max(x, y); }
#endif
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return std::min(std::max(x, low), high); }
template <class T> constexpr void swap(T &x, T &y) { T old = x; x = y, y = old; }
template <class To, class From> constexpr To bit_cast(const From &x) { return __builtin_bit_cast(To, x); }
template <class A, class B> struct pair { A first; B second; };
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <class T, size_t Size> struct array {
  T items[Size];
  constexpr T &operator[](size_t index) { return items[index]; }
  constexpr const T &operator[](size_t index) const { return items[index]; }
  constexpr size_t size() const { return Size; }
  constexpr T *data() { return items; }
  constexpr const T *data() const { return items; }
  constexpr T *begin() { return items; }
  constexpr const T *begin() const { return items; }
  constexpr T *end() { return items + Size; }
  constexpr const T *end() const { return items + Size; }
};

template <class T> struct numeric_limits {
  static_assert(__is_integral(T), "the embedded compiler lacks numeric_limits for this type");
  static constexpr bool is_integer = true, is_signed = __is_signed(T), has_infinity = false;
  static constexpr int digits = 8 * sizeof(T) - is_signed;
  static constexpr T max() { return (T)(~0ul >> (64 - 8 * sizeof(T) + __is_signed(T))); }
  static constexpr T min() { return __is_signed(T) ? ~max() : 0; }
  static constexpr T lowest() { return min(); }
};

#define __FLOAT_LIMITS(T, PREFIX)                                     \
  template <> struct numeric_limits<T> {                              \
    static constexpr bool is_integer = false, is_signed = true, has_infinity = true; \
    static constexpr int digits = PREFIX##_MANT_DIG__;                \
    static constexpr T denorm_min() { return PREFIX##_DENORM_MIN__; } \
    static constexpr T max() { return PREFIX##_MAX__; }               \
    static constexpr T min() { return PREFIX##_MIN__; }               \
    static constexpr T lowest() { return -max(); }                    \
    static constexpr T epsilon() { return PREFIX##_EPSILON__; }       \
    static constexpr T infinity() { return __builtin_inf(); }         \
    static constexpr T quiet_NaN() { return __builtin_nan(""); }      \
  };

__FLOAT_LIMITS(_Float16, __FLT16)
__FLOAT_LIMITS(float, __FLT)
__FLOAT_LIMITS(double, __DBL)
}
