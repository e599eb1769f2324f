// Fluids, solids and quantum circuits.

// Carries a quantity along the flow, by looking back from each cell.
__kernel void advect(__global const float2 *velocity, __global const float *in, __global float *out, int side, float dt) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 from = clamp((float2)(x, y) - dt * velocity[y * side + x], 0.0f, side - 1.01f);
  int at = (int)from.y * side + (int)from.x;
  float2 f = from - floor(from);
  out[y * side + x] = mix(mix(in[at], in[at + 1], f.x), mix(in[at + side], in[at + side + 1], f.x), f.y);
}

// Thomas's algorithm, one system for each work-item, each stored in one piece.
__kernel void tridiagonal(__global const double *lower, __global const double *diagonal, __global double *upper,
                          __global double *x, int n) {
  int first = get_global_id(0) * n;
  upper[first] /= diagonal[first];
  x[first] /= diagonal[first];
  for (int i = first + 1; i < first + n; i++) {
    double pivot = 1 / (diagonal[i] - lower[i] * upper[i - 1]);
    upper[i] *= pivot;
    x[i] = (x[i] - lower[i] * x[i - 1]) * pivot;
  }
  for (int i = first + n - 2; i >= first; i--) x[i] -= upper[i] * x[i + 1];
}

// Averages the fine grid's residual on to a grid of half the side.
__kernel void restrict_grid(__global const float *fine, __global float *coarse, int side) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), wide = 2 * side;
  float sum = 0;
  for (int corner = 0; corner < 8; corner++)
    sum += fine[((2 * z + corner / 4) * wide + 2 * y + corner / 2 % 2) * wide + 2 * x + corner % 2];
  coarse[(z * side + y) * side + x] = sum / 8;
}

// Rotates one qubit of a state vector about the y axis.
__kernel void rotate_qubit(__global float2 *amplitudes, int qubit, float c, float s) {
  uint i = get_global_id(0), low = i & ((1u << qubit) - 1);
  uint zero = (i - low) << 1 | low, one = zero | 1u << qubit;
  float2 a = amplitudes[zero], b = amplitudes[one];
  amplitudes[zero] = c * a - s * b;
  amplitudes[one] = s * a + c * b;
}
