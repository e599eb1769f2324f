// Hashes, ciphers and codes for storage.

// SHA-256's compression of two child hashes into their parent's.
__kernel void merkle_level(__global const uint *children, __constant uint *initial, __constant uint *constants,
                           __global uint *parents) {
  uint node = get_global_id(0), w[16];
  for (int i = 0; i < 16; i++) w[i] = children[16 * node + i];
  uint8 start = vload8(0, initial), s = start;
#pragma unroll
  for (int i = 0; i < 64; i++) {
    if (i >= 16) {
      uint p = w[(i + 1) % 16], q = w[(i + 14) % 16];
      w[i % 16] += (rotate(p, 25u) ^ rotate(p, 14u) ^ p >> 3) + w[(i + 9) % 16] + (rotate(q, 15u) ^ rotate(q, 13u) ^ q >> 10);
    }
    uint first = s.s7 + (rotate(s.s4, 26u) ^ rotate(s.s4, 21u) ^ rotate(s.s4, 7u)) + bitselect(s.s6, s.s5, s.s4) +
                 constants[i] + w[i % 16];
    uint second = (rotate(s.s0, 30u) ^ rotate(s.s0, 19u) ^ rotate(s.s0, 10u)) + bitselect(s.s0, s.s1, s.s0 ^ s.s2);
    s = (uint8)(first + second, s.s012, s.s3 + first, s.s456);
  }
  vstore8(start + s, node, parents);
}

__kernel void xtea(__global uint2 *blocks, __constant uint *key) {
  uint2 v = blocks[get_global_id(0)];
  for (uint round = 0, sum = 0; round < 32; round++) {
    v.x += ((v.y << 4 ^ v.y >> 5) + v.y) ^ (sum + key[sum & 3]);
    sum += 0x9e3779b9;
    v.y += ((v.x << 4 ^ v.x >> 5) + v.x) ^ (sum + key[sum >> 11 & 3]);
  }
  blocks[get_global_id(0)] = v;
}

// Reed-Solomon parity, with a table of all products of two bytes.
__kernel void parity_shards(__global const uchar *shards, __global const uchar *products, __constant uchar *generator,
                            __global uchar *parity, int shardBytes, int count) {
  int i = get_global_id(0), row = get_global_id(1);
  uchar sum = 0;
  for (int s = 0; s < count; s++) sum ^= products[256 * generator[row * count + s] + shards[s * shardBytes + i]];
  parity[row * shardBytes + i] = sum;
}

__kernel void base64(__global const uchar *bytes, __global uchar4 *text, int triples) {
  int i = get_global_id(0);
  if (i >= triples) return;
  int word = bytes[3 * i] << 16 | bytes[3 * i + 1] << 8 | bytes[3 * i + 2];
  int4 d = (int4)(word >> 18, word >> 12, word >> 6, word) & 63;
  text[i] = convert_uchar4(d < 26 ? d + 'A' : d < 52 ? d - 26 + 'a' : d < 62 ? d - 52 + '0' : 4 * (d - 62) + '+');
}
