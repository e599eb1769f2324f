// Half precision, as in cuda_fp16.h.

typedef _Float16 __half, half;
typedef struct alignas(4) __half2 { half x, y; } half2;

__API half __float2half(float x) { return x; }
__API half __float2half_rn(float x) { return x; }
__API half __double2half(double x) { return x; }
__API half __int2half_rn(int x) { return x; }
__API float __half2float(half x) { return x; }
__API half2 make_half2(half x, half y) { return {x, y}; }
__API half2 __halves2half2(half x, half y) { return {x, y}; }
__API half2 __half2half2(half x) { return {x, x}; }
__API half2 __floats2half2_rn(float x, float y) { return {(half)x, (half)y}; }
__API half2 __float2half2_rn(float x) { return {(half)x, (half)x}; }
__API half2 __float22half2_rn(float2 a) { return {(half)a.x, (half)a.y}; }
__API float2 __half22float2(half2 a) { return {(float)a.x, (float)a.y}; }
__API half __low2half(half2 a) { return a.x; }
__API half __high2half(half2 a) { return a.y; }
__API float __low2float(half2 a) { return a.x; }
__API float __high2float(half2 a) { return a.y; }
__REINTERPRET(__half_as_ushort, half, unsigned short)
__REINTERPRET(__ushort_as_half, unsigned short, half)

#define __HALF_ARITHMETIC(name, op)                                                   \
  __API half __h##name(half x, half y) { return x op y; }                             \
  __API half2 operator op(half2 a, half2 b) { return {a.x op b.x, a.y op b.y}; }      \
  __API half2 &operator op##=(half2 &a, half2 b) { return a = a op b; }               \
  __API half2 __h##name##2(half2 a, half2 b) { return a op b; }
#define __HALF_COMPARISON(name, op) __API bool __h##name(half x, half y) { return x op y; }
#define __HALF_FUNCTION(name) __API half h##name(half x) { return name##f(x); }

__HALF_ARITHMETIC(add, +) __HALF_ARITHMETIC(sub, -) __HALF_ARITHMETIC(mul, *) __HALF_ARITHMETIC(div, /)
__HALF_COMPARISON(eq, ==) __HALF_COMPARISON(ne, !=) __HALF_COMPARISON(lt, <)
__HALF_COMPARISON(le, <=) __HALF_COMPARISON(gt, >) __HALF_COMPARISON(ge, >=)
__HALF_FUNCTION(sqrt) __HALF_FUNCTION(rsqrt) __HALF_FUNCTION(exp) __HALF_FUNCTION(log) __HALF_FUNCTION(sin) __HALF_FUNCTION(cos)
__API half __hneg(half x) { return -x; }
__API half __habs(half x) { return __builtin_fabsf16(x); }
__API half __hmin(half x, half y) { return __builtin_fminf16(x, y); }
__API half __hmax(half x, half y) { return __builtin_fmaxf16(x, y); }
__API half __hfma(half x, half y, half z) { return __builtin_fmaf16(x, y, z); }
__API half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

// The upper half of a float, as in cuda_bf16.h. Its arithmetic is that of float.
typedef struct __nv_bfloat16 {
  unsigned short bits;
  __nv_bfloat16() = default;
  __device__ __nv_bfloat16(float x) : bits((__float_as_uint(x) + 0x7fff + (__float_as_uint(x) >> 16 & 1)) >> 16) {}
  __device__ operator float() const { return __uint_as_float(bits << 16); }
} nv_bfloat16;

__API nv_bfloat16 __float2bfloat16(float x) { return x; }
__API nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
__API float __bfloat162float(nv_bfloat16 x) { return x; }
