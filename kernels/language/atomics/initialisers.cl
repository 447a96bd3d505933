// Atomic objects at program scope.

#define IN_GROUP memory_order_relaxed, memory_scope_work_group

global atomic_int negative = ATOMIC_VAR_INIT(-42);
global atomic_uint large = ATOMIC_VAR_INIT(0x80000001u);
global atomic_float fraction = ATOMIC_VAR_INIT(1.5f);
global atomic_int unset;
global atomic_flag flag = ATOMIC_FLAG_INIT;

kernel void initialisers(global uint *seen) {
  seen[0] = atomic_load_explicit(&negative, IN_GROUP);
  seen[1] = atomic_load_explicit(&large, IN_GROUP);
  seen[2] = as_uint(atomic_load_explicit(&fraction, IN_GROUP));
  seen[3] = atomic_load_explicit(&unset, IN_GROUP);
  seen[4] = atomic_flag_test_and_set_explicit(&flag, IN_GROUP);
  seen[5] = atomic_flag_test_and_set_explicit(&flag, IN_GROUP);
}
