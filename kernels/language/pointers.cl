// Pointers into each named address space.

// == arithmetic_scales
PROBE {
  global int *cells = SCRATCH, *end = cells + N(8);
  for (global int *at = cells; at != end; at++) *at = 10 * (at - cells);
  EXPECT(end[N(-1)], 70);
  EXPECT(*(N(2) + cells), 20);
  EXPECT(*(end - (uint)N(3)), 50);
  EXPECT(end[(char)N(-4)], 40);
  EXPECT(cells - end, -8);
  EXPECT(*--end, 70);
  end -= N(2);
  EXPECT(*end++, 50);
  EXPECT(*end, 60);
}

// == unsigned_index_wraps_before_it_widens
PROBE {
  global int *cells = SCRATCH;
  cells[1] = 5;
  EXPECT(cells[(uint)N(-1) + 2], 5);
  EXPECT(cells[(uchar)N(257)], 5);
}

// == strides_of_vectors_and_structs
PROBE {
  global char *bytes = SCRATCH;
  typedef struct { int number; char tag; } padded_t;
  EXPECT((global char *)((global float3 *)bytes + N(3)) - bytes, 48);
  EXPECT((global char *)((global padded_t *)bytes + N(3)) - bytes, 24);
  EXPECT((global char *)((global short (*)[5])bytes + N(3)) - bytes, 30);
  EXPECT((global padded_t *)bytes - (global padded_t *)(bytes + N(40)), -5);
}

// == comparisons
PROBE {
  int cells[4], other;
  int *low = &cells[N(1)], *high = cells + N(4);
  EXPECT((low < high) + (low <= high) + (high > low) + (high >= high), 4);
  EXPECT((low > high) + (low == high) + (low == &other), 0);
  EXPECT(&*low == &cells[1], 1);
}

// == null_in_each_space
constant int a_constant = 1;
KERNEL {
  local int a_local;
  int a_private;
  global int *in_global = N(0) ? SCRATCH : 0;
  local int *in_local = N(0) ? &a_local : 0;
  constant int *in_constant = N(0) ? &a_constant : 0;
  private int *in_private = N(0) ? &a_private : 0;
  EXPECT(!in_global + !in_local + !in_constant + !in_private, 4);
  in_global = N(1) ? SCRATCH : 0;
  in_local = N(1) ? &a_local : 0;
  in_constant = N(1) ? &a_constant : 0;
  in_private = N(1) ? &a_private : 0;
  EXPECT((in_global != 0) + (in_local != 0) + (in_constant != 0) + (in_private != 0), 4);
}

// == null_is_not_read_behind_its_test
PROBE {
  global int *cell = SCRATCH;
  *cell = 3;
  global int *maybe = (get_global_id(0) & N(1)) ? cell : 0;
  EXPECT((maybe ? *maybe : 3), 3);
  EXPECT(!maybe || *maybe == 3, 1);
}

// == round_trip_through_integers
constant int constants[2] = {1, 2};
KERNEL {
  local int locals[4];
  int privates[2] = {3, 4};
  global int *globals = SCRATCH;
  locals[get_local_id(0)] = 5;
  globals[1] = 6;
  volatile uintptr_t a = (uintptr_t)(constant void *)&constants[N(1)];
  volatile intptr_t b = (intptr_t)(private void *)&privates[N(1)];
  volatile uintptr_t c = (uintptr_t)(local void *)&locals[get_local_id(0)];
  volatile intptr_t d = (intptr_t)(global void *)&globals[N(1)];
  EXPECT(*(constant int *)(constant void *)a, 2);
  EXPECT(*(private int *)(private void *)b, 4);
  EXPECT(*(local int *)(local void *)c, 5);
  EXPECT(*(global int *)(global void *)d, 6);
}

// == stores_are_seen_through_aliases
PROBE {
  global int *cells = SCRATCH, *first = cells + N(2), *second = cells + N(2);
  *first = 1;
  *second = 2;
  EXPECT(*first, 2);
  *(global uint *)second = 3;
  EXPECT(*first, 3);
  for (int i = 0; i < 4; i++) ((global uchar *)second)[i] = 1;
  EXPECT(*first, 0x01010101);
}

// == vectors_alias_their_elements
PROBE {
  global float *cells = SCRATCH;
  global float4 *vector = (global float4 *)(cells + N(0));
  cells[1] = 0;
  *vector = (float4)(1, 2, 3, 4);
  EXPECT(cells[1], (float)2);
  cells[2] = 9;
  EXPECT(*vector, (float4)(1, 2, 9, 4));
  int8 own = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  ((int *)&own)[N(5)] = 50;
  EXPECT(own.hi, (int4)(4, 50, 6, 7));
}

// == overlapping_copy_goes_in_order
PROBE {
  global int *cells = SCRATCH, *ahead = cells + N(1);
  for (int i = 0; i < 17; i++) cells[i] = i;
  for (int i = 0; i < N(16); i++) ahead[i] = cells[i] + 2;
  EXPECT(cells[16], 32);
}

// == restrict_pointers
void add_into(global int *restrict to, global const int *restrict from, int count) {
  while (count--) to[count] += from[count];
}
PROBE {
  global int *cells = SCRATCH;
  for (int i = 0; i < 8; i++) cells[i] = i;
  add_into(cells, cells + N(4), N(4));
  EXPECT(vload4(0, cells), (int4)(4, 6, 8, 10));
}

// == pointers_to_pointers
void advance(global int **cursor, int by) { *cursor += by; }
PROBE {
  int first = 1, second = 2, *both[2] = {&first, &second}, **chosen = &both[N(1)];
  global int *cells = SCRATCH, *cursor = cells;
  **chosen += 10;
  *chosen = both[N(0)];
  **chosen += 20;
  advance(&cursor, N(3));
  EXPECT(first * 100 + second, 2112);
  EXPECT(cursor - cells, 3);
}

// == pointers_held_in_memory
typedef struct link { global struct link *next; int value; } link_t;
KERNEL {
  global link_t *local heads[4];
  global link_t *links = SCRATCH;
  for (int i = 0; i < 3; i++) {
    links[i].next = i ? &links[i - N(1)] : 0;
    links[i].value = i + 1;
  }
  heads[get_local_id(0)] = &links[N(2)];
  int digits = 0;
  for (global link_t *at = heads[get_local_id(0)]; at; at = at->next)
    digits = 10 * digits + at->value;
  EXPECT(digits, 321);
}

// == swapped_in_a_loop
KERNEL {
  local int left[4], right[4];
  local int *from = &left[get_local_id(0)], *to = &right[get_local_id(0)];
  *from = 1;
  for (int turn = 0; turn < N(5); turn++) {
    *to = *from * 2;
    local int *was = from;
    from = to;
    to = was;
  }
  EXPECT(right[get_local_id(0)] * 100 + left[get_local_id(0)], 3216);
}

// == first_member_shares_the_address
PROBE {
  struct outer { struct { short first, second; } inner; int last; } whole = {{1, 2}, 3};
  short *member = &whole.inner.first;
  ((struct outer *)member)->last += N(4);
  EXPECT(whole.last, 7);
  EXPECT((void *)member == (void *)&whole, 1);
}
