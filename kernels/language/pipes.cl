// Kernels that move a run of packets for each work-item between a pipe and `values`. Each section
// is a program. The host follows a definition of MOVE with its use for `read` or `write`.
typedef struct {
  uint moved;
  int last_status;
  uint reservation;
  uint index;
} report_t;

#define PARAMETERS(verb)                                                                           \
  verb##_only pipe uint packets, global uint *values, global report_t *reports, uint run
#define OWN(at) &values[get_global_id(0) * run + (at)]

// Goes through the run backwards and touches each index twice, both of which reservations allow.
#define USE_RESERVATION(verb)                                                                      \
  for (uint at = run; at-- > 0;) {                                                                 \
    uint overwritten = 0;                                                                          \
    verb##_pipe(packets, id, report.index + at, &overwritten);                                     \
    report.last_status = verb##_pipe(packets, id, report.index + at, OWN(at));                     \
    report.moved += report.last_status == 0;                                                       \
  }

// One reservation for `members` work-items, of which this is number `member`.
#define RESERVING(verb, sharers, members, member, wait)                                            \
  kernel void move(PARAMETERS(verb)) {                                                             \
    report_t report = {0, -1, sharers, (member) * run};                                            \
    reserve_id_t id = RESERVE_##verb(packets, (members) * run);                                    \
    if (is_valid_reserve_id(id)) {                                                                 \
      USE_RESERVATION(verb)                                                                        \
      wait;                                                                                        \
      COMMIT_##verb(packets, id);                                                                  \
    }                                                                                              \
    reports[get_global_id(0)] = report;                                                            \
  }

// == plain
#define MOVE(verb)                                                                                 \
  kernel void move(PARAMETERS(verb)) {                                                             \
    report_t report = {0, 0, get_global_id(0), 0};                                                 \
    for (uint at = 0; at < run; at++) {                                                            \
      report.last_status = verb##_pipe(packets, OWN(at));                                          \
      report.moved += report.last_status == 0;                                                     \
    }                                                                                              \
    reports[get_global_id(0)] = report;                                                            \
  }

// == in_turns
// Barriers order the reservations of a group, here from its last work-item to its first.
#define MOVE(verb)                                                                                 \
  kernel void move(PARAMETERS(verb)) {                                                             \
    report_t report = {0, -1, get_group_id(0), 0};                                                 \
    uint own_turn = get_local_size(0) - 1 - get_local_id(0);                                       \
    for (uint turn = 0; turn < get_local_size(0); turn++) {                                        \
      if (turn == own_turn) {                                                                      \
        reserve_id_t id = reserve_##verb##_pipe(packets, run);                                     \
        if (is_valid_reserve_id(id)) {                                                             \
          USE_RESERVATION(verb)                                                                    \
          commit_##verb##_pipe(packets, id);                                                       \
        }                                                                                          \
      }                                                                                            \
      barrier(CLK_GLOBAL_MEM_FENCE);                                                               \
    }                                                                                              \
    report.index = own_turn * run;                                                                 \
    reports[get_global_id(0)] = report;                                                            \
  }

// == reserved
#define RESERVE_read reserve_read_pipe
#define RESERVE_write reserve_write_pipe
#define COMMIT_read commit_read_pipe
#define COMMIT_write commit_write_pipe
#define MOVE(verb) RESERVING(verb, get_global_id(0), 1, 0, )

// == work_group
#define RESERVE_read work_group_reserve_read_pipe
#define RESERVE_write work_group_reserve_write_pipe
#define COMMIT_read work_group_commit_read_pipe
#define COMMIT_write work_group_commit_write_pipe
#define MOVE(verb)                                                                                 \
  RESERVING(verb, get_group_id(0), get_local_size(0), get_local_id(0),                             \
            barrier(CLK_GLOBAL_MEM_FENCE))

// == sub_group: sub_groups
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define RESERVE_read sub_group_reserve_read_pipe
#define RESERVE_write sub_group_reserve_write_pipe
#define COMMIT_read sub_group_commit_read_pipe
#define COMMIT_write sub_group_commit_write_pipe
#define MOVE(verb)                                                                                 \
  RESERVING(verb, get_group_id(0) * get_local_size(0) + get_sub_group_id(),                        \
            get_sub_group_size(), get_sub_group_local_id(), sub_group_barrier(CLK_GLOBAL_MEM_FENCE))
