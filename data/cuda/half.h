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

// The upper half of a float, as in cuda_bf16.h.
typedef struct __nv_bfloat16 {
  unsigned short bits;
  __nv_bfloat16() = default;
  __device__ __nv_bfloat16(float x) : bits(x != x ? 0x7fff : (__float_as_uint(x) + 0x7fff + (__float_as_uint(x) >> 16 & 1)) >> 16) {}
  __device__ operator float() const { return __uint_as_float(bits << 16); }
} nv_bfloat16;

__API nv_bfloat16 __float2bfloat16(float x) { return x; }
__API nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
__API float __bfloat162float(nv_bfloat16 x) { return x; }

// Deducing T from both operands leaves a sum with a float to the built-in operator.
#define __IF_BFLOAT(Result) __API_OF(class T) typename __only_if<__is_same(T, nv_bfloat16), Result>::type
#define __HALF_OPERATOR(name, op)                                                     \
  __API half2 operator op(half2 a, half2 b) { return {a.x op b.x, a.y op b.y}; }      \
  __API half2 &operator op##=(half2 &a, half2 b) { return a = a op b; }               \
  __API half2 __h##name##2(half2 a, half2 b) { return a op b; }                       \
  __IF_BFLOAT(T) operator op(T x, T y) { return (float)x op (float)y; }               \
  __IF_BFLOAT(T &) operator op##=(T &x, T y) { return x = x op y; }                   \
  __API nv_bfloat16 __h##name(nv_bfloat16 x, nv_bfloat16 y) { return x op y; }        \
  __API half __h##name(half x, half y) { return x op y; }

__HALF_OPERATOR(add, +) __HALF_OPERATOR(sub, -) __HALF_OPERATOR(mul, *) __HALF_OPERATOR(div, /)

// Each has a form for bfloat16, which would otherwise be converted to half and lose its range.
#define __HALF_COMPARISON(name, holds) \
  __API bool __h##name(half x, half y) { return holds; } __API bool __h##name(nv_bfloat16 x, nv_bfloat16 y) { return holds; }
#define __HALF_FUNCTION(name) \
  __API half h##name(half x) { return name##f(x); } __API nv_bfloat16 h##name(nv_bfloat16 x) { return name##f(x); }

__HALF_COMPARISON(eq, x == y) __HALF_COMPARISON(ne, x < y || x > y) __HALF_COMPARISON(lt, x < y)
__HALF_COMPARISON(le, x <= y) __HALF_COMPARISON(gt, x > y) __HALF_COMPARISON(ge, x >= y)
__HALF_FUNCTION(sqrt) __HALF_FUNCTION(rsqrt) __HALF_FUNCTION(exp) __HALF_FUNCTION(log) __HALF_FUNCTION(sin) __HALF_FUNCTION(cos)

#define __FOR_SHORT_FLOAT(T, f)                                           \
  __API T __hneg(T x) { return -x; }                                      \
  __API T __habs(T x) { return __builtin_fabs##f(x); }                    \
  __API T __hmin(T x, T y) { return __builtin_fmin##f(x, y); }            \
  __API T __hmax(T x, T y) { return __builtin_fmax##f(x, y); }            \
  __API T __hfma(T x, T y, T z) { return __builtin_fma##f(x, y, z); }

__FOR_SHORT_FLOAT(half, f16)
__FOR_SHORT_FLOAT(nv_bfloat16, f)
__API half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
