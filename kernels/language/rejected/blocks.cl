// Blocks that could not be resolved when the program is built.

// == assigned_later
KERNEL {
  int (^block)(void) = ^{ return 1; };
  if (*out) block = ^{ return 2; }; // bad
  *out = block();
}

// == without_an_initializer
int (^unset)(void) = ^{ return 1; }; // good
int (^unset)(void); // bad
KERNEL { *out = 1; }

// == declared_extern
int (^elsewhere)(void) = ^{ return 1; }; // good
extern int (^elsewhere)(void); // bad
KERNEL { *out = 1; }

// == captures_another_block
KERNEL {
  int (^first)(void) = ^{ return 1; };
  int (^second)(void) = ^{ return 2; }; // good
  int (^second)(void) = ^{ return first(); }; // bad
  *out = first() + second();
}
