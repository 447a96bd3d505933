kernel void read_pixels(PROBE, read_only IMAGE image) {
  size_t i = get_global_id(0);
  if (i < count) colors[i] = READ((image, INT_AT(i)));
}
