// Conversions between vectors, and scalars that outrank a vector's elements.

// == cast_to_unsigned_vector
KERNEL {
  int4 v = *out;
  *out = as_uint4(v).x; // good
  *out = ((uint4)v).x; // bad
}

// == cast_to_float_vector
KERNEL {
  int4 v = *out;
  *out = convert_float4(v).x; // good
  *out = ((float4)v).x; // bad
}

// == vector_assigned_to_another_type
KERNEL {
  int2 v = *out;
  short4 w = as_short4(v); // good
  short4 w = v; // bad
  *out = w.x;
}

// == sum_of_two_vector_types
KERNEL {
  int4 v = *out;
  *out = (v + (int4)(1)).x; // good
  *out = (v + (uint4)(1)).x; // bad
}

// == comparison_of_two_widths
KERNEL {
  int4 v = *out;
  *out = (v < v.wzyx).x; // good
  *out = (v < v.zyx).x; // bad
}

// == float_with_int_vector
KERNEL {
  int4 v = *out;
  *out = (v * 2).x; // good
  *out = (v * 2.0f).x; // bad
}

// == int_with_short_vector
KERNEL {
  short4 v = (short)*out;
  *out = (v + (short)*out).x; // good
  *out = (v + *out).x; // bad
}

// == unsigned_with_signed_vector
KERNEL {
  int4 v = *out;
  *out = (v + (ushort)*out).x; // good
  *out = (v + (uint)*out).x; // bad
}

// == reinterpreted_as_another_size
KERNEL {
  int4 v = *out;
  *out = as_float4(v).x; // good
  *out = as_float2(v).x; // bad
}
