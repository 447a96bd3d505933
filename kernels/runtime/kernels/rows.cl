// The last work-item of each row of 2^16 increments a counter that no other one accesses.
kernel void count_each_row(global uint *out) {
  if ((get_global_id(0) & 0xffff) == 0xffff) atomic_inc(out + (get_global_id(0) >> 16));
}
