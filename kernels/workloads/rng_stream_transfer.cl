#define M1 2147483647u
#define M2 2147462579u

typedef struct {
  uint g1[3], g2[3];
} State;

typedef struct {
  State current, initial, substream;
} Stream;

// Both moduli are below 2^31, so a sum fits in a uint and no 64-bit type is needed.
uint add_mod(uint a, uint b, uint m) { return a + b >= m ? a + b - m : a + b; }

uint shift_mod(uint a, int bits, uint m) {
  for (int i = 0; i < bits; i++)
    a = add_mod(a, a, m);
  return a;
}

void push(uint *g, uint newest) {
  g[2] = g[1];
  g[1] = g[0];
  g[0] = newest;
}

// One step of MRG31k3p.
uint draw(State *s) {
  uint x1 = add_mod(shift_mod(s->g1[1], 22, M1), shift_mod(s->g1[2], 7, M1), M1);
  uint x2 = add_mod(shift_mod(s->g2[0], 15, M2), shift_mod(s->g2[2], 15, M2), M2);
  x1 = add_mod(x1, s->g1[2], M1);
  x2 = add_mod(x2, s->g2[2], M2);
  push(s->g1, x1);
  push(s->g2, x2);
  return x1 > x2 ? x1 - x2 : x1 + (M1 - x2);
}

// Scaling by a power of two is exact, so contraction cannot change a sum of these.
float uniform_of(uint z) { return convert_float_rte(z) * 0x1p-31f; }

kernel void draw_twice(global const Stream *streams, global float *sums, global uint *draws,
                       global State *states) {
  size_t me = get_global_id(0);
  Stream stream = streams[me];
  uint first = draw(&stream.current), second = draw(&stream.current);
  sums[me] = uniform_of(first) + uniform_of(second);
  draws[2 * me] = first;
  draws[2 * me + 1] = second;
  states[me] = stream.current;
}
