// launch: { global: [16, 16], local: [16, 16] }
//
// Local memory has 16 banks of 4 bytes. The write of a row takes one turn. The read of a column wants 16 words of one
// bank, and takes 16.
//
// bankConflicts = 8.5    (1 + 16) / 2
__kernel void bank_conflicts(__global float *data) {
  __local float tile[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = data[y * 16 + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[y * 16 + x] = tile[x][y];
}
