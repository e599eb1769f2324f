// Bit manipulation and integer arithmetic. The definitions are those of the CUDA Math API Reference Manual.
// Names: __\w+_as_\w+ __double2(hi|lo)int __hiloint2double __u?(mul(24|hi|64hi)|r?hadd|sad) __(popc|clz|ffs|brev)(ll)?
// Names: __fns __funnelshift_[lr]c? __byte_perm __dp(4a|2a_lo|2a_hi) __nv_bswap\d+
#pragma once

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
__API unsigned __sad(int x, int y, unsigned sum) { return x > y ? sum + x - y : sum + y - x; }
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

#define __SWAP_BYTES(bits) __API auto __nv_bswap##bits(__UINT##bits##_TYPE__ x) { return __builtin_bswap##bits(x); }
__SWAP_BYTES(16) __SWAP_BYTES(32) __SWAP_BYTES(64)

// The place of the set bit that has `rank` set bits below it, by bisection.
__API_OF(class Mask) int __nth_set_bit(Mask mask, unsigned rank) {
  int place = 0;
#pragma unroll
  for (int step = 4 * sizeof(Mask); step > 0; step /= 2)
    if (__builtin_popcountg(mask & ((Mask)1 << (place + step)) - 1) <= rank) place += step;
  return place;
}
__API unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  unsigned ahead = offset > 0 ? mask >> base : __brev(mask) >> (31 - base), count = offset > 0 ? offset : -offset;
  unsigned distance = __nth_set_bit(ahead, count - 1);
  return __popc(ahead) < count ? ~0u : offset > 0 ? base + distance : base - distance;
}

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
