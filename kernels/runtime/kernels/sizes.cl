typedef int count;
typedef short2 pair;
typedef struct { int a, b, c; } triple;
typedef union { int a; short b; } either;

kernel void sized(global int *out, char a, int b, float c, int3 d, char16 e, count f, pair g,
                  triple h, either i) {
  *out = a + b + (int)c + d.z + e.sf + f + g.y + h.c + i.a;
}
