// Attributes of types, variables and kernels. A device may cap the alignment that `aligned` gives,
// so none here is above that of a built-in type.
#define OFFSET(object, member) ((char *)&(object).member - (char *)&(object))
uint misalignment(uintptr_t address, uint alignment) {
  volatile uintptr_t opaque = address;
  return opaque % alignment;
}

// == aligned_types
struct after_brace { short cells[3]; } __attribute__((aligned(8)));
struct __attribute__((aligned(32))) before_tag { char one; };
typedef int roomy_int __attribute__((aligned(16)));
PROBE {
  struct { char first; struct after_brace a; struct before_tag b; char c; roomy_int d; } all;
  EXPECT(sizeof(struct after_brace), 8);
  EXPECT(sizeof(struct before_tag[2]), 64);
  EXPECT((int3)((int)OFFSET(all, a), (int)OFFSET(all, b), (int)OFFSET(all, d)), (int3)(8, 32, 80));
  EXPECT(misalignment((uintptr_t)&all, 32), 0);
}

// == aligned_members
PROBE {
  struct { char first; int pair[2] __attribute__((aligned(2 * 8))); char last; } spaced;
  struct { char first; int kept __attribute__((aligned(1))); } not_lowered;
  EXPECT(OFFSET(spaced, pair), 16);
  EXPECT(sizeof spaced, 32);
  EXPECT(OFFSET(not_lowered, kept), 4);
}

// == aligned_without_a_number
PROBE {
  struct { short cells[3]; } __attribute__((aligned)) useful;
  EXPECT(sizeof useful % 8, 0);
  EXPECT(misalignment((uintptr_t)&useful, 8), 0);
}

// == aligned_variables
constant char first_constant = 1;
constant char aligned_constant __attribute__((aligned(64))) = 2;
KERNEL {
  local char first_local[3];
  local char aligned_local[3] __attribute__((aligned(64)));
  char first_private = 1;
  char aligned_private __attribute__((aligned(64))) = 2;
  volatile uintptr_t keeps_the_first_ones[3] = {
      (uintptr_t)&first_constant, (uintptr_t)first_local, (uintptr_t)&first_private};
  EXPECT(misalignment((uintptr_t)&aligned_constant, 64), 0);
  EXPECT(misalignment((uintptr_t)aligned_local, 64), 0);
  EXPECT(misalignment((uintptr_t)&aligned_private, 64), 0);
}

// == packed_members
PROBE {
  struct { char first; int pair[2] __attribute__((packed)); short last; } tight = {1, {2, 3}, 4};
  tight.pair[N(1)] += 0x1000000;
  EXPECT((int2)((int)OFFSET(tight, pair), (int)OFFSET(tight, last)), (int2)(1, 10));
  EXPECT((int4)(tight.first, tight.pair[0], tight.pair[1], tight.last), (int4)(1, 2, 0x1000003, 4));
}

// == packed_and_aligned
typedef struct __attribute__((packed, aligned(4))) { char first; int number; } five_in_eight_t;
PROBE {
  global five_in_eight_t *cells = SCRATCH;
  cells[N(1)].number = 0x01010101;
  cells[N(1)].first = 2;
  EXPECT(sizeof(five_in_eight_t), 8);
  EXPECT(vload4(2, (global uchar *)cells), (uchar4)(2, 1, 1, 1));
}

// == packed_enums
enum __attribute__((packed)) in_a_byte { BYTE_LOW = -1, BYTE_HIGH = 100 };
enum in_a_short { SHORT_HIGH = 1000 } __attribute__((packed));
PROBE {
  enum in_a_byte low = (enum in_a_byte)N(-1);
  EXPECT(sizeof(enum in_a_byte) * 10 + sizeof(enum in_a_short), 12);
  EXPECT(low, -1);
}

// == endian_of_the_device
PROBE {
  global int *cell __attribute__((endian(device))) = SCRATCH;
  *cell = N(0x01020304);
  EXPECT(*cell, 0x01020304);
}

// == hints_change_nothing
__attribute__((vec_type_hint(float4))) __attribute__((work_group_size_hint(3, 2, 1)))
KERNEL {
  EXPECT(get_local_size(0) * 10 + get_local_size(1), 41);
}

// == required_size
__attribute__((reqd_work_group_size(2 + 2, 1, 1), vec_type_hint(uchar)))
KERNEL {
  EXPECT(get_local_size(0) * 10 + get_num_groups(0), 42);
  EXPECT(get_global_id(0) % 4 - get_local_id(0), 0);
}

// == kernel_exec_macros
kernel_exec(4, float2) void short_spelling(global int *cell) { *cell = 1; }
__kernel_exec(2, int) void long_spelling(global int *cell) { *cell += 2; }
KERNEL {
  global int *cell = SCRATCH;
  short_spelling(cell);
  long_spelling(cell);
  EXPECT(*cell, 3);
}
