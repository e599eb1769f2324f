// Graph algorithms. Adjacency lists are compressed rows.

__kernel void pagerank(__global const int *starts, __global const int *sources, __global const float *rank,
                       __global const int *outDegree, __global float *next, int vertices) {
  int v = get_global_id(0);
  if (v >= vertices) return;
  float sum = 0;
  for (int e = starts[v]; e < starts[v + 1]; e++) sum += rank[sources[e]] / outDegree[sources[e]];
  next[v] = 0.15f / vertices + 0.85f * sum;
}

// One round of Bellman and Ford's algorithm, a work-item for each edge.
__kernel void relax_edges(__global const int2 *edges, __global const int *lengths, __global const int *distance,
                          __global int *next, int count) {
  int e = get_global_id(0);
  if (e >= count) return;
  int2 ends = edges[e];
  int through = distance[ends.x] + lengths[e];
  if (through < distance[ends.y]) atomic_min(&next[ends.y], through);
}

__kernel void floyd_step(__global int *distance, __global int *via, int vertices, int k) {
  int to = get_global_id(0), from = get_global_id(1);
  int through = distance[from * vertices + k] + distance[k * vertices + to];
  if (through < distance[from * vertices + to]) {
    distance[from * vertices + to] = through;
    via[from * vertices + to] = k;
  }
}

__kernel void random_walks(__global const int *starts, __global const int *targets, __global int *walks, int vertices,
                           int length) {
  int walker = get_global_id(0), v = walker % vertices;
  uint state = walker * 747796405u + 1;
  for (int step = 0; step < length; step++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    int degree = starts[v + 1] - starts[v];
    if (degree > 0) v = targets[starts[v] + state % degree];
    walks[walker * length + step] = v;
  }
}
