// Language models, detectors and optimisers.

// A matrix of 4-bit weights times a vector. One group for each row, and one scale for 32 weights.
__kernel void quantised_matvec(__global const uint *weights, __global const half *scales, __global const float *x,
                               __global float *y, int columns) {
  __local float partial[64];
  int row = get_group_id(0), lane = get_local_id(0), words = columns / 8;
  float sum = 0;
  for (int w = lane; w < words; w += 64) {
    uint packed = weights[row * words + w];
    float part = 0;
    for (int i = 0; i < 8; i++) part += ((int)(packed >> 4 * i & 15) - 8) * x[8 * w + i];
    sum += part * vload_half((row * words + w) / 4, scales);
  }
  partial[lane] = sum;
  for (int step = 32; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) y[row] = partial[0];
}

// Each query attends to the keys up to its own, with a running softmax. A head has 16 features.
__kernel void causal_attention(__global const float16 *q, __global const float16 *k, __global const float16 *v,
                               __global float16 *out, int tokens) {
  int token = get_global_id(0), head = get_global_id(1) * tokens;
  float16 query = q[head + token], sum = 0;
  float highest = -INFINITY, total = 0;
  for (int t = 0; t <= token; t++) {
    float16 p = query * k[head + t];
    float score = 0.25f * dot(p.lo.lo + p.lo.hi + p.hi.lo + p.hi.hi, (float4)1);
    float next = fmax(highest, score), keep = exp(highest - next), weight = exp(score - next);
    sum = sum * keep + weight * v[head + t];
    total = total * keep + weight;
    highest = next;
  }
  out[head + token] = sum / total;
}

__kernel void adam(__global float *weights, __global const float *gradients, __global float *mean,
                   __global float *variance, int count, float rate) {
  int i = get_global_id(0);
  if (i >= count) return;
  float g = gradients[i];
  mean[i] = 0.9f * mean[i] + 0.1f * g;
  variance[i] = 0.999f * variance[i] + 0.001f * g * g;
  weights[i] -= rate * mean[i] / (sqrt(variance[i]) + 1e-8f);
}

// Boxes are a corner and a size, in order of score. A box is dropped if a better one overlaps it enough.
__kernel void suppress_boxes(__global const float4 *boxes, __global uchar *keep, int count, float limit) {
  int i = get_global_id(0);
  if (i >= count) return;
  float4 a = boxes[i];
  uchar kept = 1;
  for (int j = 0; j < i && kept; j++) {
    float4 b = boxes[j];
    float2 shared = fmax(fmin(a.xy + a.zw, b.xy + b.zw) - fmax(a.xy, b.xy), 0.0f);
    float overlap = shared.x * shared.y;
    if (overlap > limit * (a.z * a.w + b.z * b.w - overlap)) kept = 0;
  }
  keep[i] = kept;
}
