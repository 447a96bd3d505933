// The values that variables in the global address space start with.
typedef struct { char tag; float3 point; short row[3]; } entry_t;

// == zero_by_default
global int zero_scalar;
float4 zero_vector;
static global entry_t zero_entries[40];
global int *global zero_pointer;
bool zero_flag;
PROBE {
  EXPECT(zero_scalar + zero_flag, 0);
  EXPECT(zero_vector, (float4)(0, 0, 0, 0));
  EXPECT(zero_entries[N(39)].row[N(2)] + zero_entries[N(0)].tag, 0);
  EXPECT(zero_pointer == NULL, 1);
}

// == constant_expressions
global int computed = sizeof(entry_t) + (3 > 2 ? 100 : 200);
uchar3 three_bytes = (uchar3)(1, 2, 255);
global bool set_flag = 7;
const global float fixed_real = 1.0f / 4;
global entry_t entries[3] = {{1, (float3)(2, 3, 4), {5, 6}}, [2].row[2] = 7};
volatile global union { uint bits; float real; } either = {0x40000000};
PROBE {
  EXPECT(computed + set_flag, 149);
  EXPECT(three_bytes, (uchar3)(1, 2, 255));
  EXPECT(fixed_real + either.real, (float)2.25);
  EXPECT(entries[N(0)].point, (float3)(2, 3, 4));
  EXPECT(entries[N(0)].row[1] * 100 + entries[N(1)].tag * 10 + entries[N(2)].row[2], 607);
}

// == addresses_as_initializers
global int targets[4] = {10, 11, 12, 13};
constant int constant_target = 20;
global int *global to_element = &targets[2];
global int *constant from_constant = targets + 1;
constant int *global to_constant = &constant_target;
global struct ring { global struct ring *next; int value; } ring[2] = {{ring + 1, 1}, {ring, 2}};
KERNEL {
  EXPECT(to_element[N(1)], 13);
  EXPECT(from_constant[N(-1)], 10);
  EXPECT(*to_constant, 20);
  EXPECT(ring[N(0)].next->value * 10 + ring[N(0)].next->next->value, 21);
}

// == static_in_a_function
int next_ticket(size_t item) {
  static int tickets[8] = {5, 5, 5, 5, 5, 5, 5, 5};
  return tickets[item]++;
}
int other_ticket(size_t item) {
  static global int tickets[8];
  return tickets[item]++;
}
PROBE {
  EXPECT(next_ticket(get_global_id(0)), 5);
  EXPECT(other_ticket(get_global_id(0)), 0);
  for (int i = 0; i < N(3); i++) {
    static int in_a_loop[8];
    EXPECT(++in_a_loop[get_global_id(0)], 3);
  }
  EXPECT(next_ticket(get_global_id(0)), 6);
}

// == extern_in_a_function
int read_ahead(void) {
  extern global int defined_afterwards;
  return defined_afterwards;
}
global int defined_afterwards = 9;
PROBE {
  EXPECT(read_ahead(), 9);
}

// == alignment
global char before_the_vector = 1;
global int16 widest_vector = (int16)(2);
global char aligned_byte __attribute__((aligned(64))) = 3;
PROBE {
  volatile uintptr_t addresses[3] = {(uintptr_t)&before_the_vector, (uintptr_t)&widest_vector,
                                     (uintptr_t)&aligned_byte};
  EXPECT(addresses[1] % 64 + addresses[2] % 64, 0);
}
