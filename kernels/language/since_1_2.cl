// What OpenCL C 1.2 adds.

// == static_and_extern: c1.2
extern constant int declared_first;
extern int external(int);
static constant int internal = 20;
static inline int hidden(int value) { return value + internal + declared_first; }
constant int declared_first = 300;
int external(int value) { return hidden(value); }
KERNEL {
  EXPECT(external(N(1)), 321);
}

// == function_name: c1.2
int named(int at) { return sizeof __func__ * 1000 + __func__[at]; }
KERNEL {
  EXPECT(named(N(1)), 6097);
}
