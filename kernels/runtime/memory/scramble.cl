// Changes every byte in a way that loses nothing. The source may be the destination.
kernel void scramble(global uchar *to, uint to_offset, global const uchar *from, uint from_offset,
                     uchar key) {
  size_t at = get_global_id(0);
  to[to_offset + at] = (uchar)((from[from_offset + at] * 5 + key) ^ at);
}
