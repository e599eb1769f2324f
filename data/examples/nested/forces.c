#include <math.h>

/* The softened gravitational pull of all bodies on each. */
void forces(int n, const float *restrict x, const float *restrict y, const float *restrict z,
            const float *restrict mass, float *restrict pull) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      float squared = dx * dx + dy * dy + dz * dz + 1e-4f;
      float strength = mass[j] / (squared * sqrtf(squared));
      fx += strength * dx;
      fy += strength * dy;
      fz += strength * dz;
    }
    pull[3 * i] = fx;
    pull[3 * i + 1] = fy;
    pull[3 * i + 2] = fz;
  }
}
