// Barriers in called functions.

void wait(void) { SYNC; }

uint exchange(local uint *tile, uint v) {
  uint me = get_local_id(0), n = get_local_size(0);
  EXCHANGE;
  return v;
}

__attribute__((noinline)) uint exchange_apart(local uint *tile, uint v) {
  uint me = get_local_id(0), n = get_local_size(0), kept = v >> 5;
  EXCHANGE;
  return v + kept;
}

uint exchange_often(local uint *tile, uint v, uint times) {
  if (!times) return ~v;
  for (uint i = 0; i < times; i++) v = exchange(tile, v + i);
  return v;
}

__attribute__((noinline)) void exchange_through(local uint *tile, private uint *v) {
  *v = exchange_apart(tile, *v) + *v;
}

kernel void bare(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  wait();
  v += tile[(me + 1) % n];
  END;
}

kernel void twice(PARAMETERS) {
  BEGIN;
  data[id] = exchange(tile, exchange(spare, v) + me) + v;
}

kernel void not_inlined(PARAMETERS) {
  BEGIN;
  uint first = exchange_apart(tile, v);
  data[id] = exchange_apart(tile, first + me) ^ first;
}

kernel void with_loop_and_return(PARAMETERS) {
  BEGIN;
  data[id] = exchange_often(tile, v, group) + v;
}

kernel void through_private_pointer(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) exchange_through(tile, &v);
  END;
}

kernel void in_loop_condition(PARAMETERS) {
  BEGIN;
  for (uint i = 0; exchange(tile, i) < 32 * rounds; i++) v = v * 3 + i;
  END;
}

kernel void in_short_circuit(PARAMETERS) {
  BEGIN;
  if (group == 1 || exchange(tile, v) & 1) v += me + 1;
  END;
}

kernel void in_conditional_operator(PARAMETERS) {
  BEGIN;
  data[id] = group & 1 ? exchange(tile, v) : exchange_apart(spare, ~v);
}

kernel void callee(PARAMETERS) {
  uint id = get_global_id(0);
  data[id] = exchange(spare, data[id] + rounds);
}

kernel void kernel_calls_kernel(PARAMETERS) {
  callee(data, spare, never, rounds);
  callee(data, spare, never, 1);
}
