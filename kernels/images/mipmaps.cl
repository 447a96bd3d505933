#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable

#if DIMENSIONS == 1
typedef float gradient_t;
#elif DIMENSIONS == 2
typedef float2 gradient_t;
#else
typedef float4 gradient_t;
#endif

// `how` is 0 for no level, 1 for a level of `detail`, and 2 for gradients of that size.
kernel void sample(PROBE, uint int_coordinates, read_only IMAGE image, sampler_t sampler, uint how,
                   float detail) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  gradient_t gradient = detail;
  if (how == 0) colors[i] = READ((image, sampler, FLOAT_AT(i)));
  if (how == 1) colors[i] = READ((image, sampler, FLOAT_AT(i), detail));
  if (how == 2) colors[i] = READ((image, sampler, FLOAT_AT(i), gradient, gradient));
}

kernel void count_levels(global int *levels, read_only IMAGE image) {
  *levels = get_image_num_mip_levels(image);
}
