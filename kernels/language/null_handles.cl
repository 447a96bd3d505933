// The constants for an invalid queue and an invalid event.

// == queue
KERNEL {
  EXPECT(get_default_queue() != CLK_NULL_QUEUE, 1);
}

// == event
KERNEL {
  EXPECT(is_valid_event(CLK_NULL_EVENT), 0);
}
