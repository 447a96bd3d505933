#define TILE 32

// Each work-group moves one tile. Rows of the result are `pitch` elements apart.
kernel void transpose(global float *to, global const float *from, uint rows, uint columns,
                      uint pitch) {
  local float tile[TILE][TILE + 1];
  uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  uint lane = get_local_id(0) % TILE, first = get_local_id(0) / TILE;
  uint step = get_local_size(0) / TILE;

  for (uint y = first; y < TILE; y += step)
    if (top + y < rows && left + lane < columns)
      tile[y][lane] = from[(top + y) * columns + left + lane];

  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint x = first; x < TILE; x += step)
    if (left + x < columns && top + lane < rows)
      to[(left + x) * pitch + top + lane] = tile[lane][x];
}
