// Each cell of a plane sums one line of a square matrix. WALK says which; the group's shape decides who shares it.
#define ROW_OF_Y (y * side + k)
#define COLUMN_OF_Y (k * side + y)
#define ROW_OF_X (x * side + k)

__kernel void plane_walk(__global const float *matrix, __global float *plane, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  float total = 0.0f;
  for (int k = 0; k < side; k++) total += matrix[WALK];
  plane[y * side + x] = total;
}
