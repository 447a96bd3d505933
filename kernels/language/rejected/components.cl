// Vector literals and components.

// == literal_too_short
KERNEL {
  int4 v = (int4)(1, 2, 3, 4); // good
  int4 v = (int4)(1, 2); // bad
  *out = v.x;
}

// == third_of_two
KERNEL {
  int2 v = *out;
  *out = v.y; // good
  *out = v.z; // bad
}

// == fourth_of_three
KERNEL {
  int3 v = *out;
  v.z = 1; // good
  v.w = 1; // bad
  *out = v.x;
}

// == number_past_the_end
KERNEL {
  int8 v = *out;
  *out = v.s7; // good
  *out = v.s8; // bad
}

// == repeated_on_the_left
KERNEL {
  int4 v = *out;
  v.xy = (int2)(1, 2); // good
  v.xx = (int2)(1, 2); // bad
  *out = v.x;
}

// == assigned_another_width
KERNEL {
  int4 v = *out;
  v.xy = (int2)(1); // good
  v.xy = (int4)(1); // bad
  *out = v.x;
}

// == selection_of_five
KERNEL {
  int4 v = *out;
  *out = ((int8)(v.xxxx, v.xyzw)).s7; // good
  *out = ((int8)(v.xxxxx, v.xyz)).s7; // bad
}

// == letters_mixed_with_numbers
KERNEL {
  int4 v = *out;
  v = v.s3210; // good
  v = v.w21x; // bad
  *out = v.x;
}

// == address_of_a_component
KERNEL {
  int4 v = *out;
  int *p = (int *)&v; // good
  int *p = (int *)&v.x; // bad
  *out = *p;
}

// == address_of_a_half
KERNEL {
  int4 v = *out;
  int2 *p = (int2 *)&v; // good
  int2 *p = (int2 *)&v.lo; // bad
  *out = p->x;
}
