global int table[256];

kernel void count(global int *out, int at) {
  *out = ++table[at];
}
