// Each work-item keeps WORDS words of its own, which only an index from memory tells apart.

#define FILL \
  size_t id = get_global_id(0); \
  uint own[WORDS], seed = data[id]; \
  for (uint i = 0; i < WORDS; i++) own[i] = seed * (2 * i + 1)
#define USE data[id] = own[seed % WORDS] + own[(seed >> 16) % WORDS]

kernel void across_barrier(global uint *data) {
  FILL;
  barrier(CLK_GLOBAL_MEM_FENCE);
  USE;
}

kernel void without_barrier(global uint *data) {
  FILL;
  USE;
}
