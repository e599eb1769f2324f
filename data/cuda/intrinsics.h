// Fast maths, conversions and bit manipulation. Arithmetic with a stated rounding mode rounds to nearest.

#define __FAST(name)                      \
  __PURE float __cl_native_##name(float); \
  __API float __##name##f(float x) { return __cl_native_##name(x); }

__FAST(sin) __FAST(cos) __FAST(tan) __FAST(exp) __FAST(exp10) __FAST(log) __FAST(log2) __FAST(log10)
__PURE float __cl_native_pow(float, float);
__PURE float __cl_native_divide(float, float);
__API float __powf(float x, float y) { return __cl_native_pow(x, y); }
__API float __fdividef(float x, float y) { return __cl_native_divide(x, y); }
__API float fdividef(float x, float y) { return x / y; }
__API void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__API float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
__API float saturate(float x) { return __saturatef(x); }
__API float __frsqrt_rn(float x) { return rsqrtf(x); }

#define __ARITHMETIC(T, letter, mode)                                \
  __API T __##letter##add_##mode(T x, T y) { return x + y; }         \
  __API T __##letter##sub_##mode(T x, T y) { return x - y; }         \
  __API T __##letter##mul_##mode(T x, T y) { return x * y; }         \
  __API T __##letter##div_##mode(T x, T y) { return x / y; }         \
  __API T __##letter##rcp_##mode(T x) { return 1 / x; }              \
  __API T __##letter##sqrt_##mode(T x) { return sqrt(x); }
#define __CONVERSIONS(name, T, mode, rounded)                        \
  __API T __float2##name##_##mode(float x) { return rounded(x); }    \
  __API T __double2##name##_##mode(double x) { return rounded(x); }  \
  __API float __##name##2float_##mode(T x) { return x; }             \
  __API double __##name##2double_##mode(T x) { return x; }
#define __FOR_ROUNDING(mode, rounded)                                                  \
  __ARITHMETIC(float, f, mode) __ARITHMETIC(double, d, mode)                           \
  __CONVERSIONS(int, int, mode, rounded) __CONVERSIONS(uint, unsigned, mode, rounded)  \
  __CONVERSIONS(ll, long long, mode, rounded) __CONVERSIONS(ull, unsigned long long, mode, rounded) \
  __API float __double2float_##mode(double x) { return x; }                            \
  __API float __fmaf_##mode(float x, float y, float z) { return fmaf(x, y, z); }       \
  __API double __fma_##mode(double x, double y, double z) { return fma(x, y, z); }

__FOR_ROUNDING(rn, rint)
__FOR_ROUNDING(rz, )
__FOR_ROUNDING(ru, ceil)
__FOR_ROUNDING(rd, floor)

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
__API int __mul24(int x, int y) { return x * y; }
__API unsigned __umul24(unsigned x, unsigned y) { return x * y; }
__API int __mulhi(int x, int y) { return __cl_mul_hi(x, y); }
__API unsigned __umulhi(unsigned x, unsigned y) { return __cl_mul_hi(x, y); }
__API long long __mul64hi(long long x, long long y) { return __cl_mul_hi(x, y); }
__API unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __cl_mul_hi(x, y); }
__API unsigned __sad(int x, int y, unsigned sum) { return sum + (x > y ? x - y : y - x); }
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

__API unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long bytes = (unsigned long)high << 32 | low;
  auto chosen = [=](int at) { return (bytes >> 8 * (selector >> 4 * at & 7) & 255) << 8 * at; };
  return chosen(0) | chosen(1) | chosen(2) | chosen(3);
}

__API int __dp4a(int x, int y, int sum) {
  auto product = [=](int at) { return (signed char)(x >> 8 * at) * (signed char)(y >> 8 * at); };
  return sum + product(0) + product(1) + product(2) + product(3);
}

#define __LOAD(name) __API_OF(class T) T name(const T *from) { return *from; }
#define __STORE(name) __API_OF(class T, class Value) void name(T *to, Value value) { *to = value; }
__LOAD(__ldg) __LOAD(__ldca) __LOAD(__ldcg) __LOAD(__ldcs) __LOAD(__ldcv) __LOAD(__ldlu)
__STORE(__stwb) __STORE(__stcg) __STORE(__stcs) __STORE(__stwt)
