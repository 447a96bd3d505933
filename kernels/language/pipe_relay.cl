// A pipe without an access qualifier is for reading.
void pass_inverted(pipe uint from, write_only pipe uint to, uint *stop) {
  if (read_pipe(from, stop) != 0) return;
  *stop = ~*stop;
  write_pipe(to, stop);
}

kernel void relay(pipe uint from, write_only pipe uint to, global uint *in_global, uint count) {
  local uint in_local;
  uint in_private, *stops[3] = {in_global, &in_local, &in_private};
  for (uint at = 0; at < count; at++) pass_inverted(from, to, stops[at % 3]);
}
