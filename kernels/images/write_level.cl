#pragma OPENCL EXTENSION cl_khr_mipmap_image_writes : enable

kernel void write_level(PROBE, write_only IMAGE image, int level) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  if (function == 0) write_imagef(image, INT_AT(i), level, as_float4(colors[i]));
  if (function == 1) write_imagei(image, INT_AT(i), level, as_int4(colors[i]));
  if (function == 2) write_imageui(image, INT_AT(i), level, colors[i]);
}
