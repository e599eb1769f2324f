// The device side of CUDA and HIP, so that kernels compile with no toolkit.
// A function named __cl_NAME has no body: cotune lowers it as OpenCL's builtin NAME.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

// Put in place of `inline` on an operator that does not say where it runs.
#define __both inline __host__ __device__

// A template yields to a plain function, so a source may define its own atomicAdd or min.
#define __API template <int = 0> __device__ inline
#define __API_OF(...) template <__VA_ARGS__> __device__ inline
#define __PURE __device__ __attribute__((const, nothrow))

typedef unsigned long size_t;
typedef long ssize_t, ptrdiff_t, clock_t;
typedef unsigned char uchar, u_char, u_int8_t;
typedef unsigned short ushort, u_short, u_int16_t;
typedef unsigned uint, u_int, u_int32_t;
typedef unsigned long ulong, u_long, u_int64_t;

#include "vectors.h"
#include "math.h"
#include "complex.h"
#include "intrinsics.h"
#include "half.h"
#include "threads.h"
#include "warps.h"
#include "groups.h"
#include "textures.h"
#include "random.h"
#include "std.h"

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void *malloc(size_t);
extern "C" __device__ void free(void *);
__device__ long clock();
__device__ long long clock64();
__API void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__API void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
__device__ inline void *operator new(size_t, void *place) { return place; }
