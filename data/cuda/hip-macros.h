// What HIP's compiler defines on every platform. Read for a .hip file, and for any that includes hip_runtime.h.
#undef __NVCC__
#define __HIPCC__ 1
#define __HIP__ 1
#define __HIP_DEVICE_COMPILE__ 1
