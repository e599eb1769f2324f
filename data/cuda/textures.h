// A texture is a buffer, read at the nearest texel.
// Names: (tex[123]D\w*|surf2D\w+|texture|__bound) (cuda|hip)(Texture|Surface|ReadMode|BoundaryMode)\w*
#pragma once
#include "math.h"

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

template <class T, int = 1, int = cudaReadModeElementType> using texture = T[];
typedef struct __texels { float first; } *cudaTextureObject_t, *hipTextureObject_t, *cudaSurfaceObject_t;

__device__ __attribute__((const)) long __cl_texel(const void *texture, float x);
__device__ __attribute__((const)) long __cl_texel(const void *texture, int x, int y);
__device__ __attribute__((const)) long __cl_texel(const void *texture, float x, float y);
__device__ __attribute__((const)) long __cl_texel(const void *texture, float x, float y, float z);
__device__ __attribute__((const)) long __cl_texel(const void *texture, float x, float y, int layer);

#define __TEXTURE_READS(Texture)                                                                                      \
  __API_OF(class T) T tex1Dfetch(Texture *texels, int x) { return ((const T *)texels)[max(x, 0)]; }                   \
  __API_OF(class T) T tex1D(Texture *texels, float x) { return ((const T *)texels)[__cl_texel(texels, x)]; }                \
  __API_OF(class T) T tex2D(Texture *texels, float x, float y) { return ((const T *)texels)[__cl_texel(texels, x, y)]; } \
  __API_OF(class T) T tex3D(Texture *texels, float x, float y, float z) { return ((const T *)texels)[__cl_texel(texels, x, y, z)]; } \
  __API_OF(class T) T tex2DLayered(Texture *texels, float x, float y, int layer) { return ((const T *)texels)[__cl_texel(texels, x, y, layer)]; }

__TEXTURE_READS(const T)
__TEXTURE_READS(__texels)

// Surfaces count x in bytes.
__API_OF(class T) T surf2Dread(__texels *texels, int x, int y, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  return ((const T *)texels)[__cl_texel(texels, int(x / sizeof(T)), y)];
}
__API_OF(class T) void surf2Dwrite(T value, __texels *texels, int x, int y, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  ((T *)texels)[__cl_texel(texels, int(x / sizeof(T)), y)] = value;
}

// Put in place of `texture` in a declaration at file scope.
#define __bound extern __device__ texture
