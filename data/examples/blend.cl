// Streaming: mixes two images, one pixel to a work-item.
__kernel void blend(__global const float4 *front, __global const float4 *back, __global float4 *mixed, float opacity) {
  size_t pixel = get_global_id(0);
  mixed[pixel] = opacity * front[pixel] + (1.0f - opacity) * back[pixel];
}
