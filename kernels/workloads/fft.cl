// One pass of Stockham's transform, with a work-item for each result. It joins `radix` transforms
// of length `done` into one. `roots` holds the powers of exp(-2 pi i / len).
kernel void fft_pass(global float2 *to, global const float2 *from, global const float2 *roots,
                     uint len, uint done, uint radix) {
  uint at = get_global_id(0), joined = done * radix;
  if (at >= len)
    return;
  uint frequency = at % joined, first = at / joined * done + frequency % done;
  float2 sum = 0.0f;
  for (uint part = 0; part < radix; part++) {
    uint turn = part * frequency % joined * (len / joined);
    float2 x = from[first + part * (len / radix)], root = roots[turn];
    sum += x.xx * root + x.yy * (float2)(-root.y, root.x);
  }
  to[at] = sum;
}
