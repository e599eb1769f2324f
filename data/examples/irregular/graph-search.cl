// One level of a breadth-first search, bottom up: each vertex not yet reached counts its neighbours on the frontier.
__kernel void graph_search(__global const int *offsets, __global const int *neighbours, __global const int *levels,
                           __global int *paths, int level)
{
    int vertex = get_global_id(0);
    if (levels[vertex] <= level) return;
    int found = 0;
    for (int edge = offsets[vertex]; edge < offsets[vertex + 1]; edge++)
        found += levels[neighbours[edge]] == level;
    paths[vertex] = found;
}
