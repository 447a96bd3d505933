kernel void count(volatile global uint *counter) {
  atomic_inc(counter);
}
