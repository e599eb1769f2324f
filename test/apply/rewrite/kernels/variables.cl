// Every kind of variable that only a kernel may declare, with returns before and after the barriers.
#define AT(i) tile[(i) % width]

typedef struct { int low, high; } Span;

__kernel void variables(__global const int *in, __global int *out, __local int *scratch, int activeGroups) {
  const int width = 2 * 12;
  __constant int weights[3] = {3, 5, 7};
  __local int tile[width], total, *cursor; // a pointer into local memory is private
  volatile __local Span span; int lane = get_local_id(0);
  if (get_group_id(0) >= activeGroups) return;

  cursor = &scratch[lane];
  *cursor = AT(lane) = in[get_global_id(0)];
  if (lane == 0) total = span.low = sizeof(tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&total, AT(lane + 1) * weights[lane % 3]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane % 5 == 0) return;
  out[get_global_id(0)] = total + span.low + scratch[width - 1 - lane];
}
