#ifdef EXTRA
kernel void differs(global int *out, int extra) {
  *out = extra;
}
#else
kernel void differs(global int *out) {
  *out = 1;
}
#endif
