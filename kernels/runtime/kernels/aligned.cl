#ifdef __EMBEDDED_PROFILE__
typedef int16 widest;
#else
typedef long16 widest;
#endif

// The addresses are volatile, or the compiler would answer from the alignment that it assumes.
kernel void in_global(global uint *out, uint at, global const widest *data) {
  volatile size_t address = (size_t)data;
  out[at] = address % sizeof(widest);
}

kernel void in_constant(global uint *out, uint at, constant widest *data) {
  volatile size_t address = (size_t)data;
  out[at] = address % sizeof(widest);
}
