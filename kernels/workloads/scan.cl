#define GROUP 64
#define BLOCK (2 * GROUP)

// Replaces each block of `data` by its exclusive prefix sums, with a sweep up a tree and one down.
kernel void scan_blocks(global uint *data, global uint *totals, uint len) {
  local uint tree[BLOCK];
  uint id = get_local_id(0), first = get_group_id(0) * BLOCK;
  for (uint at = id; at < BLOCK; at += GROUP)
    tree[at] = first + at < len ? data[first + at] : 0;

  for (uint span = 1; span < BLOCK; span *= 2) {
    uint right = 2 * span * (id + 1) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (right < BLOCK)
      tree[right] += tree[right - span];
  }
  if (id == 0) {
    totals[get_group_id(0)] = tree[BLOCK - 1];
    tree[BLOCK - 1] = 0;
  }
  for (uint span = GROUP; span > 0; span /= 2) {
    uint right = 2 * span * (id + 1) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (right < BLOCK) {
      uint left = tree[right - span];
      tree[right - span] = tree[right];
      tree[right] += left;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint at = id; at < BLOCK && first + at < len; at += GROUP)
    data[first + at] = tree[at];
}

kernel void add_totals(global uint *data, global const uint *totals, uint len) {
  uint at = get_global_id(0);
  if (at < len)
    data[at] += totals[at / BLOCK];
}
