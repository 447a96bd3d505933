kernel void parent(global uint *times) {
  clk_event_t child;
  if (enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64), 0, NULL,
                     &child, ^{}) != CLK_SUCCESS)
    return;
  capture_event_profiling_info(child, CLK_PROFILING_COMMAND_EXEC_TIME, times);
  release_event(child);
}
