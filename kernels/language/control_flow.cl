// Functions of two random words. suite/language/control_flow.rs has the twin of each.
uint fold_in(uint state, uint value) { return state * 31 + value; }

// == else_if_chain
uint else_if_chain(uint a, uint b) {
  if (a & 1) b = fold_in(b, 0);
  else if (a & 2) b = fold_in(b, 1);
  else if (a & 4) b = fold_in(b, 2);
  else if (a & 8) b = fold_in(b, 3);
  else b = fold_in(b, 4);
  return b;
}

// == dangling_else
uint dangling_else(uint a, uint b) {
  if (a & 1)
    if (a & 2) b = fold_in(b, 1);
    else b = fold_in(b, 2);
  return b;
}

// == short_circuit
bool traced(uint *trace, uint word, uint at) {
  *trace = fold_in(*trace, at);
  return word >> at & 1;
}
uint short_circuit(uint a, uint b) {
  bool holds = (traced(&b, a, 0) && (traced(&b, a, 1) || !traced(&b, a, 2))) ||
               (traced(&b, a, 3) && traced(&b, a, 4));
  return fold_in(b, holds);
}

// == nested_ternary
uint nested_ternary(uint a, uint b) { return a & 2 ? a & 1 ? a ^ b : b >> 3 : a & 1 ? ~b : b; }

// == switch_dense
uint switch_dense(uint a, uint b) {
  switch (a % 11) {
  case 0: return 7;
  case 1: case 5: return 1;
  case 2: case 4: case 6: return 8;
  default: return b;
  case 3: return 2;
  case 7: return 3;
  }
}

// == switch_sparse
uint switch_sparse(uint a, uint b) {
  switch ((int)(1u << a % 32)) {
  case 1: b ^= 1; break;
  case 0x100: case 0x200: b ^= 2; break;
  case 0x10000: b ^= 3; break;
  case INT_MIN: b ^= 4; break;
  case -1: b ^= 5; break;
  }
  return b;
}

// == switch_fall_through
uint switch_fall_through(uint a, uint b) {
  switch ((uchar)(a % 6)) {
  case 0: b = fold_in(b, 0);
  case 1: b = fold_in(b, 1);
  case 2: b = fold_in(b, 2);
  default: b = fold_in(b, 3);
  case 4: case 5:;
  }
  return b;
}

// == switch_in_loop
uint switch_in_loop(uint a, uint b) {
  for (uint turn = 0; turn < 8; turn++) {
    switch (a >> 3 * turn & 7) {
    case 0: case 1: continue;
    case 2: b = fold_in(b, 100); break;
    case 3: return b;
    }
    b = fold_in(b, turn);
  }
  return b;
}

// == for_count
uint for_count(uint a, uint b) {
  for (uint i = 0; i < a % 19; i++) b = fold_in(b, i);
  return b;
}

// == while_count
uint while_count(uint a, uint b) {
  uint left = a % 19, i = 0;
  while (left--) b = fold_in(b, i++);
  return b;
}

// == do_while
uint do_while(uint a, uint b) {
  uint i = 0;
  do b = fold_in(b, i);
  while (++i < a % 5);
  return b;
}

// == count_down
uint count_down(uint a, uint b) {
  for (int i = a % 23; i >= 0; i -= 3) b = fold_in(b, i);
  return b;
}

// == narrow_counter
uint narrow_counter(uint a, uint b) {
  uchar end = 250 + a % 13;
  for (uchar i = 250; i != end; i++) b = fold_in(b, i);
  return b;
}

// == sum_in_closed_form
uint sum_in_closed_form(uint a, uint b) {
  for (uint i = 0; i < a % 100; i++) b += i * i;
  return b;
}

// == break_early
uint break_early(uint a, uint b) {
  uint both = a & b;
  for (uint i = 0;; i++) {
    if (i == 20) break;
    if (both >> i & 1) break;
    b = fold_in(b, i);
  }
  return b;
}

// == return_from_loop
uint return_from_loop(uint a, uint b) {
  uint both = a & b;
  for (uint i = 0; i < 20; i++) {
    if (both >> i & 1) return b;
    b = fold_in(b, i);
  }
  return b;
}

// == continue_in_for
uint continue_in_for(uint a, uint b) {
  for (uint i = 0; i < 12; i++) {
    if (!(a >> i & 1)) continue;
    b = fold_in(b, i);
  }
  return b;
}

// == continue_in_do
uint continue_in_do(uint a, uint b) {
  uint i = 0;
  do {
    if (!(a >> i & 1)) continue;
    b = fold_in(b, i);
  } while (++i < 12);
  return b;
}

// == triangular_nest
uint triangular_nest(uint a, uint b) {
  for (uint i = 0; i < a % 7; i++)
    for (uint j = 0; j < i; j++) b = fold_in(b, i ^ j);
  return b;
}

// == goto_out_of_nest
uint goto_out_of_nest(uint a, uint b) {
  for (uint i = 0; i < 16; i += 4)
    for (uint j = i; j < i + 4; j++) {
      if ((a >> j & 7) == 7) goto done;
      b = fold_in(b, j);
    }
done:
  return b;
}

// == goto_forward
uint goto_forward(uint a, uint b) {
  if (a % 4 == 3) goto three;
  if (a % 4 == 1) goto one;
  if (a % 4 == 2) goto two;
  b = fold_in(b, 0);
one:
  b = fold_in(b, 1);
two:
  b = fold_in(b, 2);
three:
  return b;
}

// == goto_loop
uint goto_loop(uint a, uint b) {
  uint i = 0;
again:
  if (i < a % 19) {
    b = fold_in(b, i++);
    goto again;
  }
  return b;
}

// == invariant_branch
uint invariant_branch(uint a, uint b) {
  bool is_odd = b & 1;
  for (uint i = 0; i < a % 9; i++) {
    if (is_odd) b = fold_in(b, i);
    else b = fold_in(b, ~i);
  }
  return b;
}

// == rotating_variables
uint rotating_variables(uint a, uint b) {
  uint x = a, y = b, z = a ^ b;
  for (uint i = 0; i < a % 10; i++) {
    uint first = x;
    x = y;
    y = z;
    z = first;
  }
  return x;
}

// == value_from_last_round
uint value_from_last_round(uint a, uint b) {
  uint before, i = 0;
  do {
    before = b;
    b = fold_in(b, i);
  } while (i++ < a % 8);
  return before ^ b;
}

// == greatest_common_divisor
uint greatest_common_divisor(uint a, uint b) {
  for (a %= 1000, b %= 1000; b;) {
    uint rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// == guarded_division
uint guarded_division(uint a, uint b) { return a % 3 ? b / (a % 3) : 77; }

// == insertion_sort
uint insertion_sort(uint a, uint b) {
  uchar digits[8];
  for (int i = 0; i < 8; i++) {
    uchar digit = a >> 4 * i & 15;
    int at = i;
    for (; at > 0 && digits[at - 1] > digit; at--) digits[at] = digits[at - 1];
    digits[at] = digit;
  }
  for (int i = 0; i < 8; i++) b = fold_in(b, digits[i]);
  return b;
}
