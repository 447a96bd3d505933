// Precedes every file of barrier patterns. The reference interprets the same text, so those files
// keep to the C that harness/oracle/src/lockstep knows.

// `data` holds two random words for each work-item, and `spare` has room for one. `never` is 0 and
// `rounds` is 3.
#define PARAMETERS global uint *data, local uint *spare, uint never, uint rounds

#define BEGIN \
  local uint tile[256]; \
  uint me = get_local_id(0), n = get_local_size(0), group = get_group_id(0); \
  uint id = get_global_id(0), all = get_global_size(0), v = data[id]

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// Each work-item stirs in its neighbour's value, so any wrong step spreads to the result.
#define EXCHANGE \
  tile[me] = v; \
  SYNC; \
  v = v * 31 + tile[(me + 1) % n]; \
  SYNC

#define END data[id] = v
