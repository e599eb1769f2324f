// launch: { global: 256, local: 64, args: { n: 64 } }
//
// An access's pattern goes by its stride per iteration inside a loop, and per work-item outside one.
//
// continuousAccesses = 2    row[i * n + k] moves one element an iteration, and out[i] one a work-item
// stridedAccesses = 1       column[k * 256 + i] moves 256
// constantAccesses = 1      every work-item reads scale[0]
// irregularAccesses = 1     a hash picks the element of table
__kernel void patterns(__global const float *row, __global const float *column, __global const float *scale,
                       __global const float *table, __global float *out, int n) {
  uint i = get_global_id(0);
  float sum = table[(i * 2654435761u) >> 20];
  for (int k = 0; k < n; k++) sum += row[i * n + k] * column[k * 256 + i];
  out[i] = sum * scale[0];
}
