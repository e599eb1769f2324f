// y = A x for a matrix in compressed sparse rows, one work-item to a row.
__kernel void sparse_rows(__global const int *offsets, __global const int *neighbours, __global const float *values,
                          __global const float *x, __global float *y)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int entry = offsets[row]; entry < offsets[row + 1]; entry++)
        sum += values[entry] * x[neighbours[entry]];
    y[row] = sum;
}
