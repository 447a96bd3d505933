// FORMATS lists the constants of the order and the data type of each format. A query that the
// type does not have gives 0.
constant int formats[] = {FORMATS};

kernel void query(global int *answers, ACCESS IMAGE image, uint format) {
  int4 size = 0, dim = 0;
  size.x = get_image_width(image);
#if DIMENSIONS > 1
  size.y = get_image_height(image);
#endif
#if DIMENSIONS == 2
  dim.xy = get_image_dim(image);
#elif DIMENSIONS == 3
  size.z = get_image_depth(image);
  dim = get_image_dim(image);
#endif
#if AXES > DIMENSIONS
  size.w = get_image_array_size(image);
#endif
  vstore4(size, 0, answers);
  vstore4(dim, 1, answers);
  answers[8] = get_image_channel_order(image);
  answers[9] = get_image_channel_data_type(image);
  answers[10] = formats[2 * format];
  answers[11] = formats[2 * format + 1];
}
