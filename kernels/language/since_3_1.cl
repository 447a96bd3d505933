// What OpenCL C 3.1 adds: functions that were extensions need no pragma and no feature test.

// == bit_functions
PROBE {
  EXPECT(bitfield_insert(N(255), N(5), 2u, 4u), 215);
  EXPECT(bitfield_extract_signed(N(240), 4u, 4u), -1);
  EXPECT((int)bitfield_extract_unsigned(N(240), 4u, 4u), 15);
  EXPECT(bit_reverse(N(1610612736)), 6);
}

// == packed_dot_products
PROBE {
  uint ones = (uint)N(-1), counting = (uint)N(16909060);
  EXPECT((int)dot_4x8packed_uu_uint(ones, counting), 2550);
  EXPECT(dot_4x8packed_ss_int(ones, counting), -10);
  EXPECT(dot_acc_sat_4x8packed_us_int(ones, counting, N(2147483000)), 2147483647);
}

// == sub_group_functions
KERNEL {
  uint me = get_sub_group_local_id();
  int own = N(10) + (int)me;
  EXPECT(sub_group_shuffle(own, 0u), 10);
  EXPECT(sub_group_shuffle_xor(own, 0u) - own, 0);
  EXPECT(sub_group_shuffle_up(own, 0u) - own, 0);
  EXPECT(sub_group_shuffle_down(own, 0u) - own, 0);
  EXPECT(sub_group_rotate(own, 0) - own, 0);
  EXPECT(convert_int2(sub_group_broadcast((char2)((char)own, (char)3), 0u)), (int2)(10, 3));
}
