kernel void print(global const uint *number) {
  printf("%u\n", *number);
}
