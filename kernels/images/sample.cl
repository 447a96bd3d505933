kernel void sample(PROBE, uint int_coordinates, read_only IMAGE image, sampler_t sampler) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  colors[i] =
      int_coordinates ? READ((image, sampler, INT_AT(i))) : READ((image, sampler, FLOAT_AT(i)));
}
