kernel void parent(global uint *words) {
  words[0] = get_default_queue() == CLK_NULL_QUEUE;
}
