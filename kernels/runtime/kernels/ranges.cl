// Each work-item counts its visit, and records its local ID, group ID and local size.
kernel void record(global uint *out) {
  size_t at = 0;
  for (int d = 2; d >= 0; d--) {
    if (d >= get_work_dim()) continue;
    at = at * get_global_size(d) + (get_global_id(d) - get_global_offset(d));
  }
  global uint *mine = out + 12 * at;
  atomic_inc(mine);
  mine[1] = get_work_dim();
  mine[2] = 0;
  for (uint d = 0; d < get_work_dim(); d++) {
    mine[2] += get_global_id(d) + (get_global_id(d) >> 16 >> 16);
    mine[3 + d] = get_local_id(d);
    mine[6 + d] = get_group_id(d);
    mine[9 + d] = get_local_size(d);
  }
}

// Counts the work-items that are last in their row of 2^16.
kernel void count_rows(global uint *out) {
  if ((get_global_id(0) & 0xffff) == 0xffff) atomic_inc(out);
}
