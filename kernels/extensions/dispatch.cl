#define PACKED(f) (uint)(f(0) | f(1) << 8 | f(2) << 16)

// Each work-item leaves `value` and the shape of its launch in a grid of 16 by 16 by 4.
kernel void mark(global uint4 *grid, uint value) {
  if (grid)
    grid[(get_global_id(2) * 16 + get_global_id(1)) * 16 + get_global_id(0)] =
        (uint4)(value, PACKED(get_global_offset), PACKED(get_global_size), PACKED(get_local_size));
}

// The two areas overlap if either has room for fewer than `count` elements.
kernel void two_areas(global uint *out, volatile local uint *a, volatile local uint *b, uint count) {
  for (uint i = 0; i < count; i++) a[i] = i;
  for (uint i = 0; i < count; i++) b[i] = 3 * i + 1;
  for (uint i = 0; i < count; i++) out[i] = a[i] << 16 | b[i];
}

typedef struct {
  uint words[9];
} wide;

kernel void values(global uint *out, uchar small, uint4 vector, wide large) {
  out[0] = small;
  vstore4(vector, 0, out + 1);
  for (int i = 0; i < 9; i++) out[5 + i] = large.words[i];
}
