// A compound literal in a function is an object in private memory.

// == is_private
PROBE {
  private int *cells = (int[]){N(4), N(5), N(6)};
  cells[N(1)] += 10;
  EXPECT(cells[1], 15);
}
