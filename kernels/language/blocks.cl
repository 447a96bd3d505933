// Blocks that are called like functions.

// == parameters_and_results
typedef float2 (^pairing_t)(int, char);
PROBE {
  pairing_t spelled = ^float2(int first, char second) { return (float2)(first, second); };
  int (^inferred)(int) = ^(int value) { return value + 1; };
  int (^bare)(void) = ^{ return 7; };
  EXPECT(spelled(N(1), N(-2)), (float2)(1, -2));
  EXPECT(inferred(inferred(bare())), 9);
  EXPECT(^(int value) { return value * 3; }(N(4)), 12);
}

// == variables_are_copied_at_the_literal
PROBE {
  char narrow = N(1);
  int4 vector = N(2);
  struct { short cells[3]; } whole = {{0, 0, N(3)}};
  int (^sum)(void) = ^{ return narrow * 100 + vector.w * 10 + whole.cells[2]; };
  narrow = 0;
  vector = 0;
  whole.cells[2] = 0;
  EXPECT(sum(), 123);
}

// == pointers_reach_the_original
KERNEL {
  local int in_local[4];
  int own = N(1), *to_private = &own;
  local int *to_own_local = &in_local[get_local_id(0)];
  global int *cell = SCRATCH;
  void (^spread)(void) = ^{ *cell = *to_own_local = ++*to_private; };
  own = 5;
  spread();
  EXPECT((int3)(own, *cell, in_local[get_local_id(0)]), (int3)(6, 6, 6));
}

// == arrays_are_captured_by_reference
PROBE {
  int cells[2] = {0, N(1)};
  int (^second)(void) = ^{ return cells[1]; };
  cells[1] = 8;
  EXPECT(second(), 8);
}

// == each_pass_captures_afresh
PROBE {
  int digits = 0;
  for (int digit = 1; digit <= N(3); digit++) {
    int (^appended)(void) = ^{ return digits * 10 + digit; };
    digits = appended();
  }
  EXPECT(digits, 123);
}

// == nested_literals
PROBE {
  int outermost = N(100);
  int (^outer)(int) = ^(int middle) {
    int (^inner)(int) = ^(int innermost) { return outermost + middle + innermost; };
    return inner(3);
  };
  EXPECT(outer(N(20)), 123);
}

// == return_leaves_only_the_block
PROBE {
  int limit = N(3);
  int (^first_above)(int) = ^(int step) {
    for (int value = 0;; value += step)
      if (value > limit) return value;
  };
  EXPECT(first_above(N(2)) * 10 + first_above(N(5)), 45);
}

// == at_program_scope
global int cells_of_items[8];
int (^own_cell)(void) = ^{ return cells_of_items[get_global_id(0)]; };
PROBE {
  int (^calls_it)(void) = ^{ return own_cell() + 1; };
  cells_of_items[get_global_id(0)] = N(4);
  EXPECT(calls_it(), 5);
}
