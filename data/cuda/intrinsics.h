// Fast maths, conversions and bit manipulation. The definitions are those of the CUDA Math API Reference Manual.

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
__API float __frsqrt_rn(float x) { return rsqrtf(x); }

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
  __API float __double2float_##mode(double x) { return __cl_convert_float_##suffix(x); }

__FOR_ROUNDING(rn, rte, rint)
__FOR_ROUNDING(rz, rtz, )
__FOR_ROUNDING(ru, rtp, ceil)
__FOR_ROUNDING(rd, rtn, floor)

#define __REINTERPRET(name, From, To) __API To name(From x) { return __builtin_bit_cast(To, x); }
__REINTERPRET(__float_as_int, float, int)
__REINTERPRET(__float_as_uint, float, unsigned)
__REINTERPRET(__int_as_float, int, float)
__REINTERPRET(__uint_as_float, unsigned, float)
__REINTERPRET(__double_as_longlong, double, long long)
__REINTERPRET(__longlong_as_double, long long, double)
__API int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__API int __double2loint(double x) { return __double_as_longlong(x); }
__API double __hiloint2double(int high, int low) { return __longlong_as_double((long long)high << 32 | (unsigned)low); }

template <class T> __PURE T __cl_mul_hi(T, T);
__API int __mul24(int x, int y) { return (unsigned)(x << 8 >> 8) * (y << 8 >> 8); }
__API unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__API_OF(class A, class B) typename __only_if<__is_integral(A) && __is_integral(B), int>::type __hadd(A x, B y) {
  return (int)(x & y) + ((int)(x ^ y) >> 1);
}
__API int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__API unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__API unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__API int __mulhi(int x, int y) { return __cl_mul_hi(x, y); }
__API unsigned __umulhi(unsigned x, unsigned y) { return __cl_mul_hi(x, y); }
__API long long __mul64hi(long long x, long long y) { return __cl_mul_hi(x, y); }
__API unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __cl_mul_hi(x, y); }
__API unsigned __sad(int x, int y, unsigned sum) { return sum + max(x, y) - min(x, y); }
__API unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + (x > y ? x - y : y - x); }
__API int __popc(unsigned x) { return __builtin_popcount(x); }
__API int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__API int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__API int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__API int __ffs(int x) { return __builtin_ffs(x); }
__API int __ffsll(long long x) { return __builtin_ffsll(x); }
__API unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__API unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__API unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) { return __builtin_elementwise_fshl(high, low, shift); }
__API unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) { return __builtin_elementwise_fshr(high, low, shift); }
__API unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_l(low, high, shift) : low; }
__API unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_r(low, high, shift) : high; }

__API unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long bytes = (unsigned long)high << 32 | low;
  auto chosen = [=](int at) { return (bytes >> 8 * (selector >> 4 * at & 7) & 255) << 8 * at; };
  return chosen(0) | chosen(1) | chosen(2) | chosen(3);
}

#define __DOT_PRODUCTS(T, Bytes, Shorts)                                                                               \
  __API T __dp4a(Bytes a, Bytes b, T sum) { return (unsigned)sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }    \
  __API T __dp2a_lo(Shorts a, Bytes b, T sum) { return (unsigned)sum + a.x * b.x + a.y * b.y; }                        \
  __API T __dp2a_hi(Shorts a, Bytes b, T sum) { return (unsigned)sum + a.x * b.z + a.y * b.w; }                        \
  __API T __dp4a(T a, T b, T sum) { return __dp4a(__builtin_bit_cast(Bytes, a), __builtin_bit_cast(Bytes, b), sum); }  \
  __API T __dp2a_lo(T a, T b, T sum) { return __dp2a_lo(__builtin_bit_cast(Shorts, a), __builtin_bit_cast(Bytes, b), sum); } \
  __API T __dp2a_hi(T a, T b, T sum) { return __dp2a_hi(__builtin_bit_cast(Shorts, a), __builtin_bit_cast(Bytes, b), sum); }

__DOT_PRODUCTS(int, char4, short2)
__DOT_PRODUCTS(unsigned, uchar4, ushort2)

#define __LOAD(name) __API_OF(class T) T name(const T *from) { return *from; }
#define __STORE(name) __API_OF(class T, class Value) void name(T *to, Value value) { *to = value; }
__LOAD(__ldg) __LOAD(__ldca) __LOAD(__ldcg) __LOAD(__ldcs) __LOAD(__ldcv) __LOAD(__ldlu)
__STORE(__stwb) __STORE(__stcg) __STORE(__stcs) __STORE(__stwt)
