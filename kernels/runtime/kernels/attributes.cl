kernel void plain(global uint *out) {
  *out = 1;
}

kernel __attribute__((reqd_work_group_size(4,2,1))) void required(global uint *out) {
  if (get_global_id(0) + get_global_id(1) == 0)
    for (int i = 0; i < 3; i++) out[i] = get_local_size(i);
}

kernel __attribute__((work_group_size_hint(2,1,1))) void size_hint(global uint *out) {
  *out = 1;
}

kernel __attribute__((vec_type_hint(float4))) void type_hint(global uint *out) {
  *out = 1;
}

kernel __attribute__((
    reqd_work_group_size(1,1,1)
)) __attribute__((  vec_type_hint(int)  )) void several(global uint *out) {
  *out = 1;
}

// Neither area can be optimised away: other work-items read it, at places that the data picks.
kernel void with_local(global uint *data, local uint *extra) {
  local uint own[64];
  size_t me = get_local_id(0);
  own[me] = data[me];
  extra[me] = data[me + 64];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[me] = own[data[me] % 64] + extra[data[me + 64] % 64];
}
