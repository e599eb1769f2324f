// Fills a microbenchmark's buffer on the device. Each element is written as an integer of its width.

uint mixed(uint x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// A float in [0, 1) with this many bits of significand and this bias.
ulong fraction(uint random, uint significand, uint bias)
{
    uint digits = significand < 32 ? significand + 1 : 32, whole = random >> (32 - digits);
    if (whole == 0) return 0;
    uint top = 31 - clz(whole);
    return (ulong)(top + bias - digits) << significand | (ulong)(whole ^ 1u << top) << (significand - top);
}

// Kind 0 counts in steps of `scale`, 1 draws integers below `scale`, and 2 draws floats.
__kernel void fill(__global uchar *data, ulong count, ulong scale, uint width, uint kind, uint seed)
{
    for (ulong at = get_global_id(0); at < count; at += get_global_size(0)) {
        uint random = mixed(mixed((uint)at) + seed);
        ulong bits = kind == 0    ? at * scale
                     : kind == 1  ? random * scale >> 32
                     : width == 2 ? fraction(random, 10, 15)
                     : width == 4 ? fraction(random, 23, 127)
                                  : fraction(random, 52, 1023);
        if (width == 1) data[at] = bits;
        else if (width == 2) ((__global ushort *)data)[at] = bits;
        else if (width == 4) ((__global uint *)data)[at] = bits;
        else ((__global ulong *)data)[at] = bits;
    }
}
