constant int offsets[2] = {100, 200};

static int own(void) {
  return VALUE;
}

int scaled(int x) {
  return x * own();
}

kernel void other(global int *out) {
  *out = own();
}
