kernel void takes_queue(global int *out, queue_t queue) {
  clk_event_t start = create_user_event(), done;
  *out = enqueue_marker(queue, 1, &start, &done);
}
