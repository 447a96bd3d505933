// Variables and arguments in local memory.

#define EACH(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))

// What byte `at` of the group's array `array` holds.
uchar mark(uint array, uint at) { return get_group_id(0) * 101 + array * 37 + at * 3 + at / 251; }

void fill(local uchar *bytes, uint array, uint size) { EACH(i, size) bytes[i] = mark(array, i); }

// Each work-item reads bytes that others wrote.
global uchar *copy_out(global uchar *to, local uchar *bytes, uint size) {
  EACH(i, size) to[size - 1 - i] = bytes[size - 1 - i];
  return to + size;
}

// Eight arrays, whose bytes go to `out` one after another.
kernel void neighbours(global uchar *out, global uint *misaligned, local uchar *a, local uint16 *b,
                       local ushort *c, local float3 *d, uint4 sizes) {
  local uchar e[3];
  local int8 f[2];
  local short g;
  local uchar3 h[5];
  local uchar *volatile arrays[8] = {a, (local uchar *)b, (local uchar *)c, (local uchar *)d,
                                     e, (local uchar *)f, (local uchar *)&g, (local uchar *)h};
  uint lengths[8] = {sizes.x, sizes.y, sizes.z, sizes.w, sizeof e, sizeof f, sizeof g, sizeof h};
  uint alignments[8] = {1, 64, 2, 16, 1, 32, 2, 4}, total = 0, bad = 0;
  for (int i = 0; i < 8; i++) {
    fill(arrays[i], i, lengths[i]);
    total += lengths[i];
    bad |= ((size_t)arrays[i] % alignments[i] != 0) << i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out += get_group_id(0) * total;
  for (int i = 0; i < 8; i++) out = copy_out(out, arrays[i], lengths[i]);
  if (get_local_id(0) == 0) misaligned[get_group_id(0)] = bad;
}

kernel void one_argument(global uchar *out, local uchar *bytes, uint size) {
  fill(bytes, 0, size);
  barrier(CLK_LOCAL_MEM_FENCE);
  copy_out(out + get_group_id(0) * size, bytes, size);
}

#ifdef SIZE
kernel void one_variable(global uchar *out) {
  local uchar bytes[SIZE];
  fill(bytes, 0, SIZE);
  barrier(CLK_LOCAL_MEM_FENCE);
  copy_out(out + get_group_id(0) * SIZE, bytes, SIZE);
}
#endif
