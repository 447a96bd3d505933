// Each kernel takes every width of one type, with a char in between to upset the alignment, and
// stores the elements one after the other.
#define TAKE(T)                                                                                  \
  kernel void take_##T(global T *out, global char *between, T x1, char a, T##2 x2, char b,       \
                       T##3 x3, char c, T##4 x4, char d, T##8 x8, char e, T##16 x16) {           \
    out[0] = x1;                                                                                 \
    vstore2(x2, 0, out + 1);                                                                     \
    vstore3(x3, 0, out + 3);                                                                     \
    vstore4(x4, 0, out + 6);                                                                     \
    vstore8(x8, 0, out + 10);                                                                    \
    vstore16(x16, 0, out + 18);                                                                  \
    between[0] = a, between[1] = b, between[2] = c, between[3] = d, between[4] = e;              \
  }

TAKE(char)
TAKE(uchar)
TAKE(short)
TAKE(ushort)
TAKE(int)
TAKE(uint)
TAKE(float)

#ifndef SMALL_PARAMETERS
#if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64) || defined(__opencl_c_int64)
TAKE(long)
TAKE(ulong)
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
TAKE(double)
#endif
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
TAKE(half)
#endif
