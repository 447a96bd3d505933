// Operators on scalars, and the corners of those on vectors that whole numbers do not reach.

// == precedence
PROBE {
  int two = N(2), three = N(3);
  EXPECT(two + three * 4 - 10 / two % three, 12);
  EXPECT(two << three - 1, 8);
  EXPECT(two | three & 4 ^ 1, 3);
  EXPECT(two < three == three > two, 1);
  EXPECT(two & three == three, 0);
  EXPECT(20 - two - three, 15);
  EXPECT(!two + ~three * -two, 8);
  EXPECT(two || three && 0, 1);
}

// == division_truncates
PROBE {
  EXPECT(N(-7) / N(2), -3);
  EXPECT(N(-7) % N(2), -1);
  EXPECT(N(7) % N(-2), 1);
  EXPECT(N(-7) / 4, -1);
  EXPECT(N(-7) % 4, -3);
}

// == division_by_zero_does_not_trap
KERNEL {
  volatile global int4 *unspecified = SCRATCH;
  int zero = N(0), lowest = N(-2147483648), minus_one = N(-1);
  // Literals would let a compiler refuse the division, so these pass through memory.
  unspecified[0] = (int4)(zero, lowest, minus_one, 5);
  int4 v = unspecified[0];
  unspecified[1] = (int4)(v.w / v.x, v.y / v.x, v.y / v.z, (uint)v.w / (uint)v.x);
  unspecified[2] = v.wwyy / v.xwzw;
  EXPECT(v.w + 1, 6);
}

// == scalar_shifts_promote_and_wrap
PROBE {
  uchar byte = N(0x81);
  short negative = N(-256);
  EXPECT(byte << N(8), 0x8100);
  EXPECT(byte << N(33), 0x102);
  EXPECT(negative >> N(20), -1);
  EXPECT(N(1) << N(-1), 0x80000000);
  EXPECT(N(-64) >> N(35), -8);
  EXPECT((uint)N(-64) >> N(60), 15);
  EXPECT(sizeof(byte << 1), 4);
  byte <<= N(9);
  EXPECT(byte, 0);
}

// == long_shifts_wrap: int64
PROBE {
  EXPECT((long)N(1) << N(97), (long)0x200000000);
  EXPECT((long)N(-256) >> N(68), (long)-16);
  EXPECT(N(1) << (long)N(33), 2);
  EXPECT(sizeof(1 << 1l), 4);
}

// == truth_is_an_int_of_one
PROBE {
  float half_of_one = N(1) * 0.5f;
  EXPECT((N(3) > N(2)) + (N(4) && N(8)) + (N(0) || N(-5)) + !N(0), 4);
  EXPECT(half_of_one && N(1), 1);
  EXPECT(!half_of_one, 0);
  EXPECT(sizeof((char)1 < (char)2) + sizeof(1.0f && 1.0f) + sizeof(!(char)1), 12);
}

// == scalars_short_circuit
PROBE {
  int steps = 0;
  EXPECT(N(0) && (steps += 1), 0);
  EXPECT(N(1) || (steps += 2), 1);
  EXPECT(N(1) && (steps += 4), 1);
  EXPECT(N(0) || (steps += 8), 1);
  EXPECT(N(0) ? (steps += 16) : (steps += 32), 44);
  EXPECT(steps, 44);
}

// == scalar_condition_evaluates_one_vector
PROBE {
  int2 left = N(1), right = N(2);
  EXPECT(N(0) ? left++ : right++, (int2)(2, 2));
  EXPECT((int4)(left, right), (int4)(1, 1, 3, 3));
}

// == nan_and_negative_zero: inf_nan
PROBE {
  float unordered = as_float(N(0x7fc00000)), zero = as_float(N(-2147483648));
  float4 mixed = (float4)(unordered, zero, 0.0f, 1.0f);
  EXPECT((unordered == unordered) + (unordered < 1) + (unordered >= 1), 0);
  EXPECT(unordered != unordered, 1);
  EXPECT(!unordered + !zero * 2, 2);
  EXPECT(mixed == mixed, (int4)(0, -1, -1, -1));
  EXPECT(mixed != 0.0f, (int4)(-1, 0, 0, -1));
  EXPECT(!mixed, (int4)(0, -1, -1, 0));
  EXPECT(mixed && mixed, (int4)(-1, 0, 0, -1));
  EXPECT(mixed || 0.0f, (int4)(-1, 0, 0, -1));
  EXPECT(as_uint2(-mixed.yz), (uint2)(0, 0x80000000));
}

// == increments
PROBE {
  int counter = N(5), cells[3] = {N(10), N(20), N(30)}, at = N(0);
  uchar byte = N(255);
  EXPECT(counter++, 5);
  EXPECT(++counter, 7);
  EXPECT(counter--, 7);
  EXPECT(--counter, 5);
  EXPECT(++byte, 0);
  EXPECT(byte--, 0);
  EXPECT(byte, 255);
  EXPECT(cells[at++]++, 10);
  EXPECT(cells[0] * 10 + at, 111);
}

// == compound_assignment_converts_afterwards
PROBE {
  uchar byte = N(200);
  char negative = N(-100);
  int whole = N(7);
  EXPECT(byte += N(100), 44);
  EXPECT(byte /= N(-1), 212);
  EXPECT(negative /= (uchar)N(200), 0);
  EXPECT(whole *= 1.5f, 10);
  EXPECT(whole %= N(4), 2);
  EXPECT(whole <<= N(34), 8);
}

// == compound_assignment_evaluates_once
PROBE {
  int4 cells[2] = {(int4)(N(1)), (int4)(N(2))};
  int at = N(0);
  cells[at++].zx += (int2)(10, 20);
  cells[at++].odd++;
  EXPECT(at, 2);
  EXPECT(cells[0], (int4)(21, 1, 11, 1));
  EXPECT(cells[1], (int4)(2, 3, 2, 3));
}

// == chained_assignment
PROBE {
  int whole;
  uchar byte;
  float2 pair;
  pair = whole = byte = N(300);
  EXPECT(whole, 44);
  EXPECT(pair, (float2)(44, 44));
}

// == components_swap_in_one_assignment
PROBE {
  int4 v = (int4)(N(1), N(2), N(3), N(4));
  v.xy = v.yx;
  EXPECT(v, (int4)(2, 1, 3, 4));
  v.wzyx = v;
  EXPECT(v, (int4)(4, 3, 1, 2));
  (v).hi = N(9);
  EXPECT(v, (int4)(4, 3, 9, 9));
}

// == components_of_expressions
int4 counting_from(int first) { return first + (int4)(0, 1, 2, 3); }
PROBE {
  int4 v = counting_from(N(1));
  EXPECT(counting_from(N(5)).wx, (int2)(8, 5));
  EXPECT((v * v).odd, (int2)(4, 16));
  EXPECT(((int8)(v, -v)).s7250, (int4)(-4, 3, -2, 1));
  EXPECT((+v).z, 3);
}

// == comma_inside_a_literal
PROBE {
  int steps = N(0);
  EXPECT((int2)((steps++, N(7))), (int2)(7, 7));
  EXPECT((int4)(steps++), (int4)(1, 1, 1, 1));
  EXPECT(steps, 2);
  EXPECT((steps *= 3, steps += 1, steps), 7);
}

// == narrow_vectors_do_not_promote
PROBE {
  uchar4 bytes = (uchar)N(200);
  EXPECT((bytes + bytes) >> (uchar)1, (uchar4)(72, 72, 72, 72));
  EXPECT(~bytes, (uchar4)(55, 55, 55, 55));
  EXPECT(-bytes, (uchar4)(56, 56, 56, 56));
  EXPECT(sizeof(bytes * bytes), 4);
}

// == int_widens_to_higher_ranks
PROBE {
  EXPECT((float2)(0.5f, 1.5f) * N(-2), (float2)(-1, -3));
  EXPECT((uint2)(1, 2) + N(-2), (uint2)(0xffffffff, 0));
  EXPECT((int2)(1, 2) + (ushort)N(-2), (int2)(65535, 65536));
}

// == unused_fourth_component_divides_nothing
PROBE {
  int3 top = (int3)(N(9), N(8), N(7)), bottom = (int3)(N(3), N(2), N(1));
  EXPECT(top / bottom, (int3)(3, 4, 7));
  EXPECT(top % bottom, (int3)(0, 0, 0));
}

// == sizeof_evaluates_nothing
PROBE {
  int steps = N(0), grid[3][5];
  EXPECT(sizeof(steps++) + sizeof grid[steps++], 24);
  EXPECT(sizeof grid / sizeof **grid, 15);
  EXPECT(sizeof "four", 5);
  EXPECT(steps, 0);
}
