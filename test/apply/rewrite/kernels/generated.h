#define SHARED __local
#define ID(what) get_##what##_id(0)
#define DEFINE_MIRROR(type)                                                    \
  __kernel void mirror_##type(__global const type *in, __global type *out) {   \
    SHARED type stage[WIDTH];                                                  \
    stage[ID(local)] = in[ID(global)];                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                              \
    out[ID(global)] = stage[WIDTH - 1 - ID(local)] + ID(group);                \
  }
