// The events of asynchronous copies. Each kernel moves a group's PIECES pieces of COUNT words from
// `in` to `out`, the last piece first.

#define PIECES 4
#define COUNT 37
#define PARAMETERS global uint *out, global const uint *in, uint pieces
#define BEGIN \
  local uint tile[PIECES * COUNT]; \
  in += get_group_id(0) * PIECES * COUNT; \
  out += get_group_id(0) * PIECES * COUNT
#define EACH(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))
#define FETCH(piece, event) \
  async_work_group_copy(tile + (PIECES - 1 - (piece)) * COUNT, in + (piece) * COUNT, COUNT, event)
#define COPY_OUT EACH(i, PIECES * COUNT) out[PIECES * COUNT - 1 - i] = tile[PIECES * COUNT - 1 - i]

kernel void shared_event(PARAMETERS) {
  BEGIN;
  event_t event = FETCH(0, 0);
  FETCH(1, event);
  event = FETCH(2, FETCH(3, event));
  wait_group_events(1, &event);
  COPY_OUT;
}

kernel void shared_event_in_loop(PARAMETERS) {
  BEGIN;
  event_t event = 0;
  for (uint piece = 0; piece < pieces; piece++) event = FETCH(piece, event);
  wait_group_events(1, &event);
  COPY_OUT;
}

kernel void waits_in_another_order(PARAMETERS) {
  BEGIN;
  event_t events[PIECES];
  for (uint piece = 0; piece < pieces; piece++) events[piece] = FETCH(piece, 0);
  wait_group_events(1, events + 3);
  wait_group_events(pieces - 1, events);
  COPY_OUT;
}

void finish(event_t event) { wait_group_events(1, &event); }

kernel void wait_in_called_function(PARAMETERS) {
  BEGIN;
  for (uint piece = 0; piece < pieces; piece++) finish(FETCH(piece, 0));
  COPY_OUT;
}

kernel void under_condition(PARAMETERS) {
  BEGIN;
  for (uint piece = 0; piece < pieces; piece++) {
    if ((piece + get_group_id(0)) & 1) {
      event_t event = FETCH(piece, 0);
      wait_group_events(1, &event);
    } else {
      EACH(i, COUNT) tile[(PIECES - 1 - piece) * COUNT + i] = in[piece * COUNT + i];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  COPY_OUT;
}

// One half of the tile is read while the other is being filled.
kernel void double_buffering(PARAMETERS) {
  BEGIN;
  event_t event = async_work_group_copy(tile, in, COUNT, 0);
  for (uint piece = 0; piece < pieces; piece++) {
    wait_group_events(1, &event);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (piece + 1 < pieces)
      event = async_work_group_copy(tile + (~piece & 1) * COUNT, in + (piece + 1) * COUNT, COUNT, 0);
    EACH(i, COUNT) out[(PIECES - 1 - piece) * COUNT + i] = tile[(piece & 1) * COUNT + i];
  }
}

// The wait alone says that the source may be overwritten.
kernel void source_reused_after_wait(PARAMETERS) {
  BEGIN;
  for (uint piece = 0; piece < pieces; piece++) {
    EACH(i, COUNT) tile[COUNT - 1 - i] = in[piece * COUNT + COUNT - 1 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t event = async_work_group_copy(out + (PIECES - 1 - piece) * COUNT, tile, COUNT, 0);
    wait_group_events(1, &event);
  }
}

#ifdef cl_khr_async_work_group_copy_fence
kernel void fence_before_reading(PARAMETERS) {
  BEGIN;
  event_t event = 0;
  for (uint piece = 0; piece < pieces; piece++) event = FETCH(piece, event);
  async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(out, tile, PIECES * COUNT, event);
  wait_group_events(1, &event);
}

kernel void fence_before_overwriting(PARAMETERS) {
  BEGIN;
  event_t event = 0;
  for (uint piece = 0; piece < pieces; piece++) {
    event = async_work_group_copy(tile, in + piece * COUNT, COUNT, event);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(out + (PIECES - 1 - piece) * COUNT, tile, COUNT, event);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  wait_group_events(1, &event);
}

// The second copy to each piece of `out` replaces the first.
kernel void fence_in_global_memory(PARAMETERS) {
  BEGIN;
  event_t event = 0;
  for (uint piece = 0; piece < pieces; piece++) event = FETCH(piece, event);
  wait_group_events(1, &event);
  event = async_work_group_copy(out, tile + 1, PIECES * COUNT - 1, 0);
  async_work_group_copy_fence(CLK_GLOBAL_MEM_FENCE);
  event = async_work_group_copy(out, tile, PIECES * COUNT, event);
  wait_group_events(1, &event);
}
#endif
