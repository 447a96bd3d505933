// The directives of C99, and the pragmas of OpenCL C.
#define TEXT(tokens) #tokens
#define EXPANDED_TEXT(tokens) TEXT(tokens)
#define JOIN(left, right) left##right
#define EXPANDED_JOIN(left, right) JOIN(left, right)

// == replacement
#define SUM 1 + 2
#define TWICE(x) ((x) + (x))
#define NOTHING
#define APPLY(function, x) function(x)
PROBE {
  int TWICE = 5;
  EXPECT(SUM * 3, 7);
  EXPECT(APPLY(TWICE, TWICE(SUM)) NOTHING, 12);
  EXPECT(TWICE, 5);
}

// == no_recursion
PROBE {
  int itself = N(1), ping = N(10), pong = N(100);
#define itself (itself + 1)
#define ping (pong + 1)
#define pong (ping + 2)
  EXPECT(itself, 2);
  EXPECT(ping, 13);
#undef itself
#undef ping
#undef pong
}

// == pasting
#define WIDTH 2
PROBE {
  EXPANDED_JOIN(int, WIDTH) JOIN(pair, WIDTH) = N(3);
  EXPECT(pairWIDTH, (int2)(3, 3));
  EXPECT(JOIN(0x, 1f) JOIN(<, <) JOIN(, 1), 62);
}

// == stringizing
#define LONGER_NAME 7
KERNEL {
  EXPECT(sizeof TEXT(LONGER_NAME), 12);
  EXPECT(EXPANDED_TEXT(LONGER_NAME)[N(0)], 55);
  EXPECT(sizeof TEXT(  a   +  b  ), 6);
  EXPECT(sizeof TEXT("\n"), 5);
}

// == conditionals
#define THREE 3
PROBE {
  int taken = 0;
#if THREE * 2 == 6 && defined THREE && !defined(NEVER_DEFINED) && NEVER_DEFINED == 0
  taken += 1;
#endif
#if THREE < 3
#error not taken
#elif THREE == 3
#ifndef THREE
  not even code
#else
  taken += 10;
#endif
#elif 1
  taken += 1000;
#else
#unknown directive in a skipped group
#endif
#undef THREE
#ifdef THREE
  taken += 1000;
#endif
#if -1 < 0 && -1 > 0u && (1 || 1 / 0) && 'A' == 65 && (0 ? 0 : 7 % 4 << 1) == 6
  taken += 100;
#endif
#
  EXPECT(taken, 111);
}

// == conditions_have_64_bits: int64
PROBE {
#if 0x7fffffff + 1 > 0 && 0xffffffff + 1 == 0x100000000
  int is_wide = 1;
#else
  int is_wide = 0;
#endif
  EXPECT(is_wide, 1);
}

// == comments_and_spliced_lines
#define SPL\
ICED 4 /* a comment
of two lines */ + 1
KERNEL {
  int value = SPLICED; // continues \
  value = 0;
  EXPECT(value, 5);
  EXPECT(sizeof "/* kept */ // too", 18);
  EXPECT(6 /*/ 2 */ / 3, 2);
}

// == digraphs
%:define FROM_DIGRAPH 8
PROBE {
  int cells<:2:> = <%1, FROM_DIGRAPH%>;
  EXPECT(cells<:1:>, 8);
}

// == line_and_file
KERNEL {
  int first = __LINE__;
  int second = __LINE__;
  EXPECT(second - first, 1);
#line 5000 "named.cl"
  EXPECT(__LINE__, 5000);
  EXPECT(sizeof __FILE__, 9);
  EXPECT(__FILE__[N(0)], 110);
}

// == unknown_pragmas_are_ignored
#pragma clvet has no meaning
_Pragma("clvet has none here either")
#pragma OPENCL EXTENSION cl_clvet_unknown : disable
PROBE {
  EXPECT(N(1), 1);
}

// == contraction_off
PROBE {
#pragma OPENCL FP_CONTRACT OFF
  // The square is 1 + 2^-12 + 2^-26, whose last term a rounded product loses.
  float x = as_float(N(0x3f800400)), rounded_square = as_float(N(0x3f800800));
  EXPECT(x * x - rounded_square, (float)0);
}

// == contraction_on
PROBE {
#pragma OPENCL FP_CONTRACT ON
  float x = N(3);
  {
#pragma OPENCL FP_CONTRACT DEFAULT
    EXPECT(x * x + x, (float)12);
  }
  EXPECT(x * x - x, (float)6);
}
