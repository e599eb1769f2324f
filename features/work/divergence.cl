// launch: { global: 1024, local: 64, args: { n: 100000 } }
//
// Nearly every instruction is in the loop, which one lane in four runs.
//
// divergence = 0.75    1 - 1/4
__kernel void divergence(__global float *data, int n) {
  int i = get_global_id(0);
  float value = data[i];
  if (i % 4 == 0) {
    for (int k = 0; k < n; k++) value = value * value + 0.5f;
  }
  data[i] = value;
}
