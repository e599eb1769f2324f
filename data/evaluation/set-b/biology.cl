// Genomes, evolution and molecules. A base is a byte from 0 to 3.

// Myers's bit-parallel edit distance between a pattern of 64 bases and the best place in each read.
__kernel void edit_distance(__global const uchar *reads, __constant ulong *patternMasks, __global uchar *distances,
                            int length) {
  ulong plus = ~0ul, minus = 0;
  int score = 64, best = 64;
  for (int i = 0; i < length; i++) {
    ulong equal = patternMasks[reads[get_global_id(0) * length + i]];
    ulong down = equal | minus, across = (((equal & plus) + plus) ^ plus) | equal;
    ulong gained = minus | ~(across | plus), lost = plus & across;
    score += (int)(gained >> 63) - (int)(lost >> 63);
    plus = lost << 1 | ~(down | gained << 1);
    minus = gained << 1 & down;
    best = min(best, score);
  }
  distances[get_global_id(0)] = best;
}

// The least hash among the k-mers of each window.
__kernel void minimisers(__global const uchar *bases, __global uint *least, int windows, int k, int span) {
  int window = get_global_id(0);
  if (window >= windows) return;
  uint code = 0, best = UINT_MAX;
  for (int i = 0; i < span + k - 1; i++) {
    code = (code << 2 | bases[window + i]) & ((1u << 2 * k) - 1);
    uint hash = code * 0x85ebca6bu;
    if (i >= k - 1) best = min(best, hash ^ hash >> 15);
  }
  least[window] = best;
}

// Felsenstein's pruning at one node of a tree, for each site and each category of rate.
__kernel void partial_likelihoods(__global const double4 *left, __global const double4 *right,
                                  __global const double4 *transitions, __global double *parent, int sites) {
  int site = get_global_id(0), category = get_global_id(1);
  if (site >= sites) return;
  int at = category * sites + site;
  for (int state = 0; state < 4; state++)
    parent[4 * at + state] =
        dot(transitions[8 * category + state], left[at]) * dot(transitions[8 * category + 4 + state], right[at]);
}

// The energy of each pose of a ligand, from a grid for each type of atom.
__kernel void score_poses(__global const float4 *shifts, __constant float4 *atoms, __constant int *types,
                          __global const float *grids, __global float *energies, int count, int side) {
  float4 pose = shifts[get_global_id(0)];
  float c = cos(pose.w), s = sin(pose.w), energy = 0;
  for (int a = 0; a < count; a++) {
    float4 p = atoms[a];
    int3 cell = clamp(convert_int3((float3)(c * p.x - s * p.y, s * p.x + c * p.y, p.z) + pose.xyz), 0, side - 1);
    energy += grids[((types[a] * side + cell.z) * side + cell.y) * side + cell.x];
  }
  energies[get_global_id(0)] = energy;
}
