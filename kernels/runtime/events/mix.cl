// The host's model of this is `clvet_oracle::graph::mix`.
kernel void mix_in(global uint *to, global const uint *from, uint salt) {
  size_t me = get_global_id(0);
  to[me] = (to[me] * 31 + from[me]) ^ salt;
}
