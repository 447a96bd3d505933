//! The division of a work-group into sub-groups, as its work-items report it.

use crate::TestError;

/// A work-item's results of `get_sub_group_id`, `get_sub_group_local_id`, `get_sub_group_size` and
/// `get_max_sub_group_size`. For work-group functions, the work-group is its only sub-group.
pub type LaneInfo = [u32; 4];

/// Returns the indices in `lane_infos` of each sub-group's work-items, in lane order. Fails if
/// `lane_infos`, those of one work-group, are inconsistent.
pub fn partition_work_group(lane_infos: &[LaneInfo]) -> Result<Vec<Vec<usize>>, TestError> {
    let mut order: Vec<_> = (0..lane_infos.len()).collect();
    order.sort_by_key(|&item| lane_infos[item]);
    let sub_groups: Vec<_> =
        order.chunk_by(|&a, &b| lane_infos[a][0] == lane_infos[b][0]).map(Vec::from).collect();
    for (id, items) in sub_groups.iter().enumerate() {
        let size = items.len() as u32;
        for (lane, &item) in items.iter().enumerate() {
            let actual = lane_infos[item];
            let expected = [id as u32, lane as u32, size, lane_infos[0][3].max(size)];
            if actual != expected {
                return Err(TestError::mismatch(format!(
                    "get_sub_group_id, get_sub_group_local_id, get_sub_group_size and \
                     get_max_sub_group_size are {actual:?} in work-item {item}, but the other \
                     work-items of the group imply {expected:?}"
                )));
            }
        }
    }
    Ok(sub_groups)
}
