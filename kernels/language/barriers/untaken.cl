// Barriers that no work-item executes, which leave each free to go its own way.

void maybe_wait(uint wanted) {
  if (wanted) barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void in_uneven_loop(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i <= me % 8; i++) {
    data[id] += 3;
    if (never) SYNC;
  }
}

kernel void at_top_of_uneven_loop(PARAMETERS) {
  BEGIN;
  uint left = 1 + me % 3;
  do {
    if (never) SYNC;
    v = v * 3 + 1;
    left--;
  } while (left);
  END;
}

kernel void called_in_uneven_loop(PARAMETERS) {
  BEGIN;
  for (uint i = me % 4; i < 4; i++) {
    v = v * 3 + i;
    maybe_wait(never);
  }
  END;
}

kernel void beside_uneven_break(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    v = v * 3 + i;
    if (i == me % 4) break;
    if (never) SYNC;
  }
  END;
}

kernel void in_uneven_branch(PARAMETERS) {
  BEGIN;
  if (me & 1) {
    v += 7;
    if (never) SYNC;
    v *= 3;
  }
  END;
}

kernel void in_uneven_switch(PARAMETERS) {
  BEGIN;
  switch (me % 3) {
    case 0:
      v += 1;
      break;
    case 1:
      if (never) SYNC;
    default:
      v *= 5;
  }
  END;
}

kernel void in_empty_loop_of_uneven_branch(PARAMETERS) {
  BEGIN;
  if (me & 1)
    for (uint i = 0; i < never; i++) {
      EXCHANGE;
    }
  else
    v += 9;
  END;
}

kernel void under_own_condition(PARAMETERS) {
  BEGIN;
  if (me > n + never) {
    EXCHANGE;
  }
  v += me;
  END;
}

kernel void after_uneven_return(PARAMETERS) {
  BEGIN;
  if (me & 1) return;
  if (never) SYNC;
  data[id] = v + 1;
}

kernel void between_taken_barriers(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  SYNC;
  if (never) {
    tile[me] = 0;
    SYNC;
  }
  v += tile[(me + 1) % n];
  SYNC;
  END;
}
