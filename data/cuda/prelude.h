// The device side of CUDA and HIP, so that kernels compile with no toolkit.
// A function named __cl_NAME has no body: cotune lowers it as OpenCL's builtin NAME.
// This file is always read. Any other part is read only if the device code has a word that one of the patterns on the
// part's `Names:` lines matches, or if another part includes it.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

// Put in place of `inline` on an operator that does not say where it runs.
#define __both inline __host__ __device__

// A template yields to a plain function, so a source may define its own atomicAdd or min.
#define __API template <int = 0> __device__ inline __attribute__((nodebug))
#define __API_OF(...) template <__VA_ARGS__> __device__ inline __attribute__((nodebug))
#define __PURE __device__ __attribute__((const, nothrow))

typedef unsigned long size_t;
typedef long ssize_t, ptrdiff_t, clock_t;
typedef unsigned char uchar, u_char, u_int8_t;
typedef unsigned short ushort, u_short, u_int16_t;
typedef unsigned uint, u_int, u_int32_t;
typedef unsigned long ulong, u_long, u_int64_t;

template <bool, class T = void> struct __only_if {};
template <class T> struct __only_if<true, T> { typedef T type; };
#define __IF_NUMBERS(A, B, Result) typename __only_if<__is_arithmetic(A) && __is_arithmetic(B), Result>::type

#include "vectors.h"
#include "threads.h"

#define __LOAD(name) __API_OF(class T) T name(const T *from) { return *from; }
#define __STORE(name) __API_OF(class T, class Value) void name(T *to, Value value) { *to = value; }
__LOAD(__ldg) __LOAD(__ldca) __LOAD(__ldcg) __LOAD(__ldcs) __LOAD(__ldcv) __LOAD(__ldlu)
__STORE(__stwb) __STORE(__stcg) __STORE(__stcs) __STORE(__stwt)

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void *malloc(size_t);
extern "C" __device__ void free(void *);
__device__ long clock();
__device__ long long clock64();
__API void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__API void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
__device__ inline void *operator new(size_t, void *place) { return place; }
