// One Jacobi sweep of diffusion on an unstructured mesh: each node takes in the flux along its edges.
__kernel void mesh_sweep(__global const int *offsets, __global const int *neighbours,
                         __global const float *conductances, __global const float *before, __global float *after)
{
    int node = get_global_id(0);
    float here = before[node];
    float flux = 0.0f;
    for (int edge = offsets[node]; edge < offsets[node + 1]; edge++)
        flux += conductances[edge] * (before[neighbours[edge]] - here);
    after[node] = here + flux;
}
