volatile global uint counter = 1000;

// The last work-item adds the number of work-items.
kernel void count_up(void) {
  if (get_global_id(0) == get_global_size(0) - 1) counter += get_global_size(0);
}

kernel void report(global uint *count) { *count = counter; }

global uint elements[3] = {10, 20, 30};
global uint *global chosen;

kernel void point_at(uint index) {
  chosen = &elements[index];
  elements[index] += index;
}

kernel void follow(global uint *value) { *value = chosen ? *chosen : 0; }
