__kernel void skips_barrier(__global int *data, int count) {
  __local int stage[32];
  if (get_global_id(0) >= count) return;
  stage[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = stage[0];
}

__kernel void waits_for_all(volatile __global int *arrived, __global int *out) {
  if (get_local_id(0) == 0) {
    atomic_inc(arrived);
    while (*arrived < get_num_groups(0)) {}
  }
  out[get_global_id(0)] = 1;
}

__kernel void copies_together(__global const int *in, __global int *out) {
  __local int stage[32];
  event_t copied = async_work_group_copy(stage, in + 32 * get_group_id(0), 32, 0);
  wait_group_events(1, &copied);
  out[get_global_id(0)] = stage[31 - get_local_id(0)];
}
