// The scalar types, their literals and their implicit conversions.

// == bool_is_zero_or_one: inf_nan
PROBE {
  bool high = N(256), none = N(0), fraction = N(1) * 0.5f, not_a_number = as_float(N(0x7fc00000));
  EXPECT(high, 1);
  EXPECT(none, 0);
  EXPECT(fraction, 1);
  EXPECT(not_a_number, 1);
  EXPECT((bool)-(float)N(0), 0);
  EXPECT(high + fraction, 2);
  EXPECT(true * 10 + false, 10);
  high += N(1);
  EXPECT(high, 1);
  EXPECT((float)high, (float)1);
}

// == bool_in_memory
PROBE {
  bool flags[4] = {N(2), N(0), N(-8), N(0)};
  struct { bool first; char between; bool second; } pair = {N(4), N(7), N(0)};
  flags[N(3)] = !flags[N(1)];
  EXPECT(flags[N(0)] + flags[N(2)] + flags[N(3)], 3);
  EXPECT(pair.first * 100 + pair.between * 10 + pair.second, 170);
}

// == char_is_signed
PROBE {
  char plain = N(-3);
  signed char with_sign = N(-3);
  unsigned char without_sign = N(-3);
  EXPECT(plain, -3);
  EXPECT(with_sign, -3);
  EXPECT(without_sign, 253);
  EXPECT('\xff', -1);
  EXPECT(plain >> 1, -2);
}

// == spellings_of_unsigned
PROBE {
  unsigned short narrow = N(-1);
  unsigned plain = N(-1);
  unsigned int spelled = N(-1);
  short int with_int = N(-1);
  ushort *same_narrow = &narrow;
  uint *same_plain = &plain;
  EXPECT(*same_narrow, 65535);
  EXPECT(*same_plain >> 31, 1);
  EXPECT(spelled > 0, 1);
  EXPECT(with_int, -1);
}

// == long_has_64_bits: int64
PROBE {
  long int wide = N(-2);
  unsigned long without_sign = N(-2);
  EXPECT(wide * 0x100000000, (long)-8589934592);
  EXPECT(without_sign, (ulong)0xfffffffffffffffe);
  EXPECT((long)(uint)N(-2), (long)0xfffffffe);
  EXPECT((uint)N(1) + wide < 0, 1);
  EXPECT(N(-1) < (ulong)1, 0);
  EXPECT((bool)((long)N(1) << 40), 1);
}

// == integer_promotion
PROBE {
  uchar big = N(200);
  char low = N(-128);
  ushort most = N(65535);
  EXPECT(big + big, 400);
  EXPECT(-low, 128);
  EXPECT(~big, -201);
  EXPECT(most + 1, 65536);
  EXPECT(big - most < 0, 1);
  EXPECT(sizeof(big + big) + sizeof(+low), 8);
}

// == usual_conversions
PROBE {
  int negative = N(-1);
  uint one = N(1);
  EXPECT(negative < one, 0);
  EXPECT(negative < (ushort)one, 1);
  EXPECT(negative / (one + 1), 0x7fffffff);
  EXPECT(N(7) / 2 * 2.0f, (float)6);
  EXPECT(N(7) * 0.5f, (float)3.5);
  EXPECT((N(1) ? negative : one) > 0, 1);
}

// == conversion_by_assignment
PROBE {
  int toward_zero = N(-11) * 0.25f;
  uchar low_byte = N(0x1234);
  float exact = N(16777215), from_unsigned = (uint)N(-256);
  EXPECT(toward_zero, -2);
  EXPECT(low_byte, 0x34);
  EXPECT(exact, (float)16777215);
  EXPECT(from_unsigned, (float)4294967040);
}

// == integer_literals
PROBE {
  EXPECT(0777 + 0x1F + 0XaB + 0, 713);
  EXPECT(0xffffffff > 0, 1);
  EXPECT(sizeof 0xffffffff + sizeof 2147483647 + sizeof 1u, 12);
  EXPECT(-1U > 0, 1);
}

// == long_literals: int64
PROBE {
  EXPECT(sizeof 2147483648 + sizeof 1l + sizeof 1UL + sizeof 0x100000000, 32);
  EXPECT(-2147483648 < 0, 1);
  EXPECT(0x8000000000000000 > 0, 1);
  EXPECT(18446744073709551615ul, (ulong)0xffffffffffffffff);
}

// == character_literals
PROBE {
  EXPECT('a', 97);
  EXPECT('\0' + '\n' + '\t' + '\\' + '\'', 150);
  EXPECT('\101' + '\x41', 130);
  EXPECT(sizeof 'a', 4);
}

// == float_literals
PROBE {
  EXPECT(1.5e2f + .25F + 2.f, (float)152.25);
  EXPECT(0x1.8p-1f, (float)0.75);
  EXPECT(as_uint(0x1.fffffep127f), 0x7f7fffff);
  EXPECT(as_uint(-0.0f), 0x80000000);
  EXPECT(sizeof 1.0f, 4);
}

// == double_literals: cl_khr_fp64
PROBE {
  EXPECT(sizeof 1.0 + sizeof(1.0f + 1.0), 16);
  EXPECT(as_ulong(0x1.0000000000001p0), (ulong)0x3ff0000000000001);
  EXPECT(N(16777217) + 0.5, (double)16777217.5);
  EXPECT((float)N(1) + 0x1p-40 > 1.0f, 1);
}

// == half_literals: cl_khr_fp16
PROBE {
  half one = N(1);
  EXPECT(sizeof 1.0h + sizeof(one + 1.0H) + sizeof(one + 1), 6);
  EXPECT(sizeof(one + 1.0f), 4);
  EXPECT(as_ushort(0x1.004p0h), 0x3c01);
  EXPECT(one + 0.5h, (half)1.5);
}

// == half_as_storage
PROBE {
  global half *halves = SCRATCH;
  vstore_half(N(3) * 0.5f, 0, halves + N(3));
  EXPECT(((global ushort *)halves)[3], 0x3e00);
  EXPECT((global char *)(halves + N(5)) - (global char *)halves, 10);
}

// == special_floats
PROBE {
  EXPECT(as_uint(MAXFLOAT), 0x7f7fffff);
  EXPECT(as_uint(HUGE_VALF), 0x7f800000);
  EXPECT(as_uint(-INFINITY), 0xff800000);
  EXPECT((as_uint(NAN) & 0x7fffffff) > 0x7f800000, 1);
  EXPECT(FP_ILOGB0 == INT_MIN || FP_ILOGB0 == -INT_MAX, 1);
  EXPECT(FP_ILOGBNAN == INT_MAX || FP_ILOGBNAN == INT_MIN, 1);
}

// == size_types
PROBE {
  EXPECT((size_t)N(-1) > 0, 1);
  EXPECT((uintptr_t)N(-1) > 0, 1);
  EXPECT((ptrdiff_t)N(-1) < 0, 1);
  EXPECT((intptr_t)N(-1) < 0, 1);
  EXPECT(sizeof(sizeof(int)) == sizeof(size_t), 1);
  EXPECT(sizeof(char) - N(2) > 0, 1);
}

// == enumerations
enum level { BELOW = -2, NEXT, FAR = 1 << 20, AFTER, SAME = NEXT };
PROBE {
  enum level chosen = N(1) ? AFTER : BELOW;
  int counted[FAR / 0x40000];
  EXPECT(NEXT, -1);
  EXPECT(SAME, -1);
  EXPECT(chosen, 0x100001);
  EXPECT((enum level)N(-2) < 0, 1);
  EXPECT(sizeof counted, 16);
}

// == scopes_and_typedefs
typedef uchar byte_t;
typedef byte_t row_t[3];
PROBE {
  int name = N(1);
  {
    typedef short byte_t;
    byte_t name = N(300);
    EXPECT(name, 300);
  }
  for (int name = N(5); name < 6; name++) EXPECT(name, 5);
  EXPECT(name, 1);
  EXPECT(sizeof(row_t), 3);
}

// == volatile_and_const
PROBE {
  volatile int changing = N(4);
  const int fixed = changing;
  volatile float4 lanes = (float)N(2);
  changing += fixed;
  lanes.z = 9;
  EXPECT(changing * 10 + fixed, 84);
  EXPECT(lanes, (float4)(2, 2, 9, 2));
}
