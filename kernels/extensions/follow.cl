// Each work-item reads the word at its address and inverts it.
kernel void follow(global const ulong *addresses, global uint *seen) {
  global uint *word = (global uint *)(uintptr_t)addresses[get_global_id(0)];
  seen[get_global_id(0)] = *word;
  *word = ~*word;
}

kernel void address_of(global uchar *pointer, global ulong *address) {
  *address = (uintptr_t)pointer;
}
