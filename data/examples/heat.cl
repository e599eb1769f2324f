// Stencil: one time step of heat flow in a cube. Neighbouring work-items share most of what they read.
__kernel void heat(__global const float *now, __global float *next, int side, float rate) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  int plane = side * side;
  int cell = z * plane + y * side + x;
  if (x > 0 && y > 0 && z > 0 && x < side - 1 && y < side - 1 && z < side - 1) {
    float around = now[cell - 1] + now[cell + 1];
    around += now[cell - side] + now[cell + side];
    around += now[cell - plane] + now[cell + plane];
    next[cell] = now[cell] + rate * (around - 6.0f * now[cell]);
  }
}
