#define BINS 256

// Each work-group counts a strided share of the bytes in local memory, and adds that to `bins`.
kernel void histogram(global uint *bins, global const uchar *bytes, uint len) {
  local uint own[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint at = get_global_id(0); at < len; at += get_global_size(0))
    atomic_inc(&own[bytes[at]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    if (own[bin] != 0)
      atomic_add(&bins[bin], own[bin]);
}
