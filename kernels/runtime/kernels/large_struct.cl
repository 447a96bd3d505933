typedef struct { uint words[WORDS]; } large;

kernel void take(global uint *out, large x) {
  for (int i = 0; i < WORDS; i++) out[i] = x.words[i];
}
