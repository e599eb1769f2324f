// launch: { global: 1048576, local: 64 }
//
// Work grows in proportion to the id, so the last eighth of the launch has 1 - (7/8)^2 = 15/64 of it.
//
// imbalance = 1.875    (15/64) / (1/8)
__kernel void imbalance(__global float *data) {
  int i = get_global_id(0);
  float value = data[i];
  for (int k = 0; k < i; k++) value = value * value + 0.5f;
  data[i] = value;
}
