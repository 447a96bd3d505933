// Parents and their children. Every work-item of a parent has children of its own, and a result
// that no child writes fails its probe.
#define QUEUE get_default_queue()
#define AT_ONCE CLK_ENQUEUE_FLAGS_NO_WAIT
#define AFTERWARDS CLK_ENQUEUE_FLAGS_WAIT_KERNEL
#define ONE ndrange_1D(1)

// == reports_success
KERNEL {
  int status = enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ EXPECT(N(1), 1); });
  EXPECT(status == CLK_SUCCESS, 1);
}

// == captures_are_copied_at_the_enqueue
KERNEL {
  char narrow = N(-3);
  float16 wide = N(4);
  short3 three = (short3)(1, 2, (short)N(3));
  struct { char tag; int cells[20]; } whole = {5, {[19] = N(6)}};
  enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{
    EXPECT(narrow, -3);
    EXPECT(wide.s0f, (float2)(4, 4));
    EXPECT(three, (short3)(1, 2, 3));
    EXPECT(whole.tag * 10 + whole.cells[N(19)], 56);
  });
  narrow = whole.cells[19] = 0;
}

// == one_block_many_times
KERNEL {
  global int *cells = SCRATCH;
  for (int at = 0; at < N(4); at++) {
    void (^mark)(void) = ^{ cells[at] = 10 + at; };
    clk_event_t marked;
    if (enqueue_kernel(QUEUE, AT_ONCE, ONE, 0, NULL, &marked, mark) != CLK_SUCCESS) return;
    if (at == 2) enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &marked, NULL, ^{ EXPECT(cells[2], 12); });
    release_event(marked);
  }
}

// == waits_for_the_kernel
global int written_by_parent[8];
KERNEL {
  enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{
    int sum = 0;
    for (int item = 0; item < 8; item++) sum += written_by_parent[item];
    EXPECT(sum, 36);
  });
  written_by_parent[get_global_id(0)] = get_global_id(0) + N(1);
}

// == waits_for_the_work_group
global int written_by_group[2][4];
KERNEL {
  size_t group = get_group_id(0);
  enqueue_kernel(QUEUE, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ONE, ^{
    EXPECT(vload4(0, written_by_group[group]), (int4)(1, 2, 3, 4));
  });
  written_by_group[group][get_local_id(0)] = get_local_id(0) + N(1);
}

// == calls_a_kernel
kernel void fill_with_ids(global int *cells, int base) {
  cells[get_global_id(0)] = base + get_global_id(0);
}
KERNEL {
  global int *cells = SCRATCH;
  clk_event_t filled;
  int base = N(20);
  if (enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(100), 0, NULL, &filled,
                     ^{ fill_with_ids(cells, base); }) != CLK_SUCCESS)
    return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &filled, NULL, ^{
    EXPECT((int3)(cells[0], cells[57], cells[99]), (int3)(20, 77, 119));
  });
  release_event(filled);
}

// == block_at_program_scope
global int marks_of_children[40];
void (^mark_one)(void) = ^{ marks_of_children[get_global_id(0)] += 1; };
KERNEL {
  clk_event_t marked;
  size_t first = 5 * get_global_id(0);
  if (enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(first, 5, 1), 0, NULL, &marked, mark_one) !=
      CLK_SUCCESS)
    return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &marked, NULL, ^{
    EXPECT((int2)(marks_of_children[first], marks_of_children[first + 4]), (int2)(1, 1));
  });
  release_event(marked);
}

// == local_arguments
KERNEL {
  enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(4, 4), ^(local void *first, local void *second) {
    local uchar *bytes = first;
    local int4 *vectors = second;
    size_t own = get_local_id(0);
    bytes[own] = own + 1;
    vectors[own] = (int4)(10 * (int)own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0) {
      EXPECT(vload4(0, bytes), (uchar4)(1, 2, 3, 4));
      EXPECT(vectors[1] + vectors[3], (int4)(40, 40, 40, 40));
    }
  }, (uint)N(5), (uint)N(64));
}

// == local_argument_with_events
KERNEL {
  global int *cell = SCRATCH;
  clk_event_t first, second;
  if (enqueue_kernel(QUEUE, AT_ONCE, ONE, 0, NULL, &first, ^{ *cell = 1; }) != CLK_SUCCESS) return;
  int status = enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(2, 2), 1, &first, &second,
                              ^(local void *memory) {
    local int *pair = memory;
    pair[get_local_id(0)] = *cell + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) *cell = pair[0] * 10 + pair[1];
  }, 8u);
  release_event(first);
  if (status != CLK_SUCCESS) return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &second, NULL, ^{ EXPECT(*cell, 12); });
  release_event(second);
}

// == typed_local_argument: cl_khr_device_enqueue_local_arg_types
KERNEL {
  enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(2, 2), ^(local float2 *pair) {
    pair[get_local_id(0)] = (float)get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) EXPECT(pair[1], (float2)(1, 1));
  }, 16u);
}

// == user_event_holds_a_child_back
KERNEL {
  global int *cell = SCRATCH;
  clk_event_t gate = create_user_event();
  EXPECT(is_valid_event(gate), 1);
  if (!is_valid_event(gate)) return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &gate, NULL, ^{ EXPECT(atomic_add(cell, 0), 7); });
  atomic_xchg(cell, 7);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  set_user_event_status(gate, CL_COMPLETE);
  release_event(gate);
}

// == chain_of_events
KERNEL {
  global int *digits = SCRATCH;
  clk_event_t gate = create_user_event(), last = gate;
  if (!is_valid_event(gate)) return;
  retain_event(gate);
  for (int digit = 1; digit <= N(6); digit++) {
    clk_event_t next;
    if (enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &last, &next,
                       ^{ *digits = (digit == 1 ? 0 : *digits * 10) + digit; }) != CLK_SUCCESS)
      break;
    release_event(last);
    last = next;
  }
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &last, NULL, ^{ EXPECT(*digits, 123456); });
  release_event(last);
  EXPECT(is_valid_event(gate), 1);
  set_user_event_status(gate, CL_COMPLETE);
  release_event(gate);
}

// == marker_joins_events
KERNEL {
  global int *cells = SCRATCH;
  clk_event_t each[3], all;
  for (int at = 0; at < 3; at++)
    if (enqueue_kernel(QUEUE, AFTERWARDS, ONE, 0, NULL, &each[at], ^{ cells[at] = at + 1; }) !=
        CLK_SUCCESS)
      return;
  int status = enqueue_marker(QUEUE, 3, each, &all);
  for (int at = 0; at < 3; at++) release_event(each[at]);
  EXPECT(status == CLK_SUCCESS, 1);
  if (status != CLK_SUCCESS) return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &all, NULL, ^{
    EXPECT(vload3(0, cells), (int3)(1, 2, 3));
  });
  release_event(all);
}

// == event_covers_the_grandchildren
KERNEL {
  global int *cell = SCRATCH;
  clk_event_t child;
  if (enqueue_kernel(QUEUE, AT_ONCE, ONE, 0, NULL, &child, ^{
        *cell = 1;
        enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ *cell += 10; });
      }) != CLK_SUCCESS)
    return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &child, NULL, ^{ EXPECT(*cell, 11); });
  release_event(child);
}

// == kernel_enqueues_itself
kernel void branch_out(global int *leaves, int depth) {
  global int *own = leaves + (get_global_id(0) << depth);
  if (depth == 0) *own += 1;
  else enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(2), ^{ branch_out(own, depth - 1); });
}
KERNEL {
  global int *leaves = SCRATCH;
  clk_event_t root;
  int depth = N(2);
  vstore4((int4)(0), 0, leaves);
  if (enqueue_kernel(QUEUE, AFTERWARDS, ONE, 0, NULL, &root, ^{ branch_out(leaves, depth); }) !=
      CLK_SUCCESS)
    return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &root, NULL, ^{
    EXPECT(vload4(0, leaves), (int4)(1, 1, 1, 1));
  });
  release_event(root);
}

// == largest_group_of_a_block_runs
KERNEL {
  global uint *size = SCRATCH;
  void (^measure)(void) = ^{ if (get_local_id(0) == 0) *size = get_local_size(0); };
  void (^with_local)(local void *) = ^(local void *memory) { *(local int *)memory = 0; };
  uint most = get_kernel_work_group_size(measure);
  EXPECT(most > 0 && get_kernel_work_group_size(with_local) > 0, 1);
  EXPECT(get_kernel_preferred_work_group_size_multiple(measure) > 0, 1);
  EXPECT(get_kernel_preferred_work_group_size_multiple(with_local) > 0, 1);
  clk_event_t measured;
  if (enqueue_kernel(QUEUE, AT_ONCE, ndrange_1D(most, most), 0, NULL, &measured, measure) !=
      CLK_SUCCESS)
    return;
  enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &measured, NULL, ^{ EXPECT(*size == most, 1); });
  release_event(measured);
}

// == refuses_a_missing_wait_list
KERNEL {
  clk_event_t *missing = NULL;
  EXPECT(enqueue_kernel(QUEUE, AT_ONCE, ONE, N(1), missing, NULL, ^{}) == CLK_ENQUEUE_FAILURE, 1);
}

// == refuses_a_marker_without_events
KERNEL {
  clk_event_t *missing = NULL, marker;
  EXPECT(enqueue_marker(QUEUE, N(0), missing, &marker) == CLK_ENQUEUE_FAILURE, 1);
}
