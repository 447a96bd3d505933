enum { RETURNS, EXCESS, CALLED, LOOP, DIVERGENT, NAMED_FORMAT };

constant char NAMED[] = "named %d\n";

void inner(int value) { printf("inner %d\n", value); }

int outer(int value) {
  printf("outer %d\n", value);
  inner(value + 1);
  return value + 2;
}

kernel void print(uint what, int value, global int *results) {
  int id = get_global_id(0);
  switch (what) {
  case RETURNS:
    results[0] = printf("text\n");
    results[1] = printf("%d\n", value);
    results[2] = printf("%d %s %v2hld\n", value, "and", (int2)(value));
    results[3] = printf("");
    break;
  case EXCESS:
    printf("%d\n", results[0]++, results[1]++, outer(value));
    break;
  case CALLED:
    inner(value);
    printf("kernel %d\n", outer(value));
    break;
  case LOOP:
    for (int i = 0; i < value; i++)
      printf("%d\n", i);
    break;
  case DIVERGENT:
    if (id % 3 == 0)
      printf("a%d\n", id);
    else
      for (int i = 0; i < id % 4; i++)
        printf("b%x\n", id + i);
    break;
  case NAMED_FORMAT:
    printf(NAMED, value);
    break;
  }
}
