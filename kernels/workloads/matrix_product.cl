#define TILE 8

float element(global const float *matrix, uint rows, uint columns, uint row, uint column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0.0f;
}

// Each work-group makes one tile of the product. `b`'s tile is turned, so both are read by rows.
kernel void multiply(global float *product, global const float *a, global const float *b,
                     uint rows, uint inner, uint columns) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE + 1];
  uint x = get_local_id(0), y = get_local_id(1);
  uint column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float4 sums = 0.0f;

  for (uint k = 0; k < inner; k += TILE) {
    a_tile[y][x] = element(a, rows, inner, row, k + x);
    b_tile[x][y] = element(b, inner, columns, k + y, column);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint quad = 0; quad < TILE / 4; quad++)
      sums += vload4(quad, a_tile[y]) * vload4(quad, b_tile[x]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns)
    product[row * columns + column] = sums.x + sums.y + sums.z + sums.w;
}
