//! Checks that a launch runs each work-item of its NDRange once, with the correct IDs.

use crate::prelude::*;

/// What the kernel `record` stores for a work-item: its execution count, `work_dim`, a checksum of
/// its global ID, and then three elements each for its local ID, group ID and local size.
pub type WorkItemRecord = [u32; 12];

/// Launches `kernel`, which is `record`, and checks every record. Returns the launch's local size.
pub fn expect_work_items(t: &Test, kernel: &Kernel, range: Range) -> Result<[usize; 3], TestError> {
    expect_records(t, kernel, range, &create_record_buffer(t, range)?)
}

/// The argument of the kernel `record` for a launch of `range`.
pub fn create_record_buffer(t: &Test, range: Range) -> Result<Output<WorkItemRecord>, TestError> {
    t.create_inout_buffer(&vec![WorkItemRecord::default(); range.count_work_items()])
}

/// Like [`expect_work_items`], with `out` from [`create_record_buffer`].
pub fn expect_records(
    t: &Test,
    kernel: &Kernel,
    range: Range,
    out: &Output<WorkItemRecord>,
) -> Result<[usize; 3], TestError> {
    t.launch(kernel, range, &[out])?;
    let records = out.read()?;
    let local = range.local.unwrap_or([9, 10, 11].map(|field| records[0][field].max(1) as usize));
    let expected: Vec<_> =
        (0..range.count_work_items()).map(|index| compute_record(&range, local, index)).collect();
    let label = format!(
        "`out` of kernel record ({range:?}) as [execution count, work_dim, sum of global IDs, \
         local ID, group ID, local size]"
    );
    t.expect_eq_with_inputs(&label, &records, &expected, |index| {
        format!("work-item {:?}", compute_coordinates(&range, index))
    })?;
    Ok(local)
}

/// The global ID, less the offset, of the work-item with the linear `index`.
fn compute_coordinates(range: &Range, index: usize) -> [usize; 3] {
    let [width, height, _] = range.global;
    [index % width, index / width % height, index / width / height]
}

fn compute_record(range: &Range, local: [usize; 3], index: usize) -> WorkItemRecord {
    let mut record = [1, range.dimensions, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let (coordinates, offset) =
        (compute_coordinates(range, index), range.offset.unwrap_or_default());
    for dimension in 0..range.dimensions as usize {
        let (coordinate, size) = (coordinates[dimension], local[dimension]);
        let (global_id, group_id) = ((coordinate + offset[dimension]) as u64, coordinate / size);
        record[2] = record[2].wrapping_add(global_id as u32).wrapping_add((global_id >> 32) as u32);
        record[3 + dimension] = (coordinate % size) as u32;
        record[6 + dimension] = group_id as u32;
        record[9 + dimension] = size.min(range.global[dimension] - group_id * size) as u32;
    }
    record
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offset_changes_only_the_global_id() {
        let range = Range::new([4, 9, 10]).offset([100, 20, 3]);
        let index = 3 + 4 * (7 + 9 * 6);
        assert_eq!(compute_coordinates(&range, index), [3, 7, 6]);
        assert_eq!(
            compute_record(&range, [2, 3, 5], index),
            [1, 3, 139, 1, 1, 1, 1, 2, 1, 2, 3, 5]
        );
    }

    #[test]
    fn the_last_non_uniform_group_is_smaller() {
        let compute = |index| compute_record(&Range::new([33]), [16, 1, 1], index);
        assert_eq!(compute(31), [1, 1, 31, 15, 0, 0, 1, 0, 0, 16, 0, 0]);
        assert_eq!(compute(32), [1, 1, 32, 0, 0, 0, 2, 0, 0, 1, 0, 0]);
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn the_checksum_includes_the_high_half_of_the_global_id() {
        assert_eq!(compute_record(&Range::new([2]).offset([5 << 32]), [1; 3], 1)[2], 6);
    }
}
