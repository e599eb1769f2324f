// The macros that CUDA, HIP and C headers give. Read before a source is preprocessed; prelude.h is read after.
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __HIPCC__
#include "hip-macros.h"
#else
#define __NVCC__ 1
#endif
#define __CUDACC__ 1
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 12
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ 0
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION 12000
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION 12000
#endif

// Portable host code stops with #error on a system that it does not know.
#define __linux__ 1
#define __unix__ 1
#define _POSIX_VERSION 200809L

// These stay in the text, where they tell device code from host code.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__

#define __managed__ __device__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// An assertion is taken to hold, but what it does on the way is done.
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((void)(__VA_ARGS__))
#endif

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(...) __hipLaunch(__VA_ARGS__)

#define RAND_MAX 2147483647
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF INFINITY
#define MAXFLOAT FLT_MAX
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
#define CUDART_INF HUGE_VAL
#define CUDART_INF_F INFINITY
#define CUDART_NAN ((double)NAN)
#define CUDART_NAN_F NAN
