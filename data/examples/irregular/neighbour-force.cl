// Lennard-Jones forces from a neighbour list.
__kernel void neighbour_force(__global const int *offsets, __global const int *neighbours,
                              __global const float4 *positions, __global float4 *forces)
{
    int atom = get_global_id(0);
    float4 here = positions[atom];
    float4 force = 0.0f;
    for (int pair = offsets[atom]; pair < offsets[atom + 1]; pair++) {
        float4 apart = here - positions[neighbours[pair]];
        float inverse2 = 1.0f / (apart.x * apart.x + apart.y * apart.y + apart.z * apart.z);
        float inverse6 = inverse2 * inverse2 * inverse2;
        force += apart * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
    }
    forces[atom] = force;
}
