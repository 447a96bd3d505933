// The host defines READ and READ_HILO as the two functions of one scope.

// Each work-item samples three times in a row, works for a while, and samples again.
kernel void samples(global ulong4 *out, volatile global uint *work, uint rounds) {
  size_t me = get_global_id(0);
  ulong first = READ();
  uint2 halves = READ_HILO();
  ulong third = READ();
  for (uint i = 0; i < rounds; i++) work[me] = work[me] * 3 + i;
  out[me] = (ulong4)(first, upsample(halves.hi, halves.lo), third, READ());
}

// Each work-item samples on both sides of a barrier.
kernel void around_barrier(global ulong2 *out) {
  out[get_global_id(0)].x = READ();
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)].y = READ();
}
