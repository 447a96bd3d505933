// Runs with one work-item for each number of the first half.
kernel void add_halves(global float *values) {
  size_t me = get_global_id(0);
  values[me] += values[get_global_size(0) + me];
}
