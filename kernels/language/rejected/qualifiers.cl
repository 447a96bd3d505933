// Access qualifiers.

// == sampled_read_write_image: images __opencl_c_read_write_images
kernel void samples(read_write image2d_t image, sampler_t sampler, global float4 *out) {
  *out = read_imagef(image, (int2)(0)); // good
  *out = read_imagef(image, sampler, (int2)(0)); // bad
}

// == read_write_pipe: __opencl_c_pipes
kernel void takes_a_pipe(read_only pipe int packets) {} // good
kernel void takes_a_pipe(read_write pipe int packets) {} // bad
