// Vector types, aligned as the CUDA C++ Programming Guide tabulates them, and complex numbers.

#define __VECTORS(name, T)                                                 \
  struct name##1 { T x; };                                                 \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                       \
  struct name##3 { T x, y, z; };                                           \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  __API constexpr name##1 make_##name##1(T x) { return {x}; }              \
  __API constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }      \
  __API constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __API constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__VECTORS(char, signed char)
__VECTORS(uchar, unsigned char)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(long, long)
__VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float)
__VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#define __COMPLEX(api, Name, T, f)                                                                                  \
  typedef T##2 api##Name##Complex;                                                                                  \
  __API T##2 make_##api##Name##Complex(T x, T y) { return {x, y}; }                                                 \
  __API T api##Creal##f(T##2 a) { return a.x; }                                                                     \
  __API T api##Cimag##f(T##2 a) { return a.y; }                                                                     \
  __API T api##Cabs##f(T##2 a) { return __builtin_sqrt##f(a.x * a.x + a.y * a.y); }                                 \
  __API T##2 api##Conj##f(T##2 a) { return {a.x, -a.y}; }                                                           \
  __API T##2 api##Cadd##f(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; }                                        \
  __API T##2 api##Csub##f(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; }                                        \
  __API T##2 api##Cmul##f(T##2 a, T##2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }                \
  __API T##2 api##Cdiv##f(T##2 a, T##2 b) {                                                                         \
    T norm = b.x * b.x + b.y * b.y;                                                                                 \
    return {(a.x * b.x + a.y * b.y) / norm, (a.y * b.x - a.x * b.y) / norm};                                        \
  }

__COMPLEX(cu, Float, float, f)
__COMPLEX(cu, Double, double, )
__COMPLEX(hip, Float, float, f)
__COMPLEX(hip, Double, double, )
typedef float2 cuComplex, hipComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
__API float2 make_cuComplex(float x, float y) { return {x, y}; }
