// Social graphs and packet networks.

// Shortens every path of a union-find forest.
__kernel void jump_pointers(__global const int *parent, __global int *next, int count, int hops) {
  int v = get_global_id(0);
  if (v >= count) return;
  int root = parent[v];
  for (int hop = 0; hop < hops && parent[root] != root; hop++) root = parent[root];
  next[v] = root;
}

// Counts the neighbours that the two ends of an edge share.
__kernel void common_neighbours(__global const int2 *edges, __global const int *starts, __global const int *targets,
                                __global int *common, int count) {
  int e = get_global_id(0);
  if (e >= count) return;
  int2 ends = edges[e];
  int found = 0;
  for (int i = starts[ends.x]; i < starts[ends.x + 1]; i++)
    for (int j = starts[ends.y]; j < starts[ends.y + 1]; j++) found += targets[i] == targets[j];
  common[e] = found;
}

// Luby's step: a vertex joins the independent set if no neighbour has a higher priority.
__kernel void local_maxima(__global const int *starts, __global const int *targets, __global const uint *priority,
                           __global uchar *chosen, int vertices) {
  int v = get_global_id(0);
  if (v >= vertices) return;
  int e = starts[v];
  while (e < starts[v + 1] && priority[targets[e]] <= priority[v]) e++;
  chosen[v] = e == starts[v + 1];
}

typedef struct {
  uint source, sourceMask, destination, destinationMask;
} Rule;

// The first firewall rule that each packet matches. A header is 16 words.
__kernel void classify_packets(__global const uint *headers, __constant Rule *rules, __global short *verdicts, int count) {
  uint source = headers[16 * get_global_id(0) + 3], destination = headers[16 * get_global_id(0) + 4];
  int r = 0;
  for (; r < count; r++) {
    Rule rule = rules[r];
    if (((source ^ rule.source) & rule.sourceMask) == 0 && ((destination ^ rule.destination) & rule.destinationMask) == 0)
      break;
  }
  verdicts[get_global_id(0)] = r;
}
