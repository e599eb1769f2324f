// Ciphers, checksums and modular arithmetic.

#define QUARTER(a, b, c, d)                      \
  x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16u); \
  x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12u); \
  x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8u);  \
  x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7u)

// One block of 64 bytes for each work-item.
__kernel void chacha20(__constant uint *state, __global uint *text) {
  uint block = get_global_id(0), x[16];
#pragma unroll
  for (int i = 0; i < 16; i++) x[i] = state[i];
  x[12] += block;
  for (int round = 0; round < 10; round++) {
    QUARTER(0, 4, 8, 12); QUARTER(1, 5, 9, 13); QUARTER(2, 6, 10, 14); QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15); QUARTER(1, 6, 11, 12); QUARTER(2, 7, 8, 13); QUARTER(3, 4, 9, 14);
  }
  x[12] += block;
#pragma unroll
  for (int i = 0; i < 16; i++) text[16 * block + i] ^= x[i] + state[i];
}

__kernel void crc32_sectors(__global const uchar *data, __global const uint *table, __global uint *sums, int sectorBytes) {
  __local uint lookup[256];
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) lookup[i] = table[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  __global const uchar *sector = data + get_global_id(0) * sectorBytes;
  uint crc = ~0u;
  for (int i = 0; i < sectorBytes; i++) crc = lookup[(crc ^ sector[i]) & 255] ^ (crc >> 8);
  sums[get_global_id(0)] = ~crc;
}

// Fermat's test to base 2 on consecutive odd numbers.
__kernel void probable_primes(__global uchar *passed, uint first) {
  uint n = first + 2 * get_global_id(0);
  ulong power = 1, base = 2;
  for (uint exponent = n - 1; exponent > 0; exponent >>= 1) {
    if (exponent & 1) power = power * base % n;
    base = base * base % n;
  }
  passed[get_global_id(0)] = power == 1;
}

// One layer of number-theoretic transforms of 256 coefficients, modulo 3329.
__kernel void ntt_layer(__global short *polynomials, __constant short *roots, int span) {
  int pair = get_global_id(0) % 128, block = pair / span;
  __global short *p = polynomials + get_global_id(0) / 128 * 256 + 2 * block * span + pair % span;
  int a = p[0], b = p[span] * roots[128 / span + block] % 3329;
  p[0] = (a + b) % 3329;
  p[span] = (a - b + 3329) % 3329;
}
