// Layers of neural networks.

// One group for each row.
__kernel void layer_norm(__global const float *in, __global const float *gain, __global const float *bias,
                         __global float *out, int columns) {
  __local float2 partial[128];
  int lane = get_local_id(0), start = get_group_id(0) * columns;
  float2 moments = 0;
  for (int c = lane; c < columns; c += 128) moments += (float2)(in[start + c], in[start + c] * in[start + c]);
  partial[lane] = moments;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 64; step > 0; step /= 2) {
    if (lane < step) partial[lane] += partial[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float mean = partial[0].x / columns;
  float scale = rsqrt(partial[0].y / columns - mean * mean + 1e-5f);
  for (int c = lane; c < columns; c += 128) out[start + c] = (in[start + c] - mean) * scale * gain[c] + bias[c];
}

// A 3 by 3 convolution of each channel by itself, with the channels innermost.
__kernel void depthwise(__global const float *in, __global const float *filter, __global float *out, int side,
                        int channels) {
  int c = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
  float sum = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      if (x + dx < 0 || x + dx >= side || y + dy < 0 || y + dy >= side) continue;
      sum += in[((y + dy) * side + x + dx) * channels + c] * filter[((dy + 1) * 3 + dx + 1) * channels + c];
    }
  }
  out[(y * side + x) * channels + c] = clamp(sum, 0.0f, 6.0f);
}

__kernel void embedding_bag(__global const float *table, __global const int *ids, __global float *out, int features,
                            int bagSize) {
  int feature = get_global_id(0), bag = get_global_id(1);
  float sum = 0;
  for (int i = 0; i < bagSize; i++) sum += table[ids[bag * bagSize + i] * features + feature];
  out[bag * features + feature] = sum / bagSize;
}

// Boosted trees, each complete and stored as a heap.
__kernel void forest(__global const float *samples, __global const int *splitFeature, __global const float *threshold,
                     __global float *scores, int features, int trees, int depth) {
  int sample = get_global_id(0), nodes = 2 << depth;
  float score = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 1;
    for (int level = 0; level < depth; level++) {
      int at = tree * nodes + node;
      node = 2 * node + (samples[sample * features + splitFeature[at]] > threshold[at]);
    }
    score += threshold[tree * nodes + node];
  }
  scores[sample] = 1 / (1 + exp(-score));
}
