// The four operations of McCalpin's STREAM benchmark.
__kernel void copy(__global const float *a, __global float *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i];
}

__kernel void scale(__global float *b, __global const float *c, float factor)
{
    size_t i = get_global_id(0);
    b[i] = factor * c[i];
}

__kernel void add(__global const float *a, __global const float *b, __global float *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}

__kernel void triad(__global float *a, __global const float *b, __global const float *c, float factor)
{
    size_t i = get_global_id(0);
    a[i] = b[i] + factor * c[i];
}
