// A summary holds the sum, the least, the greatest and the exclusive or of some values.
#define EMPTY (uint4)(0, UINT_MAX, 0, 0)

uint4 combine(uint4 a, uint4 b) {
  return (uint4)(a.x + b.x, min(a.y, b.y), max(a.z, b.z), a.w ^ b.w);
}

// Each work-group, of any size, combines a strided share of `from` into one summary.
kernel void reduce(global uint4 *to, global const uint4 *from, uint len, local uint4 *tree) {
  uint id = get_local_id(0);
  uint4 own = EMPTY;
  for (uint at = get_global_id(0); at < len; at += get_global_size(0))
    own = combine(own, from[at]);
  tree[id] = own;

  for (uint live = get_local_size(0); live > 1;) {
    uint kept = (live + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id + kept < live)
      tree[id] = combine(tree[id], tree[id + kept]);
    live = kept;
  }
  if (id == 0)
    to[get_group_id(0)] = tree[0];
}
