// Address spaces: what each may hold, and which pointers convert.

// == qualified_result
int plain_result(void) { return 1; } // good
private int plain_result(void) { return 1; } // bad
KERNEL { *out = plain_result(); }

// == two_spaces
KERNEL {
  local int cell; // good
  private local int cell; // bad
  cell = *out;
}

// == write_to_constant
constant int read_only_cell = 3;
KERNEL {
  *out = read_only_cell; // good
  read_only_cell = *out; // bad
}

// == local_in_an_inner_scope
KERNEL {
  local int cell; // good
  if (*out) {
    local int cell; // bad
    cell = 1;
  }
}

// == global_without_static
KERNEL {
  private int cell; // good
  global int cell; // bad
  cell = *out;
}

// == argument_without_a_space
kernel void takes_a_pointer(global int *cell) { *cell = 1; } // good
kernel void takes_a_pointer(int *cell) { *cell = 1; } // bad

// == initialized_local
KERNEL {
  local int cell; // good
  local int cell = 1; // bad
  cell = *out;
}

// == uninitialized_constant
constant int without_value = 0; // good
constant int without_value; // bad
KERNEL { *out = without_value; }

// == constant_from_a_variable
KERNEL {
  constant int cell = 1; // good
  constant int cell = *out; // bad
  *out = cell;
}

// == global_assigned_to_local
KERNEL {
  global int *p = out; // good
  local int *p = out; // bad
  *p = 1;
}

// == global_assigned_to_constant
KERNEL {
  const global int *p = out; // good
  constant int *p = out; // bad
  *out = p[1];
}

// == global_cast_to_local
KERNEL {
  *(global char *)out = 1; // good
  *(local char *)out = 1; // bad
}

// == constant_assigned_to_unqualified
constant int pointed_to = 1;
KERNEL {
  constant int *p = &pointed_to; // good
  const int *p = &pointed_to; // bad
  *out = *p;
}

// == disjoint_pointers_compared
KERNEL {
  local int cell;
  *out = out == out + 1; // good
  *out = out == &cell; // bad
}

// == disjoint_pointers_selected
KERNEL {
  local int cell;
  *(*out ? out : out + 1) = 1; // good
  *(*out ? out : &cell) = 1; // bad
}

// == nested_pointer_assigned
KERNEL {
  global int *local held;
  global int *local *p = &held; // good
  local int *local *p = &held; // bad
  *p = 0;
}

// == generic_assigned_to_global: __opencl_c_generic_address_space
KERNEL {
  int *anywhere = out;
  global int *p = (global int *)anywhere; // good
  global int *p = anywhere; // bad
  *p = 1;
}

// == constant_cast_to_generic: __opencl_c_generic_address_space
constant int cast_from = 1;
KERNEL {
  *out = *(const int *)out; // good
  *out = *(const int *)&cast_from; // bad
}
