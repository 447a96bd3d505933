// Barriers under conditions on which the work-items of a group agree.

kernel void by_argument(PARAMETERS) {
  BEGIN;
  if (rounds) {
    EXCHANGE;
  }
  END;
}

kernel void by_group(PARAMETERS) {
  BEGIN;
  if (group & 1) {
    EXCHANGE;
  }
  v += me;
  END;
}

kernel void by_global_id(PARAMETERS) {
  BEGIN;
  if (id >= n) {
    EXCHANGE;
  }
  END;
}

kernel void by_local_memory(PARAMETERS) {
  BEGIN;
  spare[me] = group + 2 * v;
  SYNC;
  if (spare[n - 1 - me] & 1) {
    EXCHANGE;
  }
  END;
}

kernel void in_both_arms(PARAMETERS) {
  BEGIN;
  tile[me] = v;
  if (group == 1) {
    SYNC;
    v = tile[n - 1 - me];
  } else {
    v = ~v;
    SYNC;
    v += tile[0];
  }
  END;
}

kernel void arms_then_common_barrier(PARAMETERS) {
  BEGIN;
  uint kept;
  if (group == 0) {
    kept = v + 1;
    EXCHANGE;
  } else {
    kept = me;
  }
  EXCHANGE;
  data[id] = v + kept;
}

kernel void nested(PARAMETERS) {
  BEGIN;
  if (group > 0) {
    v += 1;
    if (group < rounds - 1) {
      EXCHANGE;
    } else {
      v *= 3;
    }
    EXCHANGE;
  }
  END;
}

kernel void one_after_another(PARAMETERS) {
  BEGIN;
  if (group != 0) {
    EXCHANGE;
  }
  if (v & 1) v += me;
  if (group != 1) {
    EXCHANGE;
  }
  END;
}

kernel void uneven_branch_inside(PARAMETERS) {
  BEGIN;
  if (group != 1) {
    if (v & 1) tile[me] = v;
    else tile[me] = me;
    SYNC;
    if (me & 1) v += tile[me - 1];
  }
  END;
}

kernel void same_uneven_condition_on_both_sides(PARAMETERS) {
  BEGIN;
  uint odd = v & 1, kept = 5;
  tile[me] = 0;
  if (odd) kept = tile[me] = v;
  SYNC;
  if (odd) v = tile[(me + 1) % n];
  data[id] = v + kept;
}

kernel void switch_with_fall_through(PARAMETERS) {
  BEGIN;
  switch (group + never) {
    case 0:
      EXCHANGE;
    case 1:
      v += me;
      EXCHANGE;
      break;
    default:
      v = ~v;
  }
  END;
}

kernel void alternating_arms_in_loop(PARAMETERS) {
  BEGIN;
  for (uint i = 0; i < rounds; i++) {
    if ((i ^ group) & 1) {
      EXCHANGE;
    } else {
      spare[me] = v;
      SYNC;
      v ^= spare[n - 1 - me] >> 3;
    }
  }
  END;
}

kernel void loop_in_branch(PARAMETERS) {
  BEGIN;
  if (group != 1)
    for (uint i = 0; i < rounds; i++) {
      EXCHANGE;
    }
  else
    v += me;
  END;
}

kernel void skipped_by_goto(PARAMETERS) {
  BEGIN;
  if (group == 0) goto done;
  EXCHANGE;
  if (group == 1) goto done;
  EXCHANGE;
done:
  END;
}
