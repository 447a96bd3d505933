// The host fills in the words in capitals. Each work-item is a group, and has its own object.
kernel void update(global TYPE *objects, global const TYPE *operands, global TYPE *found,
                   uint idle) {
  size_t me = get_global_id(0);
#if IS_LOCAL
  local TYPE copy;
  copy = objects[me];
  volatile local ATOMIC *object = (volatile local ATOMIC *)&copy;
#else
  volatile global ATOMIC *object = (volatile global ATOMIC *)objects + me;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!idle) {
    found[me] = FUNCTION(object, operands[me], memory_order_relaxed, memory_scope_work_group);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#if IS_LOCAL
  objects[me] = copy;
#endif
}
