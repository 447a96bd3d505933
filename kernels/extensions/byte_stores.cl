// Neighbours store to parts of one word, first in local memory and then in global memory.
kernel void reverse(global TYPE *to, global const TYPE *from) {
  local TYPE tile[64];
  size_t me = get_local_id(0);
  tile[me] = from[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  to[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
}
