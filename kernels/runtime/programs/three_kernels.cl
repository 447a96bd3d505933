int helper(int x) {
  return x + 1;
}

// Each name is a prefix of the one before it.
kernel void step_10(global int *out) {
  *out = helper(9);
}

kernel void step_1(global int *out) {
  *out = helper(0);
}

kernel void step_(global int *out) {
  *out = helper(-1);
}
