kernel void add_one(global float *values, uint count) {
  size_t me = get_global_id(0);
  if (me < count)
    values[me] += 1.0f;
}
