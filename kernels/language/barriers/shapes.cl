// Barriers in groups of any size and number of dimensions.

#define BEGIN_ANYWHERE \
  uint x = get_local_id(0), y = get_local_id(1), z = get_local_id(2); \
  uint width = get_local_size(0), height = get_local_size(1), depth = get_local_size(2); \
  uint me = (z * height + y) * width + x, n = width * height * depth; \
  uint row = get_global_id(2) * get_global_size(1) + get_global_id(1); \
  uint id = row * get_global_size(0) + get_global_id(0), v = data[id]; \
  local uint *tile = spare

kernel void rounds_of_exchanges(PARAMETERS) {
  BEGIN_ANYWHERE;
  for (uint i = 0; i < rounds; i++) {
    EXCHANGE;
    if (y == i) v += x + 5 * z;
  }
  END;
}

kernel void branch_on_group(PARAMETERS) {
  BEGIN_ANYWHERE;
  uint kept = v >> x % 7;
  if ((get_group_id(0) + get_group_id(1)) % 2 == never) {
    tile[me] = v;
    SYNC;
    v = tile[n - 1 - me];
  }
  data[id] = v + kept + get_local_id(1) + 3 * get_local_id(2);
}
