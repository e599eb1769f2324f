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
#define CUDART_PI ((double)M_PI)
#define CUDART_PI_F ((float)M_PI)
#define CUDART_INF ((double)HUGE_VAL)
#define CUDART_INF_F ((float)HUGE_VAL)
#define CUDART_NAN ((double)NAN)
#define CUDART_NAN_F ((float)NAN)
#define CUDART_ZERO ((double)0.0)
#define CUDART_ZERO_F ((float)0.0)
#define CUDART_NEG_ZERO ((double)-0.0)
#define CUDART_NEG_ZERO_F ((float)-0.0)
#define CUDART_ONE ((double)1.0)
#define CUDART_ONE_F ((float)1.0)
#define CUDART_THIRD ((double)(1.0 / 3))
#define CUDART_THIRD_F ((float)(1.0 / 3))
#define CUDART_SQRT_TWO ((double)M_SQRT2)
#define CUDART_SQRT_TWO_F ((float)M_SQRT2)
#define CUDART_SQRT_HALF ((double)M_SQRT1_2)
#define CUDART_SQRT_HALF_F ((float)M_SQRT1_2)
#define CUDART_PIO2 ((double)M_PI_2)
#define CUDART_PIO2_F ((float)M_PI_2)
#define CUDART_PIO4 ((double)M_PI_4)
#define CUDART_PIO4_F ((float)M_PI_4)
#define CUDART_3PIO4 ((double)(3 * M_PI_4))
#define CUDART_3PIO4_F ((float)(3 * M_PI_4))
#define CUDART_2_OVER_PI ((double)M_2_PI)
#define CUDART_2_OVER_PI_F ((float)M_2_PI)
#define CUDART_L2E ((double)M_LOG2E)
#define CUDART_L2E_F ((float)M_LOG2E)
#define CUDART_L2T ((double)3.321928094887362)
#define CUDART_L2T_F ((float)3.321928094887362)
#define CUDART_LG2 ((double)0.3010299956639812)
#define CUDART_LG2_F ((float)0.3010299956639812)
#define CUDART_LGE ((double)M_LOG10E)
#define CUDART_LGE_F ((float)M_LOG10E)
#define CUDART_LN2 ((double)M_LN2)
#define CUDART_LN2_F ((float)M_LN2)
#define CUDART_LNT ((double)M_LN10)
#define CUDART_LNT_F ((float)M_LN10)
#define CUDART_LNPI ((double)1.1447298858494002)
#define CUDART_LNPI_F ((float)1.1447298858494002)
#define CUDART_SQRT_2PI 2.5066282746310007
#define CUDART_SQRT_2OPI 0.7978845608028654
#define CUDART_SQRT_2_OVER_PI_F ((float)CUDART_SQRT_2OPI)
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_NORM_HUGE_F FLT_MAX
#define CUDART_MIN_DENORM_F __FLT_DENORM_MIN__
#define CUDART_MIN_DENORM __DBL_DENORM_MIN__
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x1)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x1)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
