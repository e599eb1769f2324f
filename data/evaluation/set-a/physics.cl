// Steps of physical simulations.

// Acoustic waves, with fourth-order differences in space.
__kernel void wave(__global const float *now, __global float *other, __global const float *speed, int nx, int ny,
                   int nz) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x < 2 || y < 2 || z < 2 || x >= nx - 2 || y >= ny - 2 || z >= nz - 2) return;
  int plane = nx * ny, at = z * plane + y * nx + x;
  float near = now[at - 1] + now[at + 1] + now[at - nx] + now[at + nx] + now[at - plane] + now[at + plane];
  float far = now[at - 2] + now[at + 2] + now[at - 2 * nx] + now[at + 2 * nx] + now[at - 2 * plane] + now[at + 2 * plane];
  other[at] = 2 * now[at] - other[at] + speed[at] * (4.0f / 3 * near - far / 12 - 7.5f * now[at]);
}

typedef struct {
  float x, y, vx, vy, charge, mass;
} Particle;

// Moves charged particles in a field that is given on a periodic grid.
__kernel void push_particles(__global Particle *particles, __global const float2 *field, int count, int side, float dt) {
  int i = get_global_id(0);
  if (i >= count) return;
  Particle p = particles[i];
  int cx = (int)(p.x * side) % side, cy = (int)(p.y * side) % side;
  int right = (cx + 1) % side, above = (cy + 1) % side;
  float fx = p.x * side - cx, fy = p.y * side - cy;
  float2 e = mix(mix(field[cy * side + cx], field[cy * side + right], fx),
                 mix(field[above * side + cx], field[above * side + right], fx), fy);
  p.vx += e.x * p.charge / p.mass * dt;
  p.vy += e.y * p.charge / p.mass * dt;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.x -= floor(p.x);
  p.y -= floor(p.y);
  particles[i] = p;
}

// A Metropolis sweep of one colour of the checkerboard.
__kernel void ising(__global char *spins, __global const char *others, __global uint *seeds, int columns, int rows,
                    float beta) {
  int x = get_global_id(0), y = get_global_id(1), at = y * columns + x;
  int beside = (x + (y % 2 ? 1 : columns - 1)) % columns;
  int around = others[at] + others[y * columns + beside] + others[(y + 1) % rows * columns + x] +
               others[(y + rows - 1) % rows * columns + x];
  uint seed = seeds[at] * 1664525u + 1013904223u;
  seeds[at] = seed;
  if (seed * 0x1p-32f < exp(-2 * beta * spins[at] * around)) spins[at] = -spins[at];
}

// Positions on elliptic orbits, by Newton's method on Kepler's equation.
__kernel void kepler(__global const double *meanAnomaly, __global const double *eccentricity, __global double2 *position,
                     int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  double m = meanAnomaly[i], e = eccentricity[i], anomaly = m;
  for (int step = 0; step < 20; step++) {
    double change = (anomaly - e * sin(anomaly) - m) / (1 - e * cos(anomaly));
    anomaly -= change;
    if (fabs(change) < 1e-12) break;
  }
  position[i] = (double2)(cos(anomaly) - e, sqrt(1 - e * e) * sin(anomaly));
}
