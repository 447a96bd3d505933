#define WIDTH 16
#define HEIGHT 4

// No two weights are equal, so that no neighbour can stand in for another.
constant uint WEIGHTS[3][3] = {{2, 4, 6}, {8, 1, 10}, {12, 14, 16}};

// One step over a grid whose edge cells repeat outward. A work-group first copies its tile, with a
// rim of one cell, to local memory.
kernel void stencil_step(global uint *to, global const uint *from, int columns, int rows) {
  local uint tile[HEIGHT + 2][WIDTH + 2];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
  for (int v = y; v < HEIGHT + 2; v += HEIGHT)
    for (int u = x; u < WIDTH + 2; u += WIDTH)
      tile[v][u] =
          from[clamp(top + v - 1, 0, rows - 1) * columns + clamp(left + u - 1, 0, columns - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

  if (left + x >= columns || top + y >= rows)
    return;
  uint sum = 0;
  for (int v = 0; v < 3; v++)
    for (int u = 0; u < 3; u++)
      sum += WEIGHTS[v][u] * tile[y + v][x + u];
  to[(top + y) * columns + left + x] = sum;
}
