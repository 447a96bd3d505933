// How a work-group is cut into sub-groups, and their barrier. Groups lie in a row, and each has
// `room` elements of every array, by linear local ID.

#define BEGIN \
  uint me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + \
            get_local_id(0); \
  uint first = get_group_id(0) * room, team = get_sub_group_id(), size = get_sub_group_size(); \
  places[first + me] = (uint4)(team, get_sub_group_local_id(), size, get_max_sub_group_size())

kernel void queries(global uint4 *places, global uint2 *counts, uint room) {
  BEGIN;
  counts[first + me] = (uint2)(get_num_sub_groups(), get_enqueued_num_sub_groups());
}

#ifdef FENCE
// In each round, a sub-group's work-items stir in the value of one of them. With `spread`,
// sub-groups run different numbers of rounds.
kernel void exchange(global uint4 *places, global uint *data, uint room, local uint *tile,
                     uint spread) {
  BEGIN;
  uint v = data[first + me];
  for (uint i = 0; i < 2 + team % spread; i++) {
    uint giver = sub_group_broadcast(me, (size - 1 + i) % size);
    SLOTS[me] = v;
    sub_group_barrier(FENCE);
    v = v * 31 + SLOTS[giver];
    sub_group_barrier(FENCE);
  }
  data[first + me] = v;
}
#endif
