kernel void copy(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
  write_imagef(to, (int2)(0, 0), read_imagef(from, sampler, (int2)(0, 0)));
}
