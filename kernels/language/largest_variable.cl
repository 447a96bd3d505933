global uint kept[LENGTH];

kernel void exchange(global uint *cells) {
  size_t at = get_global_id(0);
  uint old = kept[at];
  kept[at] = cells[at];
  cells[at] = old;
}
