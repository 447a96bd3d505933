// Barriers in loops that every work-item of a group runs equally often.

kernel void constant_count(PARAMETERS) {
  BEGIN;
  for (int i = 0; i < 4; i++) {
    EXCHANGE;
    v += i;
  }
  END;
}

kernel void argument_count(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    v ^= i;
    EXCHANGE;
  }
  END;
}

kernel void count_by_group(PARAMETERS) {
  BEGIN;
  uint left = group;
  while (left--) {
    EXCHANGE;
  }
  data[id] = v + left;
}

kernel void do_while(PARAMETERS) {
  BEGIN;
  uint i = 0;
  do {
    SYNC;
    tile[me] = v + i;
    SYNC;
    v = v * 31 + tile[n - 1 - me];
    i++;
  } while (i < rounds);
  END;
}

kernel void own_counter_equal_count(PARAMETERS) {
  BEGIN;
  for (uint i = me; i < rounds * n; i += n) {
    v += i;
    EXCHANGE;
  }
  END;
}

kernel void count_from_local_memory(PARAMETERS) {
  BEGIN;
  local uint left;
  if (me == 0) left = 1 + v % 4;
  SYNC;
  while (left) {
    EXCHANGE;
    if (me == n - 1) left--;
    SYNC;
  }
  END;
}

kernel void break_between_barriers(PARAMETERS) {
  BEGIN;
  for (uint i = 0;; i++) {
    tile[me] = v;
    SYNC;
    v = v * 31 + tile[(me + 1) % n];
    if (i == group + 1) break;
    SYNC;
  }
  END;
}

kernel void two_exits(PARAMETERS) {
  BEGIN;
  uint i, last = 0;
  for (i = 0; i < rounds; i++) {
    if (i == 2 * group) break;
    EXCHANGE;
    last = v;
    v += me;
  }
  data[id] = v + last * 3 + i;
}

kernel void continue_past_barrier(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i <= rounds; i++) {
    v += i;
    if ((i + group) & 1) continue;
    EXCHANGE;
  }
  END;
}

kernel void uneven_continue_after_barrier(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    EXCHANGE;
    if (v & 4) continue;
    v = v * 5 + i;
  }
  END;
}

kernel void nested(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    for (uint j = 0; j < i + group; j++) {
      EXCHANGE;
    }
    v += i;
  }
  END;
}

kernel void nested_with_outer_barrier(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    spare[me] = v;
    for (uint j = 0; j <= i; j++) {
      EXCHANGE;
      v += spare[(me + j) % n];
    }
    SYNC;
  }
  END;
}

kernel void one_after_another(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < never; i++) {
    EXCHANGE;
  }
  for (uint i = 1; i < rounds; i++) {
    EXCHANGE;
  }
  END;
}

kernel void uneven_inner_loop(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    tile[me] = v;
    SYNC;
    for (uint j = 0; j < (me + i) % 4; j++) v = v * 3 + tile[j % n];
    SYNC;
  }
  END;
}

kernel void even_inner_loop_under_uneven_condition(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  if (v & 1)
    for (uint j = 0; j < rounds; j++) v = v * 3 + tile[j % n];
  SYNC;
  END;
}

kernel void values_swapped_each_round(PARAMETERS) {
  BEGIN;
  uint other = me, a = 1, b = rounds;
  for (uint i = 0; i < rounds; i++) {
    uint old = v, sum = a + b;
    v = other, other = old, a = b, b = sum;
    EXCHANGE;
  }
  data[id] = v + other * a + b;
}

kernel void buffers_swapped_each_round(PARAMETERS) {
  BEGIN;
  local uint *from = tile, *to = spare;
  from[me] = v;
  for (uint reach = 1; reach < n; reach *= 2) {
    SYNC;
    to[me] = from[me] + (me >= reach ? from[me - reach] : 0);
    local uint *old = from;
    from = to, to = old;
  }
  data[id] = from[me];
}

kernel void shrinking_tree(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  for (uint left = n; left > 1; left = (left + 1) / 2) {
    SYNC;
    if (me < left / 2) tile[me] += 3 * tile[me + (left + 1) / 2];
  }
  if (me == 0) data[id] = tile[0];
}

kernel void made_of_goto(PARAMETERS) {
  BEGIN;
  uint i = 0;
again:
  EXCHANGE;
  if (i++ < group) goto again;
  END;
}
