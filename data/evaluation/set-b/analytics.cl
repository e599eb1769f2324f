// Queries over tables and text.

__kernel void group_sums(__global const int *group, __global const int *amount, __global int *sums, __global int *counts,
                         int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  atomic_add(&sums[group[row]], amount[row]);
  atomic_inc(&counts[group[row]]);
}

// LIKE '%pattern%' on a column of fixed width.
__kernel void contains(__global const uchar *column, __constant uchar *pattern, __global uchar *matches, int width,
                       int length) {
  __global const uchar *text = column + get_global_id(0) * width;
  uchar found = 0;
  for (int start = 0; start + length <= width && !found; start++) {
    int i = 0;
    while (i < length && text[start + i] == pattern[i]) i++;
    found = i == length;
  }
  matches[get_global_id(0)] = found;
}

__kernel void bloom_filter(__global const ulong *keys, __global const uint *bits, __global uchar *maybe, uint mask) {
  ulong hash = keys[get_global_id(0)] * 0x9e3779b97f4a7c15ul;
  uint at = hash >> 32, step = (uint)(hash >> 8) | 1;
  uchar present = 1;
  for (int i = 0; i < 5 && present; i++, at += step) present = bits[(at & mask) / 32] >> at % 32 & 1;
  maybe[get_global_id(0)] = present;
}

// One compare-and-swap stage of a bitonic sort of keys with their row numbers.
__kernel void bitonic_stage(__global uint2 *pairs, uint size, uint stride) {
  uint i = get_global_id(0), at = 2 * i - (i & (stride - 1));
  uint2 a = pairs[at], b = pairs[at + stride];
  if ((a.x > b.x) == ((at & size) == 0)) {
    pairs[at] = b;
    pairs[at + stride] = a;
  }
}
