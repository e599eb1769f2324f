// The kernels with which cotune times a device. The macros that they use are defined ahead of this text.

#define FOUR_TIMES(statements) statements statements statements statements

__kernel void nothing(void) {}

// Links the buffer's lines into one cycle. Inside a window, a full-period congruential generator gives an order that
// no prefetcher follows. Windows follow each other, so that few loads miss the translation buffers.
__kernel void link_lines(__global uint *words, uint lines, uint window_lines, uint words_per_line)
{
    uint line = get_global_id(0), window = line - line % window_lines, next = line - window;
    do next = (next * 1664525u + 1013904223u) % window_lines;
    while (window + next >= lines);
    if (next == 0) window = window + window_lines < lines ? window + window_lines : 0;
    words[line * words_per_line] = (window + next) * words_per_line;
}

// Each load needs the one before it. The cursor is kept, so the next launch goes on where this one ended.
__kernel void chase(__global const uint *words, __global uint *cursor, uint steps)
{
    uint at = *cursor;
    for (uint step = 0; step < steps; step += 16) { FOUR_TIMES(FOUR_TIMES(at = words[at];)) }
    *cursor = at;
}

__kernel void chase_local(__global uint *cursor, uint steps)
{
    __local uint words[64];
    for (uint at = 0; at < 64; at++) words[at] = (at + *cursor + 1) % 64;
    uint at = 0;
    for (uint step = 0; step < steps; step++) at = words[at];
    *cursor = at;
}

// Each step is two dependent instructions that take a CPU one cycle each.
__kernel void count_cycles(__global ulong *state, uint steps)
{
    ulong x = state[0], addend = state[1];
    for (uint step = 0; step < steps; step++) x = (x << 7 | x >> 57) + addend;
    state[0] = x;
}

// Counts the groups that are in progress at once. Each stays long enough for all that fit to arrive.
__kernel void count_residents(volatile __global uint *counts, __local uint *reserved)
{
    if (get_local_id(0) == 0) {
        reserved[0] = atomic_inc(counts) + 1;
        for (uint wait = 0; wait < 2000; wait++) reserved[0] += counts[64];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == get_local_size(0) - 1) {
        atomic_max(counts + 1, reserved[0]);
        atomic_dec(counts);
    }
}

__kernel void fill(__global VECTOR *data)
{
    data[get_global_id(0)] = (VECTOR)(get_global_id(0) % 8);
}

#ifndef SOURCE
#define SOURCE const
#endif

// Groups start `spacing` vectors apart and read on from there, four loads at a time, wrapping round at mask + 1.
__kernel void stream(__global SOURCE VECTOR *data, __global VECTOR *sink, uint mask, uint spacing, uint steps)
{
    uint width = get_local_size(0), at = get_group_id(0) * spacing + get_local_id(0);
    VECTOR a = 0, b = 0, c = 0, d = 0;
    for (uint step = 0; step < steps; step++, at += 4 * width) {
        __global SOURCE VECTOR *next = data + (at & mask);
        a ^= next[0], b ^= next[width], c ^= next[2 * width], d ^= next[3 * width];
    }
    if (all((a ^ b ^ c ^ d) == (VECTOR)(0x5eed))) *sink = a;
}

#ifdef STEP
__kernel void one_chain(__global TYPE *state, uint steps)
{
    TYPE x = state[0], p = state[1], q = state[2];
    for (uint step = 0; step < steps; step++) { FOUR_TIMES(FOUR_TIMES(x = STEP(x);)) }
    state[3] = x;
}

// Enough independent chains to hide an instruction's latency.
__kernel void twelve_chains(__global TYPE *state, uint steps)
{
    TYPE p = state[1], q = state[2], a = state[get_global_id(0) % 2], b = a + 1, c = a + 2, d = a + 3, e = a + 4,
         f = a + 5, g = a + 6, h = a + 7, i = a + 8, j = a + 9, k = a + 10, l = a + 11;
    for (uint step = 0; step < steps; step++) {
        FOUR_TIMES(a = STEP(a); b = STEP(b); c = STEP(c); d = STEP(d); e = STEP(e); f = STEP(f);
                   g = STEP(g); h = STEP(h); i = STEP(i); j = STEP(j); k = STEP(k); l = STEP(l);)
    }
    state[3] = a + b + c + d + e + f + g + h + i + j + k + l;
}
#endif
