kernel void put(global uint *out, uint at, uint value) {
  out[at] = value;
}

kernel void are_null(global uint *out, global uint *a, constant uint *b) {
  out[0] = a == 0;
  out[1] = b == 0;
}

kernel void aliased(global uint *a, global uint *b) {
  a[0] = 1;
  b[0] += 2;
  a[1] = a[0];
}

typedef struct { uint words[4]; } block;

// Every work-item changes its own copy of the arguments.
kernel void modify(global uint *out, uint value, block x) {
  size_t me = get_global_id(0);
  value += me;
  x.words[me % 4] += value;
  out[me] = x.words[0] + x.words[1] + x.words[2] + x.words[3];
}

// Fills three local arguments and a local variable, and then counts what was overwritten.
kernel void areas(global uint *out, local uchar *bytes, uint byte_count, local int16 *vectors,
                  local uint *words, uint word_count) {
  local uint own[5];
  volatile local uchar *b = bytes;
  volatile local uint *v = (local uint *)vectors, *w = words, *o = own;
  for (uint i = 0; i < byte_count; i++) b[i] = i;
  for (uint i = 0; i < 16; i++) v[i] = 0x10000000 + i;
  for (uint i = 0; i < word_count; i++) w[i] = 0x20000000 + i;
  for (uint i = 0; i < 5; i++) o[i] = 0x30000000 + i;
  uint wrong = 0;
  for (uint i = 0; i < byte_count; i++) wrong += b[i] != (uchar)i;
  for (uint i = 0; i < 16; i++) wrong += v[i] != 0x10000000 + i;
  for (uint i = 0; i < word_count; i++) wrong += w[i] != 0x20000000 + i;
  for (uint i = 0; i < 5; i++) wrong += o[i] != 0x30000000 + i;
  out[0] = wrong;
  volatile size_t address = (size_t)vectors;
  out[1] = address % sizeof(int16);
}

kernel void unused_local(global uint *out, local uint *unused) {
  *out = 1;
}

kernel void no_arguments(void) {}
