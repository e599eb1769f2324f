// A texture is a buffer, read at the nearest texel. A kernel does not know a texture's size, so those of two and three
// dimensions are laid out with a fixed width and height, in tiles of 4 by 4.

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

template <class T, int = 1, int = cudaReadModeElementType> using texture = T[];
typedef struct __texels { float first; } *cudaTextureObject_t, *hipTextureObject_t, *cudaSurfaceObject_t;

__API long __texel(int x, int y, int z = 0) {
  const long tilesAcross = 1025, tilesDown = 129;
  x = max(x, 0), y = max(y, 0), z = max(z, 0);
  return ((z * tilesDown + (y >> 2)) * tilesAcross + (x >> 2)) * 16 + (y & 3) * 4 + (x & 3);
}

#define __TEXTURE_READS(Texture)                                                                                      \
  __API_OF(class T) T tex1Dfetch(Texture *texels, int x) { return ((const T *)texels)[max(x, 0)]; }                   \
  __API_OF(class T) T tex1D(Texture *texels, float x) { return tex1Dfetch<T>(texels, x); }                            \
  __API_OF(class T) T tex2D(Texture *texels, float x, float y) { return ((const T *)texels)[__texel(x, y)]; }         \
  __API_OF(class T) T tex3D(Texture *texels, float x, float y, float z) { return ((const T *)texels)[__texel(x, y, z)]; } \
  __API_OF(class T) T tex2DLayered(Texture *texels, float x, float y, int layer) { return tex3D<T>(texels, x, y, layer); }

__TEXTURE_READS(const T)
__TEXTURE_READS(__texels)

// Surfaces count x in bytes.
__API_OF(class T) T surf2Dread(__texels *texels, int x, int y, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  return ((const T *)texels)[__texel(x / sizeof(T), y)];
}
__API_OF(class T) void surf2Dwrite(T value, __texels *texels, int x, int y, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  ((T *)texels)[__texel(x / sizeof(T), y)] = value;
}

// Put in place of `texture` in a declaration at file scope.
#define __bound extern __device__ texture
