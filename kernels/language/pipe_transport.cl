// Kernels for one work-item that carry packets of a type, every other one through a reservation.
#define TRANSPORT(type)                                                                            \
  kernel void send_##type(write_only pipe type packets, global const type *from, uint count) {     \
    for (uint at = 0; at < count; at++) {                                                          \
      if (at % 2 == 0) {                                                                           \
        write_pipe(packets, &from[at]);                                                            \
        continue;                                                                                  \
      }                                                                                            \
      reserve_id_t id = reserve_write_pipe(packets, 1);                                            \
      if (!is_valid_reserve_id(id)) return;                                                        \
      write_pipe(packets, id, 0, &from[at]);                                                       \
      commit_write_pipe(packets, id);                                                              \
    }                                                                                              \
  }                                                                                                \
  kernel void receive_##type(read_only pipe type packets, global type *to, uint count) {           \
    for (uint at = 0; at < count; at++) {                                                          \
      if (at % 4 < 2) {                                                                            \
        read_pipe(packets, &to[at]);                                                               \
        continue;                                                                                  \
      }                                                                                            \
      reserve_id_t id = reserve_read_pipe(packets, 1);                                             \
      if (!is_valid_reserve_id(id)) return;                                                        \
      read_pipe(packets, id, 0, &to[at]);                                                          \
      commit_read_pipe(packets, id);                                                               \
    }                                                                                              \
  }
