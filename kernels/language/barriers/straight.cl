// Barriers with no control flow around them, and the values that must not move across them.

kernel void one(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  data[id] = tile[n - 1 - me];
}

kernel void first_and_last(PARAMETERS) {
  SYNC;
  BEGIN;
  EXCHANGE;
  END;
  barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void back_to_back(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  SYNC;
  barrier(0);
  v += tile[(me + 1) % n];
  END;
}

kernel void local_read_then_overwritten(PARAMETERS) {
  local int ring[256];
  int me = get_local_id(0), n = get_local_size(0);
  ring[me] = 7 * me + 1;
  SYNC;
  int seen = ring[(me + 5) % n];
  SYNC;
  ring[me] = seen;
  SYNC;
  data[get_global_id(0)] = ring[me];
}

kernel void fixed_slot_read_then_overwritten(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  uint seen = tile[0];
  SYNC;
  tile[me] = me;
  SYNC;
  data[id] = seen + tile[n - 1 - me];
}

kernel void argument_read_then_overwritten(PARAMETERS) {
  BEGIN;
  spare[me] = v;
  SYNC;
  uint seen = spare[n - 1 - me];
  SYNC;
  spare[me] = seen + 1;
  SYNC;
  data[id] = spare[me];
}

kernel void global_read_then_overwritten(PARAMETERS) {
  BEGIN;
  uint seen = data[id - me + (me + 1) % n];
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[id] = seen;
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[all + id] = data[id - me] + v;
}

kernel void same_slot_read_twice(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  uint before = tile[me];
  SYNC;
  tile[(me + 1) % n] = ~v;
  SYNC;
  data[id] = before * 31 + tile[me];
}

kernel void store_that_looks_dead(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  v ^= tile[n - 1 - me] >> 1;
  SYNC;
  tile[me] = 0;
  data[id] = v + tile[me];
}

kernel void restrict_pointer(global uint *restrict data, local uint *restrict spare, uint never,
                             uint rounds) {
  BEGIN;
  spare[me] = v;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  data[id - me + (me + 1) % n] = spare[n - 1 - me];
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  data[all + id] = data[id];
}

kernel void local_scalars(PARAMETERS) {
  BEGIN;
  local uint first, last;
  if (me == 0) first = v;
  if (me == n - 1) last = v;
  SYNC;
  v += first * 3 + last;
  SYNC;
  if (me == n / 2) first = v;
  SYNC;
  data[id] = v * 31 + first;
}

kernel void pointers_alive(PARAMETERS) {
  BEGIN;
  uint odd = 1, even = 2;
  uint *chosen = v & 1 ? &odd : &even;
  local uint *slot = v & 2 ? tile + me : spare + me;
  global uint *result = data + (v & 4 ? all : 0) + id;
  *slot = v;
  SYNC;
  *chosen += *slot;
  SYNC;
  *result = odd * 31 + even;
}

kernel void array_alive(PARAMETERS) {
  BEGIN;
  uint own[5];
  for (uint i = 0; i < 5; i++) own[i] = v + i;
  EXCHANGE;
  own[v % 5] = me;
  EXCHANGE;
  data[id] = own[v % 5] + own[0];
}
