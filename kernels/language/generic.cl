// Pointers that can point to global, local or private memory, and the functions that ask which.

// Declares `spaces`: a global, a local and a private cell of the work-item, which hold 1, 2 and 3.
#define THREE_CELLS(type, scratch)                                                                 \
  local type in_local[4];                                                                          \
  global type *in_global = scratch;                                                                \
  type in_private = 3;                                                                             \
  *in_global = 1;                                                                                  \
  in_local[get_local_id(0)] = 2;                                                                   \
  type *spaces[3] = {in_global, &in_local[get_local_id(0)], &in_private}
void append(int *cell, int digit) { *cell = *cell * 10 + digit; }

// == one_function_serves_every_space
KERNEL {
  THREE_CELLS(int, SCRATCH);
  append(in_global, N(4));
  append(&in_local[get_local_id(0)], N(5));
  append(&in_private, N(6));
  EXPECT((int3)(*in_global, in_local[get_local_id(0)], in_private), (int3)(14, 25, 36));
}

// == neighbours_point_to_different_spaces
KERNEL {
  THREE_CELLS(int, SCRATCH);
  for (int turn = 0; turn < N(3); turn++) {
    int space = (get_global_id(0) + turn) % 3;
    append(spaces[space], space + 4);
  }
  EXPECT((int3)(*in_global, in_local[get_local_id(0)], in_private), (int3)(14, 25, 36));
}

// == narrow_and_wide_accesses
KERNEL {
  THREE_CELLS(uchar, SCRATCH);
  local float8 wide_local[4];
  float8 wide_private;
  float8 *wide[3] = {(global float8 *)in_global + 1, &wide_local[get_local_id(0)], &wide_private};
  for (int space = 0; space < N(3); space++) {
    *wide[space] = *spaces[space];
    wide[space]->odd *= 10;
    *spaces[space] = wide[space]->s7;
  }
  EXPECT((uchar3)(*in_global, in_local[get_local_id(0)], in_private), (uchar3)(10, 20, 30));
  EXPECT(wide_private.lo, (float4)(3, 30, 3, 30));
}

// == casts_back_to_named_spaces
KERNEL {
  THREE_CELLS(int, SCRATCH);
  EXPECT(*(global int *)spaces[N(0)], 1);
  EXPECT(*(local int *)(void *)spaces[N(1)], 2);
  EXPECT(*(private int *)spaces[N(2)], 3);
  EXPECT((local int *)spaces[N(1)] - in_local - get_local_id(0), 0);
}

// == compared_with_named_pointers
KERNEL {
  THREE_CELLS(int, SCRATCH);
  EXPECT(spaces[N(0)] == in_global, 1);
  EXPECT(spaces[N(1)] == in_local + get_local_id(0), 1);
  EXPECT(spaces[N(1)] < in_local + 4, 1);
  EXPECT(in_global + 5 - spaces[N(0)], 5);
  EXPECT(*(N(0) ? in_global : spaces[N(2)]), 3);
}

// == null_converts_to_null
KERNEL {
  THREE_CELLS(int, SCRATCH);
  local int *no_local = N(0) ? in_local : NULL;
  private int *no_private = N(0) ? &in_private : NULL;
  int *from_local = no_local, *from_private = no_private, *nothing = N(0) ? spaces[0] : NULL;
  EXPECT(!from_local + !from_private, 2);
  EXPECT(!(local int *)nothing + !(global int *)nothing + !(private int *)nothing, 3);
  EXPECT(!spaces[N(0)] + !spaces[N(1)] + !spaces[N(2)], 0);
}

// == kept_in_memory_and_in_integers
KERNEL {
  THREE_CELLS(int, SCRATCH);
  int *global *stored = (int *global *)(in_global + 16);
  int digits = 0;
  for (int space = 0; space < N(3); space++) stored[space] = spaces[space];
  for (int space = 0; space < N(3); space++) {
    volatile uintptr_t address = (uintptr_t)(void *)stored[space];
    append(&digits, *(int *)(void *)address);
  }
  EXPECT(digits, 123);
}

// == structs_copy_between_spaces
typedef struct { char tag; int4 values; } tagged_t;
void copy_and_count(tagged_t *to, const tagged_t *from) {
  *to = *from;
  to->tag++;
}
KERNEL {
  local tagged_t in_local[4];
  tagged_t first = {0, (int4)(N(1), 2, 3, 4)}, last;
  tagged_t *chain[4] = {&first, SCRATCH, &in_local[get_local_id(0)], &last};
  for (int link = 0; link < N(3); link++) copy_and_count(chain[link + 1], chain[link]);
  EXPECT(last.tag, 3);
  EXPECT(last.values, (int4)(1, 2, 3, 4));
}

// == builtins_take_generic_pointers
KERNEL {
  THREE_CELLS(float2, SCRATCH);
  for (int space = 0; space < N(3); space++) {
    float *cells = (float *)spaces[space];
    vstore2(vload2(0, cells) * 2.5f, 0, cells);
    cells[0] = modf(cells[1], &cells[1]);
  }
  EXPECT(*in_global, (float2)(0.5, 2));
  EXPECT(in_local[get_local_id(0)], (float2)(0, 5));
  EXPECT(in_private, (float2)(0.5, 7));
}

// == to_the_own_space
KERNEL {
  THREE_CELLS(int, SCRATCH);
  const int *fixed = spaces[N(1)];
  const local int *still_fixed = to_local(fixed);
  EXPECT(to_global(spaces[N(0)]) == in_global, 1);
  EXPECT(to_local(spaces[N(1)]) == in_local + get_local_id(0), 1);
  EXPECT(to_private(spaces[N(2)]) == &in_private, 1);
  EXPECT(still_fixed ? *still_fixed : -1, 2);
}

// == to_another_space_is_null
KERNEL {
  THREE_CELLS(int, SCRATCH);
  EXPECT((int2)(!to_global(spaces[N(1)]), !to_global(spaces[N(2)])), (int2)(1, 1));
  EXPECT((int2)(!to_local(spaces[N(0)]), !to_local(spaces[N(2)])), (int2)(1, 1));
  EXPECT((int2)(!to_private(spaces[N(0)]), !to_private(spaces[N(1)])), (int2)(1, 1));
}

// == fences_are_valid
KERNEL {
  THREE_CELLS(int, SCRATCH);
  cl_mem_fence_flags all = get_fence((const int *)spaces[N(0)]);
  for (int space = 0; space < N(3); space++) all |= get_fence(spaces[space]);
  EXPECT(all & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE), 0);
}

// == to_a_program_scope_variable: __opencl_c_program_scope_global_variables
global int at_program_scope[2] = {5, 6};
KERNEL {
  int *cell = &at_program_scope[N(1)];
  EXPECT(*cell, 6);
  EXPECT(to_global(cell) == &at_program_scope[1], 1);
}
