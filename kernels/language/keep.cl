// A variable of a type, and a kernel that swaps it with a cell of a buffer.
#define KEEP(type)                                                                                 \
  global type kept_##type;                                                                         \
  kernel void exchange_##type(global type *cell) {                                                 \
    type old = kept_##type;                                                                        \
    kept_##type = *cell;                                                                           \
    *cell = old;                                                                                   \
  }
