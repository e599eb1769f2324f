// Records every answer that a work-item can get about its launch, through helpers and macros.
#define COLUMN (get_global_id(0) - get_global_offset(0))

size_t cell(void);

size_t along(uint d) { return get_global_id(d) - get_global_offset(d); }

size_t cell(void) { return COLUMN + get_global_size(0) * (along(1) + get_global_size(1) * along(2)); }

int doubled(int x) { return 2 * x; }

__kernel void other(__global int *out) {
  __local int unused[4];
  out[get_global_id(0)] = unused[0];
}

__kernel void ids(__global int *ids, int dimensions) {
  int other = doubled(get_work_dim()); // get_global_id(0) in a comment is left alone: {
  ids += 22 * cell();
  *ids++ = other;
  for (uint d = 0; d < dimensions; d++) {
    *ids++ = get_global_id(d);
    *ids++ = get_local_id(d);
    *ids++ = get_group_id(d);
    *ids++ = get_global_size(d);
    *ids++ = get_local_size(d);
    *ids++ = get_num_groups(d);
    *ids++ = get_global_offset(d);
  }
}
