typedef struct { char a; } tiny;
typedef struct { char a[3]; } odd;
typedef struct { float a, b; } floats;
typedef struct { char a; int b; short c; } padded;
typedef struct { char a; int4 b; char c; } vector;
typedef struct { short a; padded b[2]; char c; } nested;
typedef struct __attribute__((packed)) { char a; int b; short c; } tight;
typedef struct { char a; int b __attribute__((aligned(32))); } spread;
typedef union { char a; int b[3]; } either;

// The struct sits between two chars, which show whether it took the right room.
#define TAKE(T)                                                                          \
  kernel void take_##T(global T *out, global char *around, char before, T x, char after) { \
    *out = x;                                                                            \
    around[0] = before, around[1] = after;                                               \
  }

TAKE(tiny)
TAKE(odd)
TAKE(floats)
TAKE(padded)
TAKE(vector)
TAKE(nested)
TAKE(tight)
TAKE(spread)
TAKE(either)
