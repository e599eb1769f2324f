// Operators of a column store.

__kernel void filter_revenue(__global const int *date, __global const uchar *quantity, __global const float *price,
                             __global const float *discount, __global float *partial, int rows, int from, int to) {
  float sum = 0;
  for (int row = get_global_id(0); row < rows; row += get_global_size(0))
    if (date[row] >= from && date[row] < to && quantity[row] < 24) sum += price[row] * discount[row];
  partial[get_global_id(0)] = sum;
}

// Linear probing. A key of 0 marks an empty slot.
__kernel void hash_probe(__global const uint *keys, __global const uint *slotKeys, __global const int *slotRows,
                         __global int *matches, int rows, uint mask) {
  int row = get_global_id(0);
  if (row >= rows) return;
  uint key = keys[row], slot = key * 2654435761u & mask;
  int match = -1;
  for (int probe = 0; probe < 64 && slotKeys[slot] != 0; probe++) {
    if (slotKeys[slot] == key) {
      match = slotRows[slot];
      break;
    }
    slot = (slot + 1) & mask;
  }
  matches[row] = match;
}

__kernel void lower_bound(__global const int *sorted, __global const int *queries, __global int *positions, int size) {
  int query = queries[get_global_id(0)], low = 0, high = size;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < query) low = middle + 1;
    else high = middle;
  }
  positions[get_global_id(0)] = low;
}

// Decodes a column of bit-packed dictionary codes.
__kernel void unpack_column(__global const uint *packed, __global const long *dictionary, __global long *values, int rows,
                            int bits) {
  int row = get_global_id(0);
  if (row >= rows) return;
  uint first = row * bits, word = first / 32, shift = first % 32;
  uint code = packed[word] >> shift;
  if (shift + bits > 32) code |= packed[word + 1] << (32 - shift);
  values[row] = dictionary[code & ((1u << bits) - 1)];
}
