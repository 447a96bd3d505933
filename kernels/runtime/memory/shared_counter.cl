kernel void count(global atomic_uint *counter, uint times) {
  for (uint i = 0; i < times; i++) {
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_all_svm_devices);
  }
}
