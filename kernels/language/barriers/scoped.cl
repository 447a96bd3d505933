// `work_group_barrier` with each set of flags. The case defines SCOPE, which may be empty.

kernel void each_flag(PARAMETERS) {
  BEGIN;
  uint next = (me + 1) % n;
  tile[me] = v;
  work_group_barrier(CLK_LOCAL_MEM_FENCE SCOPE);
  data[id] = tile[next] + me;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE SCOPE);
  data[all + id] = spare[me] = data[id - me + next];
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE SCOPE);
  v = spare[next] * 31 + data[all + id - me];
  work_group_barrier(0 SCOPE);
  END;
}
