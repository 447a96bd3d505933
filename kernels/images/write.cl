kernel void write_pixels(PROBE, write_only IMAGE image) {
  size_t i = get_global_id(0);
  if (i < count) WRITE(image, INT_AT(i), colors[i]);
}
