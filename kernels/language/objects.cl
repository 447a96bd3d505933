// Arrays, structs and unions: their initializers, and the address spaces that hold them.
typedef struct { char tag; int count; float2 point; short row[3]; } record_t;

// == missing_initializers_are_zero
PROBE {
  int cells[40] = {N(1), N(2)};
  record_t partly = {N(3)};
  float4 vectors[3] = {(float4)(N(5))};
  EXPECT(cells[N(1)] * 10 + cells[N(2)] + cells[N(39)], 20);
  EXPECT(partly.tag * 10 + partly.count + partly.row[N(2)], 30);
  EXPECT(partly.point, (float2)(0, 0));
  EXPECT(vectors[N(2)], (float4)(0, 0, 0, 0));
}

// == designated_initializers
PROBE {
  int cells[] = {[4] = N(7), N(8), [1] = N(9)};
  record_t named = {.row[1] = N(5), .tag = N(6), N(7)};
  union { char small; int large; } either = {.large = N(1000)};
  EXPECT(sizeof cells, 24);
  EXPECT(cells[N(5)] * 100 + cells[N(1)] * 10 + cells[N(3)], 890);
  EXPECT(named.row[N(1)] * 100 + named.tag * 10 + named.count, 567);
  EXPECT(either.large, 1000);
}

// == initializers_run_on_each_pass
PROBE {
  int total = 0;
  for (int pass = 0; pass < N(3); pass++) {
    int cells[4] = {1, 2, 3, 4};
    total += cells[N(2)];
    cells[N(2)] = 100;
  }
  EXPECT(total, 9);
}

// == compound_literals
int count_of(record_t record) { return record.count; }
PROBE {
  record_t swapped = {N(1), N(2)};
  swapped = (record_t){swapped.count, swapped.tag};
  EXPECT(swapped.tag * 10 + swapped.count, 21);
  EXPECT(count_of((record_t){.count = N(8)}), 8);
}

// == arrays_of_arrays
PROBE {
  short cube[2][3][4];
  for (int i = 0; i < 24; i++) cube[i / 12][i / 4 % 3][i % 4] = i * N(3);
  int flat[2][2] = {N(1), N(2), N(3), N(4)};
  EXPECT(cube[N(1)][N(2)][N(1)], 63);
  EXPECT((*cube[N(1)])[N(3)], 45);
  EXPECT(N(1)[flat][N(0)], 3);
}

// == arrays_of_vectors
PROBE {
  uchar3 colors[5];
  for (int i = 0; i < 5; i++) colors[i] = (uchar3)(i, 10 * i, 20 * i);
  colors[N(3)].zx = (uchar2)(1, 2);
  EXPECT(colors[N(3)], (uchar3)(2, 30, 1));
  EXPECT(colors[N(4)], (uchar3)(4, 40, 80));
}

// == large_private_array
PROBE {
  uint cells[256];
  for (int i = 0; i < N(256); i++) cells[i] = i * i + get_global_id(0);
  cells[N(255)] += cells[N(100)];
  EXPECT(cells[N(255)] - 2 * get_global_id(0), 75025);
}

// == assignment_copies
PROBE {
  record_t first = {N(1), N(2), (float2)(3, 4), {N(5), N(6), N(7)}}, second, third;
  record_t *same = N(1) ? &first : &second;
  third = second = first;
  second.row[N(2)] = 0;
  first = *same;
  EXPECT(first.row[2] * 100 + second.row[2] * 10 + third.row[2], 707);
  EXPECT((N(0) ? first : second).row[2], 0);
  EXPECT(third.point, (float2)(3, 4));
}

// == unions_reinterpret
PROBE {
  union { float real; uint bits; } word;
  union { int4 vector; int cells[4]; struct { int2 low, high; } halves; } quad;
  word.real = N(1);
  EXPECT(word.bits, 0x3f800000);
  word.bits += N(0x800000);
  EXPECT(word.real, (float)2);
  quad.vector = (int4)(N(1), N(2), N(3), N(4));
  EXPECT(quad.cells[N(1)], 2);
  EXPECT(quad.halves.high, (int2)(3, 4));
}

// == unions_reinterpret_in_global_memory
PROBE {
  global union { float real; uint bits; uchar bytes[4]; } *word = SCRATCH;
  word->bits = N(0x40404040);
  EXPECT(word->bytes[N(2)], 0x40);
  word->real = N(-2);
  EXPECT(word->bits, 0xc0000000);
}

// == bytes_follow_the_endianness
PROBE {
  union { uint word; uchar bytes[4]; } both = {N(0x01020304)};
#ifdef __ENDIAN_LITTLE__
  int lowest = 0;
#else
  int lowest = 3;
#endif
  EXPECT(both.bytes[lowest], 4);
}

// == narrow_stores_spare_their_neighbours
PROBE {
  global struct { uchar bytes[4]; ushort shorts[2]; char2 pairs[2]; } *cell = SCRATCH;
  for (int i = 0; i < 4; i++) cell->bytes[i] = 1;
  cell->shorts[0] = cell->shorts[1] = 2;
  cell->pairs[0] = cell->pairs[1] = (char2)(3);
  cell->bytes[N(1)] = 0xff;
  cell->shorts[N(0)] = 0xffff;
  cell->pairs[N(1)].x = -1;
  EXPECT(vload4(0, cell->bytes), (uchar4)(1, 255, 1, 1));
  EXPECT(vload2(0, cell->shorts), (ushort2)(0xffff, 2));
  EXPECT((char4)(cell->pairs[0], cell->pairs[1]), (char4)(3, 3, -1, 3));
}

// == constant_tables: constants=6
constant int squares[8] = {0, 1, 4, 9, [7] = 7 * 7};
__constant float4 corners[2] = {(float4)(1, 2, 3, 4), (float4)((float2)(5, 6), 7, 8)};
constant record_t records[] = {{1, 2, (float2)(3), {4}}, {.row = {5, 6, 7}}};
constant int *constant third_square = &squares[3];
KERNEL {
  constant short in_kernel[2][2] = {{1, -2}, {3, -4}};
  constant size_t computed = sizeof squares / 2 + (1 ? 3 : 4);
  EXPECT(squares[N(7)] + squares[N(5)], 49);
  EXPECT(corners[N(1)], (float4)(5, 6, 7, 8));
  EXPECT(records[N(1)].row[N(2)] * 10 + records[N(0)].row[N(0)], 74);
  EXPECT(third_square[N(-1)], 4);
  EXPECT(in_kernel[N(1)][N(1)], -4);
  EXPECT(computed, 19);
}

// == strings
constant char greeting[] = "one" "two\n";
KERNEL {
  constant char *literal = "a\0b";
  char copy[6] = "abc";
  copy[N(0)]++;
  EXPECT(greeting[N(3)], 116);
  EXPECT(sizeof greeting, 8);
  EXPECT(literal[N(2)], 98);
  EXPECT("xyz"[N(3)], 0);
  EXPECT(copy[N(0)] + copy[N(5)], 98);
}

// == one_object_in_each_space
constant record_t original = {1, 2, (float2)(3, 4), {5, 6, 7}};
KERNEL {
  __local record_t shared[4];
  __global record_t *stored = SCRATCH;
  __private record_t own = original;
  own.count += N(10);
  shared[get_local_id(0)] = own;
  shared[get_local_id(0)].row[N(1)] += 10;
  stored[N(1)] = shared[get_local_id(0)];
  own = stored[1];
  EXPECT(own.count * 100 + own.row[1], 1216);
  EXPECT(own.point, (float2)(3, 4));
}
