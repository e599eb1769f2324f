// Early return: moves the particles that are alive. The array of structs makes every access strided.
typedef struct {
  float x, y, z;
  float vx, vy, vz;
} Particle;

__kernel void advance(__global Particle *particles, __global const uchar *alive, int count, float seconds) {
  int i = get_global_id(0);
  if (i >= count || !alive[i]) return;
  particles[i].x += seconds * particles[i].vx;
  particles[i].y += seconds * particles[i].vy;
  particles[i].z += seconds * particles[i].vz;
}
