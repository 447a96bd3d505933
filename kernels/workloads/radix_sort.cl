#define GROUP 64
#define DIGITS 16

// A pair is a key and a value. Work-items past the end get a digit that no key has.
uint digit_of(global const uint2 *pairs, uint len, uint shift) {
  uint at = get_global_id(0);
  return at < len ? pairs[at].x >> shift & (DIGITS - 1) : DIGITS;
}

uint count(local const uchar *digits, uint end, uint digit) {
  uint found = 0;
  for (uint at = 0; at < end; at++)
    found += digits[at] == digit;
  return found;
}

// Counts are ordered by digit and then by group, so that their prefix sums are places.
kernel void count_digits(global uint *counts, global const uint2 *from, uint len, uint shift) {
  local uchar digits[GROUP];
  uint id = get_local_id(0);
  digits[id] = digit_of(from, len, shift);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < DIGITS)
    counts[id * get_num_groups(0) + get_group_id(0)] = count(digits, GROUP, id);
}

kernel void scatter(global const uint *places, global const uint2 *from, uint len, uint shift,
                    global uint2 *to) {
  local uchar digits[GROUP];
  uint id = get_local_id(0), digit = digit_of(from, len, shift);
  digits[id] = digit;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (digit == DIGITS)
    return;
  uint place = places[digit * get_num_groups(0) + get_group_id(0)] + count(digits, id, digit);
  // Only a wrong count leads past the end.
  if (place < len)
    to[place] = from[get_global_id(0)];
}
