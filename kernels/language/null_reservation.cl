kernel void ask(global uint *is_valid) { *is_valid = is_valid_reserve_id(CLK_NULL_RESERVE_ID); }
