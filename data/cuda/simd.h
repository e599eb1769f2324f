// The __v* functions, on the two or four fields of a word. Recent GPUs have few of these as instructions, and compute
// the others on the whole word, as here, with the top bit of each field set apart so that no carry leaves it.
// Names: __v(abs|add|avg|cmp|hadd|max|min|neg|sad|set|sub|i)\w+
#pragma once

template <int Count> struct __fields {
  static constexpr unsigned bits = 32 / Count, full = (1u << bits) - 1, lows = ~0u / full, tops = lows << (bits - 1);
  __device__ static unsigned flags(unsigned x) { return x >> (bits - 1) & lows; }
  // All the bits of each field whose top bit is set.
  __device__ static unsigned spread(unsigned x) { return flags(x) * full; }
  __device__ static unsigned choose(unsigned top, unsigned a, unsigned b) { return b ^ ((a ^ b) & spread(top)); }
  __device__ static unsigned add(unsigned a, unsigned b) { return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops); }
  __device__ static unsigned sub(unsigned a, unsigned b) { return ((a | tops) - (b & ~tops)) ^ ((a ^ ~b) & tops); }
  __device__ static unsigned meanDown(unsigned a, unsigned b) { return (a & b) + (((a ^ b) & ~lows) >> 1); }
  __device__ static unsigned meanUp(unsigned a, unsigned b) { return (a | b) - (((a ^ b) & ~lows) >> 1); }
  // Each test leaves its result in the top bits.
  __device__ static unsigned ne(unsigned a, unsigned b) { return (((a ^ b) & ~tops) + ~tops) | (a ^ b); }
  __device__ static unsigned gtu(unsigned a, unsigned b) { return meanDown(a, ~b); }
  __device__ static unsigned gts(unsigned a, unsigned b) { return gtu(a ^ tops, b ^ tops); }
  // An overflow goes towards the sign of the first operand.
  __device__ static unsigned clamped(unsigned overflows, unsigned a, unsigned result) {
    return choose(overflows, ~tops + flags(a), result);
  }
  __device__ static unsigned total(unsigned x) {
    if constexpr (Count == 4) x = (x & 0x00ff00ff) + (x >> 8 & 0x00ff00ff);
    return (x & 0xffff) + (x >> 16);
  }
};

#define __SIMD(name, n, result) \
  __API unsigned __v##name##n(unsigned a, unsigned b) { typedef __fields<n> F; return result; }
#define __SIMD_TEST(name, n, holds) __SIMD(cmp##name, n, F::spread(holds)) __SIMD(set##name, n, F::flags(holds))
#define __SIMD_ORDER(sign, n)                                                                     \
  __SIMD_TEST(gt##sign, n, F::gt##sign(a, b)) __SIMD_TEST(le##sign, n, ~F::gt##sign(a, b))        \
  __SIMD_TEST(lt##sign, n, F::gt##sign(b, a)) __SIMD_TEST(ge##sign, n, ~F::gt##sign(b, a))        \
  __SIMD(max##sign, n, F::choose(F::gt##sign(a, b), a, b))                                        \
  __SIMD(min##sign, n, F::choose(F::gt##sign(a, b), b, a))                                        \
  __SIMD(absdiff##sign, n, F::sub(__vmax##sign##n(a, b), __vmin##sign##n(a, b)))                  \
  __SIMD(sad##sign, n, F::total(__vabsdiff##sign##n(a, b)))
#define __SIMD_FUNCTIONS(n)                                                                       \
  __SIMD_TEST(ne, n, F::ne(a, b)) __SIMD_TEST(eq, n, ~F::ne(a, b)) __SIMD_ORDER(u, n) __SIMD_ORDER(s, n) \
  __SIMD(add, n, F::add(a, b)) __SIMD(sub, n, F::sub(a, b))                                       \
  __SIMD(addus, n, F::add(a, b) | F::spread(F::meanDown(a, b)))                                   \
  __SIMD(subus, n, F::sub(a, b) & F::spread(F::gtu(a, b)))                                        \
  __SIMD(addss, n, F::clamped(~(a ^ b) & (a ^ F::add(a, b)), a, F::add(a, b)))                    \
  __SIMD(subss, n, F::clamped((a ^ b) & (a ^ F::sub(a, b)), a, F::sub(a, b)))                     \
  __SIMD(haddu, n, F::meanDown(a, b)) __SIMD(avgu, n, F::meanUp(a, b))                            \
  __API unsigned __vavgs##n(unsigned a, unsigned b) {                                             \
    typedef __fields<n> F;                                                                        \
    unsigned down = F::meanDown(a ^ F::tops, b ^ F::tops) ^ F::tops;                              \
    return down + ((a ^ b) & F::flags(~down));                                                    \
  }                                                                                               \
  __API unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }                                \
  __API unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); }                            \
  __API unsigned __vabs##n(unsigned a) { return (a ^ __fields<n>::spread(a)) + __fields<n>::flags(a); } \
  __API unsigned __vabsss##n(unsigned a) { return __vabs##n(a) - __fields<n>::flags(__vabs##n(a)); }

__SIMD_FUNCTIONS(2)
__SIMD_FUNCTIONS(4)

// The functions for dynamic programming. `pick` is the minimum or the maximum of two.
#define __DPX(which, type, T, pick, add)                                                \
  __API T __vi##which##3_##type(T a, T b, T c) { return pick(pick(a, b), c); }          \
  __API T __viadd##which##_##type(T a, T b, T c) { return pick(add(a, b), c); }
#define __DPX_RELU(which, type, T, pick, larger)                                                             \
  __API T __vi##which##_##type##_relu(T a, T b) { return larger(pick(a, b), 0); }                            \
  __API T __vi##which##3_##type##_relu(T a, T b, T c) { return larger(__vi##which##3_##type(a, b, c), 0); }  \
  __API T __viadd##which##_##type##_relu(T a, T b, T c) { return larger(__viadd##which##_##type(a, b, c), 0); }
#define __DPX_SIGN(which, sign, T, order)                                                              \
  __DPX(which, sign##32, T, __builtin_elementwise_##which, (T)__wrapped_sum)                           \
  __DPX(which, sign##16x2, unsigned, __v##which##sign##2, __vadd2)                                     \
  __API T __vib##which##_##sign##32(T a, T b, bool *isFirst) {                                         \
    T result = __builtin_elementwise_##which(a, b);                                                    \
    return *isFirst = result == a, result;                                                             \
  }                                                                                                    \
  __API unsigned __vib##which##_##sign##16x2(unsigned a, unsigned b, bool *isHighFirst, bool *isLowFirst) { \
    unsigned flags = __vset##order##sign##2(a, b);                                                     \
    return *isHighFirst = flags >> 16, *isLowFirst = flags & 1, __v##which##sign##2(a, b);             \
  }
#define __DPX_FUNCTIONS(which, order)                                                  \
  __DPX_SIGN(which, s, int, order) __DPX_SIGN(which, u, unsigned, order)               \
  __DPX_RELU(which, s32, int, __builtin_elementwise_##which, __builtin_elementwise_max) \
  __DPX_RELU(which, s16x2, unsigned, __v##which##s2, __vmaxs2)

__API unsigned __wrapped_sum(unsigned a, unsigned b) { return a + b; }
__DPX_FUNCTIONS(max, ge)
__DPX_FUNCTIONS(min, le)
