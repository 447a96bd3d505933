// What a parent is told about the sub-groups of a block is what the child sees.
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// == count_and_size
KERNEL {
  global uint2 *seen = SCRATCH;
  void (^measure)(void) = ^{
    if (get_global_id(0) == 0) *seen = (uint2)(get_num_sub_groups(), get_max_sub_group_size());
  };
  uint group = min(get_kernel_work_group_size(measure), (uint)N(40));
  ndrange_t range = ndrange_1D(2 * group, group);
  uint2 told = (uint2)(get_kernel_sub_group_count_for_ndrange(range, measure),
                       get_kernel_max_sub_group_size_for_ndrange(range, measure));
  queue_t queue = get_default_queue();
  clk_event_t measured;
  if (enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, 0, NULL, &measured, measure) !=
      CLK_SUCCESS)
    return;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &measured, NULL, ^{
    EXPECT(as_int2(told - *seen), (int2)(0, 0));
  });
  release_event(measured);
}
