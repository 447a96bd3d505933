// What OpenCL C 2.0 adds and later versions keep.

// == null_macro
PROBE {
  global int *nowhere = NULL;
  local int *nowhere_local = NULL;
  EXPECT((nowhere == NULL) + (nowhere_local == 0) + (SCRATCH != NULL), 3);
}

// == unroll_hints
PROBE {
  int sum = 0, left = N(7);
  __attribute__((opencl_unroll_hint))
  for (int i = 0; i < 4; i++) sum += i;
  __attribute__((opencl_unroll_hint(1)))
  for (int i = 0; i < N(3); i++) sum += 10;
  __attribute__((opencl_unroll_hint(2 + 2)))
  while (left--) sum += 100;
  __attribute__((opencl_unroll_hint(3)))
  do {
    if (++left == 4) break;
    sum += 1000;
  } while (left < N(9));
  EXPECT(sum, 4736);
}

// == nosvm_attribute
PROBE {
  global int *cell __attribute__((nosvm)) = SCRATCH;
  *cell = N(2);
  EXPECT(*cell, 2);
}

// == static_constant_in_a_function
int looked_up(int at) {
  static constant int table[3] = {5, 6, 7};
  return table[at];
}
KERNEL {
  EXPECT(looked_up(N(2)), 7);
}
