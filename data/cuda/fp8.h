// Floats of eight bits, as in cuda_fp8.h. As in the hardware, one builtin converts a pair.
// Names: __nv_\w*fp8\w* __nv_saturation_t __NV_(NOSAT|SATFINITE|E4M3|E5M2)
#pragma once
#include "bfloat.h"
#include "half.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__PURE unsigned __cl_fp8s_of_floats(unsigned low, unsigned high, unsigned isE5m2, unsigned saturates);
__PURE unsigned __cl_halves_of_e4m3s(unsigned);

__API_OF(class T) unsigned short __fp8_pair(T x, T y, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  // Rounding to odd for half suits these narrower floats too.
  auto bits = [](T number) { return __float_as_uint(__odd_float<half>(number)); };
  return __cl_fp8s_of_floats(bits(x), bits(y), format, saturation);
}

#define __FP8_FROM(name, name2, From, From2, T, T2)                                                                        \
  __API unsigned char __nv_cvt_##name##_to_fp8(From x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {   \
    return __fp8_pair<T>(x, T{}, saturation, format);                                                                      \
  }                                                                                                                        \
  __API unsigned short __nv_cvt_##name2##_to_fp8x2(From2 a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    T2 pair = a;                                                                                                           \
    return __fp8_pair(pair.x, pair.y, saturation, format);                                                                 \
  }
__FP8_FROM(float, float2, float, float2, float, float2)
__FP8_FROM(double, double2, double, double2, double, double2)
__FP8_FROM(halfraw, halfraw2, __half_raw, __half2_raw, half, half2)
__FP8_FROM(bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw, nv_bfloat16, nv_bfloat162)

// E5M2 is the upper byte of a half.
__API __half2_raw __nv_cvt_fp8x2_to_halfraw2(unsigned short pair, __nv_fp8_interpretation_t format) {
  unsigned halves = format == __NV_E4M3 ? __cl_halves_of_e4m3s(pair) : (pair & 0xffu) << 8 | (pair & 0xff00u) << 16;
  return __builtin_bit_cast(__half2_raw, halves);
}
__API __half_raw __nv_cvt_fp8_to_halfraw(unsigned char x, __nv_fp8_interpretation_t format) {
  return __nv_cvt_fp8x2_to_halfraw2(x, format).x;
}

#define __FP8_TYPES(name, format)                                                                                      \
  struct __nv_fp8_##name {                                                                                             \
    unsigned char __x;                                                                                                 \
    __nv_fp8_##name() = default;                                                                                       \
    template <class T> requires(__is_arithmetic(T) || __is_same(T, nv_bfloat16))                                       \
    __device__ explicit __nv_fp8_##name(T x) : __x(__fp8_pair(x, T{}, __NV_SATFINITE, format)) {}                      \
    template <class T> requires(__is_arithmetic(T) || __is_same(T, nv_bfloat16)) __device__ explicit operator T() const { \
      half x = __nv_cvt_fp8_to_halfraw(__x, format);                                                                   \
      if constexpr (__is_integral(T) && !__is_same(T, bool)) return __saturated<T>(x);                                 \
      else return x;                                                                                                   \
    }                                                                                                                  \
  };                                                                                                                   \
  struct __nv_fp8x2_##name {                                                                                           \
    unsigned short __x;                                                                                                \
    __nv_fp8x2_##name() = default;                                                                                     \
    template <class Pair> requires requires(Pair a) { a.y; }                                                           \
    __device__ explicit __nv_fp8x2_##name(Pair a) : __x(__fp8_pair(a.x, a.y, __NV_SATFINITE, format)) {}               \
    __API explicit operator half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }                          \
    __API explicit operator float2() const { return __half22float2(operator half2()); }                                \
  };                                                                                                                   \
  struct __nv_fp8x4_##name {                                                                                           \
    unsigned __x;                                                                                                      \
    __nv_fp8x4_##name() = default;                                                                                     \
    template <class Pair> __device__ explicit __nv_fp8x4_##name(Pair low, Pair high)                                   \
        : __x(__nv_fp8x2_##name(low).__x | (unsigned)__nv_fp8x2_##name(high).__x << 16) {}                             \
    __API explicit __nv_fp8x4_##name(float4 a) : __nv_fp8x4_##name(float2{a.x, a.y}, float2{a.z, a.w}) {}              \
    __API explicit __nv_fp8x4_##name(double4 a) : __nv_fp8x4_##name(double2{a.x, a.y}, double2{a.z, a.w}) {}           \
    __API explicit operator float4() const {                                                                           \
      half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, format), high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format);       \
      return {low.x, low.y, high.x, high.y};                                                                           \
    }                                                                                                                  \
  };
__FP8_TYPES(e4m3, __NV_E4M3)
__FP8_TYPES(e5m2, __NV_E5M2)
