// Early returns beside barriers: of whole groups before one, and of single work-items after the last.

uint capped(uint v) {
  if (v & 1) return 1;
  for (uint i = 0; i < 4; i++)
    if (v >> i & 2) return v + i;
  return 7;
}

kernel void group_before_barrier(PARAMETERS) {
  BEGIN;
  if (group == 1) return;
  EXCHANGE;
  END;
}

kernel void group_between_barriers(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  data[id] = tile[n - 1 - me];
  if (group == 0) return;
  SYNC;
  EXCHANGE;
  data[all + id] = v;
}

kernel void group_from_loop(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    EXCHANGE;
    if (i == 2 * group) {
      data[all + id] = v;
      return;
    }
  }
  END;
}

kernel void items_after_barrier(PARAMETERS) {
  BEGIN;
  EXCHANGE;
  if (me & 1) return;
  END;
}

kernel void first_item_after_barrier(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  if (me == 0) return;
  data[id] = tile[me - 1];
}

kernel void items_after_conditional_barrier(PARAMETERS) {
  BEGIN;
  if (group != 1) {
    EXCHANGE;
    if (me % 3 == 0) return;
    v += 5;
  }
  END;
}

kernel void group_before_and_items_after(PARAMETERS) {
  BEGIN;
  if (group == rounds - 1) return;
  tile[me] = v;
  SYNC;
  if (me >= n / 2) return;
  for (uint i = 0; i <= me % 3; i++) v += tile[n - 1 - me];
  END;
}

kernel void items_in_last_round(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    EXCHANGE;
    if (i == rounds - 1 && me & 1) return;
    END;
  }
}

kernel void items_where_no_barrier_follows(PARAMETERS) {
  BEGIN;
  if (group == 1) {
    if (me & 1) return;
    v += 3;
  } else {
    EXCHANGE;
  }
  END;
}

kernel void items_from_called_function(PARAMETERS) {
  BEGIN;
  v = capped(v);
  EXCHANGE;
  v += capped(v);
  EXCHANGE;
  END;
}
