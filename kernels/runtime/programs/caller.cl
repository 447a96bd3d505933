extern constant int offsets[2];
int scaled(int x);

// callee.cl has a function of this name too.
static int own(void) {
  return VALUE;
}

kernel void answer(global int *out) {
  *out = scaled(own()) + offsets[1];
}
