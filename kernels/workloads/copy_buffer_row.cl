// shape holds the length of a row and the number of elements.
kernel void copy_rows(global const uint *from, global uint *to, global const uint *shape,
                      volatile global uint *writes) {
  uint columns = shape[0], total = shape[1];
  uint column = get_global_id(0);
  if (column >= columns)
    return;
  for (uint i = column; i < total; i += columns) {
    to[i] = from[i];
    atomic_inc(&writes[i]);
  }
}
