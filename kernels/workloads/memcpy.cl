kernel void copy_ints(global int *to, global const int *from, int count) {
  for (int i = 0; i < count; i++)
    to[i] = from[i];
}
