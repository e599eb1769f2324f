#include "scale.h"
__kernel void scale(__global const float *a, __global float *b) {
  size_t i = get_global_id(0);
  b[i] = 2 * a[STRIDE * i];
}
