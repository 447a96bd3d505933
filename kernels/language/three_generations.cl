kernel void parent(global uint *words, queue_t queue) {
  words[0] = 1;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
    words[1] = words[0] + 1;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
      words[2] = words[1] + 1;
    });
  });
}
