// The part of OpenCL C that cotune's probes and microbenchmarks use, in CUDA. src/device/cuda/from-opencl.ts does the rest.

#define __global
#define __private
#define __constant const
#define __local __shared__
#define restrict __restrict__
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define BUILT_IN static __device__ __forceinline__

namespace opencl {

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;

extern __shared__ __align__(16) char dynamic_local_memory[];

template <class T> BUILT_IN size_t along(uint d, T sizes) { return d == 0 ? sizes.x : d == 1 ? sizes.y : sizes.z; }
BUILT_IN size_t get_local_id(uint d) { return along(d, threadIdx); }
BUILT_IN size_t get_group_id(uint d) { return along(d, blockIdx); }
BUILT_IN size_t get_local_size(uint d) { return along(d, blockDim); }
BUILT_IN size_t get_num_groups(uint d) { return along(d, gridDim); }
BUILT_IN size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
BUILT_IN size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
BUILT_IN void barrier(int) { __syncthreads(); }

template <class T, class U> BUILT_IN T atomic_add(volatile T *at, U value) { return atomicAdd((T *)at, (T)value); }
template <class T, class U> BUILT_IN T atomic_max(volatile T *at, U value) { return atomicMax((T *)at, (T)value); }
template <class T> BUILT_IN T atomic_inc(volatile T *at) { return atomic_add(at, 1); }
template <class T> BUILT_IN T atomic_dec(volatile T *at) { return atomic_add(at, -1); }

BUILT_IN float native_sin(float x) { return __sinf(x); }
BUILT_IN float native_cos(float x) { return __cosf(x); }
BUILT_IN float native_exp(float x) { return __expf(x); }
BUILT_IN float native_log(float x) { return __logf(x); }
BUILT_IN uint clz(uint x) { return __clz(x); }
template <class T> BUILT_IN T popcount(T x) { return sizeof x == 8 ? __popcll(x) : __popc(x); }
template <class T> BUILT_IN T clamp(T x, T low, T high) { return min(max(x, low), high); }
BUILT_IN uint rotate(uint x, uint by) { return __funnelshift_l(x, x, by); }
BUILT_IN ulong rotate(ulong x, ulong by) { return x << (by & 63) | x >> (-by & 63); }

template <class T> struct __align__(16) four {
    T x, y, z, w;
    four() = default;
    __device__ four(T all) : x(all), y(all), z(all), w(all) {}
    __device__ four(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}

#define EACH(op) \
    friend __device__ four operator op(four a, four b) { return four(a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w); } \
    __device__ four &operator op##=(const four &b) { return *this = *this op b; }
    EACH(+) EACH(-) EACH(*) EACH(/) EACH(^)
#undef EACH

    // The compiler would load the components of a volatile vector one by one.
    __device__ four &operator^=(const volatile four &b)
    {
        four c;
        asm volatile("ld.volatile.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(c.x), "=r"(c.y), "=r"(c.z), "=r"(c.w)
                     : "l"(__cvta_generic_to_global((const void *)&b)));
        return *this ^= c;
    }

    friend __device__ four<int> operator==(four a, four b)
    {
        return four<int>(-(a.x == b.x), -(a.y == b.y), -(a.z == b.z), -(a.w == b.w));
    }
};

typedef four<int> int4;
typedef four<uint> uint4;
typedef four<float> float4;
typedef four<double> double4;

BUILT_IN int all(int4 a) { return (a.x & a.y & a.z & a.w) < 0; }
template <class T> BUILT_IN T dot(four<T> a, four<T> b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

} // namespace opencl

#undef BUILT_IN
