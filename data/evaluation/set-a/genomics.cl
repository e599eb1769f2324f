// Sequence analysis. A base is a byte from 0 to 3.

__kernel void count_kmers(__global const uchar *bases, __global uint *counts, int length, int k) {
  int start = get_global_id(0);
  if (start + k > length) return;
  uint code = 0;
  for (int i = 0; i < k; i++) code = code << 2 | bases[start + i];
  atomic_inc(&counts[code]);
}

#define READ 48

// The best local alignment of each read with the reference at its candidate position.
__kernel void extend_seeds(__global const uchar *reads, __global const uchar *reference, __global const int *positions,
                           __global int *scores, int window) {
  int read = get_global_id(0), best = 0;
  short column[READ];
  for (int i = 0; i < READ; i++) column[i] = 0;
  for (int j = 0; j < window; j++) {
    uchar base = reference[positions[read] + j];
    int diagonal = 0, above = 0;
    for (int i = 0; i < READ; i++) {
      int score = max(diagonal + (reads[read * READ + i] == base ? 2 : -3), max(above, (int)column[i]) - 4);
      diagonal = column[i];
      column[i] = above = max(score, 0);
      best = max(best, above);
    }
  }
  scores[read] = best;
}

// Differences between every two samples, whose genotypes are bit strings.
__kernel void genotype_distances(__global const uint *genotypes, __global int *distances, int samples, int words) {
  int a = get_global_id(0), b = get_global_id(1);
  if (a >= b) return;
  int differences = 0;
  for (int w = 0; w < words; w++) differences += popcount(genotypes[a * words + w] ^ genotypes[b * words + w]);
  distances[b * samples + a] = differences;
}

// Scores a motif at every position, and stops where it can no longer reach the threshold.
__kernel void scan_motif(__global const uchar *bases, __constant float *penalties, __global uchar *hits, int length,
                         int motifLength, float allowed) {
  int start = get_global_id(0);
  if (start + motifLength > length) return;
  float penalty = 0;
  for (int i = 0; i < motifLength && penalty <= allowed; i++) penalty += penalties[4 * i + bases[start + i]];
  hits[start] = penalty <= allowed;
}
