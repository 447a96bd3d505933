// Calls of the program's own functions and kernels.

// == arguments_and_results_convert
uchar low_byte(int value) { return value; }
int from_narrow(char first, ushort second, bool third) { return first + second + third; }
float as_real(float value) { return value; }
PROBE {
  EXPECT(low_byte(N(0x1ff)), 255);
  EXPECT(from_narrow(N(-1), N(-1), N(64)), 65535);
  EXPECT(as_real(N(3)), (float)3);
}

// == scalars_widen_to_vector_parameters
int4 doubled(int4 vector) { return vector * 2; }
float2 widened_result(int value) { return value; }
PROBE {
  EXPECT(doubled(N(4)), (int4)(8, 8, 8, 8));
  EXPECT(widened_result(N(5)), (float2)(5, 5));
}

// == parameters_are_copies
int consume(int count, int2 pair) {
  int *own = &count;
  *own += 1;
  pair.x = 0;
  return count + pair.y;
}
PROBE {
  int count = N(1);
  int2 pair = N(5);
  EXPECT(consume(count, pair), 7);
  EXPECT((int3)(count, pair), (int3)(1, 5, 5));
}

// == more_arguments_than_registers
int weigh(char a, float b, short c, float d, int e, float f, uchar g, float h, ushort i, float j,
          uint k, float l, char m, float n, short o, float p, int q, float r, char2 s, float4 t) {
  return a + 2 * c + 3 * e + 4 * g + 5 * i + 6 * k + 7 * m + 8 * o + 9 * q + 10 * s.y +
         1000 * (int)(b + 2 * d + 3 * f + 4 * h + 5 * j + 6 * l + 7 * n + 8 * p + 9 * r + 10 * t.w);
}
PROBE {
  EXPECT(weigh(N(-1), N(1), N(2), N(2), N(3), N(3), N(4), N(4), N(5), N(5), N(6), N(6), N(-7), N(7),
               N(8), N(8), N(9), N(9), (char2)(0, 10), (float4)(0, 0, 0, 10)), 385285);
}

// == vectors_of_each_size
char2 pass_2_bytes(char2 v) { return v.yx; }
uchar3 pass_3_bytes(uchar3 v) { return v.zxy; }
short4 pass_8_bytes(short4 v) { return v.wzyx; }
float3 pass_12_bytes(float3 v) { return v.zxy; }
int8 pass_32_bytes(char before, int8 v) { return v.s76543210 + before; }
float16 pass_64_bytes(float16 a, float16 b) { return (float16)(a.odd, b.even); }
PROBE {
  int8 counting = N(0) + (int8)(1, 2, 3, 4, 5, 6, 7, 8);
  float16 wide = convert_float16((int16)(counting, -counting));
  EXPECT(pass_2_bytes(convert_char2(counting.xy)), (char2)(2, 1));
  EXPECT(pass_3_bytes(convert_uchar3(counting.xyz)), (uchar3)(3, 1, 2));
  EXPECT(pass_8_bytes(convert_short4(counting.lo)), (short4)(4, 3, 2, 1));
  EXPECT(pass_12_bytes(wide.xyz), (float3)(3, 1, 2));
  EXPECT(pass_32_bytes(N(10), counting), (int8)(18, 17, 16, 15, 14, 13, 12, 11));
  EXPECT(pass_64_bytes(wide, wide * 10).s078f, (float4)(2, -8, 10, -70));
}

// == vectors_of_doubles: cl_khr_fp64
double3 pass_24_bytes(double3 v) { return v.zxy; }
double16 pass_128_bytes(float before, double16 v) { return (double16)(v.hi, v.lo) + before; }
PROBE {
  double8 counting = N(0) + (double8)(1, 2, 3, 4, 5, 6, 7, 8);
  EXPECT(pass_24_bytes(counting.xyz), (double3)(3, 1, 2));
  EXPECT(pass_128_bytes(N(10), (double16)(counting, -counting)).s078f, (double4)(9, 2, 11, 18));
}

// == arrays_decay
void bump(int cells[3], int grid[][2]) {
  cells[2]++;
  grid[1][0] += cells[2];
}
PROBE {
  int cells[3] = {0, 0, N(4)}, grid[2][2] = {{0, 0}, {N(10), 0}};
  bump(cells, grid);
  EXPECT(cells[2] * 100 + grid[1][0], 515);
}

// == result_overwrites_the_argument
typedef struct { int cells[6]; } six_t;
six_t reversed(const six_t *from) {
  six_t to;
  for (int i = 0; i < 6; i++) to.cells[i] = from->cells[5 - i];
  return to;
}
PROBE {
  six_t six = {{N(1), 2, 3, 4, 5, N(6)}};
  six = reversed(&six);
  EXPECT(six.cells[0] * 10 + six.cells[5], 61);
  EXPECT(reversed(&six).cells[N(4)], 5);
}

// == nested_calls_keep_their_own_arrays
int innermost(int at) {
  int cells[3] = {100, 200, 300};
  cells[at] += 1;
  return cells[1];
}
int middle(int at) {
  int cells[3] = {10, 20, 30};
  cells[at] += innermost(at) + innermost(at - 1);
  return cells[at];
}
PROBE {
  int cells[3] = {1, 2, 3};
  cells[N(1)] += middle(N(1));
  EXPECT(cells[1] + middle(middle(N(1)) - 419), 854);
}

// == declared_before_it_is_defined
int defined_later(int);
int no_parameters() { return 4; }
int calls_ahead(int value) { return defined_later(value) + no_parameters(); }
int defined_later(int value) { return value * 10; }
PROBE {
  EXPECT(calls_ahead(N(3)), 34);
}

// == early_return_from_void
void store_if_positive(int *to, int value) {
  if (value <= 0) return;
  *to = value;
}
PROBE {
  int kept = 1, changed = 1;
  store_if_positive(&kept, N(-5));
  store_if_positive(&changed, N(5));
  EXPECT(kept * 10 + changed, 15);
}

// == pointers_of_each_space
constant int ones[2] = {0, 1};
local int *gather(local int *to, global int *a, constant int *b, private int *c) {
  *to = *a * 100 + *b * 10 + *c;
  return to;
}
KERNEL {
  local int cells[4];
  global int *cell = SCRATCH;
  int own = N(3);
  *cell = N(2);
  EXPECT(*gather(cells + get_local_id(0), cell, ones + N(1), &own), 213);
}

// == work_item_functions_in_callees
size_t deepest_id(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
size_t deeper_id(void) { return deepest_id(); }
PROBE {
  EXPECT(deeper_id() - get_global_id(0), 0);
}

// == kernel_calls_kernel
typedef struct { char tag; float4 values; } operand_t;
kernel void called_kernel(global float *to, operand_t operand, short factor) {
  if (factor == 0) return;
  operand.values *= (float)factor;
  *to += operand.values.z + operand.tag;
}
KERNEL {
  global float *sum = SCRATCH;
  operand_t operand = {N(1), (float4)(N(10))};
  *sum = 0;
  called_kernel(sum, operand, N(2));
  called_kernel(sum, operand, N(0));
  called_kernel(sum, operand, N(3));
  EXPECT(*sum, (float)52);
}

// == names_of_the_c_library
int abort(int value) { return value + 1; }
int strlen(int value) { return value + 2; }
float sinf(float value) { return value + 3; }
PROBE {
  EXPECT(abort(N(10)) + strlen(N(20)), 33);
  EXPECT(sinf(N(0)), (float)3);
}
