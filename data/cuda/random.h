// cuRAND's device functions, all on Marsaglia's xorwow ("Xorshift RNGs", J. Stat. Software 8(14), 2003).
// They cost about what cuRAND's do, but give other numbers.
// Names: (cu|hip)rand\w*
#pragma once
#include "math.h"
#include "fast-math.h"

typedef struct alignas(8) curandStateXORWOW {
  unsigned counter, words[5], unused[6];
} curandState, curandState_t, curandStateXORWOW_t, curandStatePhilox4_32_10_t, curandStateMRG32k3a, hiprandState;

__API void curand_init(unsigned long seed, unsigned long sequence, unsigned long offset, curandState *state) {
  unsigned mixed = ((unsigned)seed * 2654435761u + (unsigned)sequence) * 2654435761u;
  *state = {(unsigned)offset, {123456789 ^ mixed, 362436069, 521288629 + mixed, 88675123, 5783321 ^ mixed}};
}

__API unsigned curand(curandState *state) {
  unsigned *words = state->words, shifted = words[0] ^ words[0] >> 2;
  words[0] = words[1], words[1] = words[2], words[2] = words[3], words[3] = words[4];
  words[4] ^= words[4] << 4 ^ shifted ^ shifted << 1;
  return (state->counter += 362437) + words[4];
}

__API float curand_uniform(curandState *state) { return (curand(state) + 1.0f) * 0x1p-32f; }
__API double curand_uniform_double(curandState *state) { return (curand(state) + 1.0) * 0x1p-32; }
__API float curand_normal(curandState *state) {
  return sqrtf(-2 * logf(curand_uniform(state))) * cospif(2 * curand_uniform(state));
}
__API double curand_normal_double(curandState *state) {
  return sqrt(-2 * log(curand_uniform_double(state))) * cospi(2 * curand_uniform_double(state));
}
