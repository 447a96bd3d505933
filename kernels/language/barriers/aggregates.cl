// Private values of each kind stay alive across barriers. Each kernel takes a word apart, makes it
// impossible to load again, and gives back its own word and its neighbour's.

#define PARAMETERS global uint *data, global uint *seen, constant uint *identity
#define BEGIN \
  size_t me = get_local_id(0), id = get_global_id(0), next = (me + 1) % get_local_size(0); \
  uint v = data[id]
// Passes `value` to the neighbour through local memory.
#define PASS(type, value, word) \
  local type tile[64]; \
  tile[me] = value; \
  data[id - me + next] = 0; \
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
  type other = tile[next]; \
  seen[id] = word(other); \
  barrier(CLK_LOCAL_MEM_FENCE); \
  tile[me] = other; \
  data[id] = word(value)
// No work-item overwrites a word before all have read theirs.
#define READ barrier(CLK_GLOBAL_MEM_FENCE)

typedef struct { uchar low; uint middle; ushort high; } Padded;
typedef struct __attribute__((packed)) { uchar low; uint middle; ushort high; } Packed;
#define FROM_FIELDS(s) (s.low | s.middle << 8 | (uint)s.high << 24)

kernel void padded_struct(PARAMETERS) {
  BEGIN;
  Padded own = {v & 255, v >> 8 & 65535, v >> 24};
  READ;
  PASS(Padded, own, FROM_FIELDS);
}

kernel void packed_struct(PARAMETERS) {
  BEGIN;
  Packed own = {v & 255, v >> 8 & 65535, v >> 24};
  READ;
  PASS(Packed, own, FROM_FIELDS);
}

typedef struct { char tag; struct { uint3 lanes; uchar bytes[3]; } inner[2]; } Nested;
#define FROM_NESTED(s) (s.inner[s.tag].lanes.z ^ s.inner[1 - s.tag].bytes[2])

kernel void nested_struct(PARAMETERS) {
  BEGIN;
  Nested own = {v & 1};
  own.inner[own.tag].lanes.z = v & ~255u;
  own.inner[1 - own.tag].bytes[2] = v & 255;
  READ;
  PASS(Nested, own, FROM_NESTED);
}

typedef union { uchar bytes[4]; uint word; } Overlay;
#define FROM_OVERLAY(u) u.word

kernel void union_of_bytes(PARAMETERS) {
  BEGIN;
  Overlay own;
  own.word = ~v;
  READ;
  for (int i = 0; i < 4; i++) own.bytes[identity[i]] ^= 255;
  PASS(Overlay, own, FROM_OVERLAY);
}

#define ITSELF(word) word

kernel void booleans(PARAMETERS) {
  BEGIN;
  bool odd = v & 1, large = v >> 31, bits[3] = {v & 2, v & 4, v & 8};
  uint rest = v & 0x7ffffff0;
  READ;
  rest |= odd | (large ? 1u << 31 : 0);
  for (int i = 0; i < 3; i++) rest |= bits[identity[i]] << (i + 1);
  PASS(uint, rest, ITSELF);
}

kernel void matrix(PARAMETERS) {
  BEGIN;
  uchar digits[2][4];
  for (int i = 0; i < 8; i++) digits[i & 1][identity[i / 2]] = v >> 4 * i & 15;
  READ;
  uint word = 0;
  for (int i = 0; i < 8; i++) word |= (uint)digits[identity[i & 1]][i / 2] << 4 * i;
  PASS(uint, word, ITSELF);
}

// An address that is off its alignment spoils the word.
kernel void aligned_array(PARAMETERS) {
  BEGIN;
  uint words[3] __attribute__((aligned(64)));
  private uint *volatile address = words;
  words[identity[me % 3]] = v;
  READ;
  uint word = address[me % 3] + (uint)((size_t)address % 64);
  PASS(uint, word, ITSELF);
}

typedef struct { private uint *own; global uint *shared; constant uint *fixed; } Pointers;

kernel void struct_of_pointers(PARAMETERS) {
  BEGIN;
  uint high = v & ~0xffffu;
  seen[id] = v & 0xfffc;
  Pointers all[2] = {{&high, seen + id, identity + v % 4}, {&high, seen + id, identity + v % 4}};
  READ;
  Pointers chosen = all[identity[me & 1]];
  uint word = *chosen.own | *chosen.shared | *chosen.fixed;
  PASS(uint, word, ITSELF);
}

kernel void volatile_variable(PARAMETERS) {
  BEGIN;
  volatile uint own = v;
  READ;
  PASS(uint, own, ITSELF);
}
