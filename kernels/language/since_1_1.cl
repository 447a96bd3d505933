// What every version of OpenCL C that `-cl-std` can select has.

// == address_spaces
constant int3 in_constant[2] = {(int3)(0), (int3)(1, 2, 3)};
void scale(int3 *vector, int factor) { *vector *= factor; }
KERNEL {
  local int3 in_local[4];
  global int3 *in_global = SCRATCH;
  int3 own = in_constant[N(1)];
  scale(&own, N(2));
  in_local[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  *in_global = in_local[3 - get_local_id(0)];
  EXPECT(*in_global, (int3)(2, 4, 6));
}

// == builtins
PROBE {
  global int *counter = SCRATCH;
  *counter = N(4);
  EXPECT(atomic_add(counter, 3), 4);
  EXPECT(clamp(*counter, 0, 5) + get_global_offset(0), 5);
  EXPECT(convert_uchar2_sat(fabs((float2)(N(-300), N(-3)))), (uchar2)(255, 3));
  EXPECT(shuffle((int2)(N(1), N(2)), (uint2)(1, 0)), (int2)(2, 1));
}
