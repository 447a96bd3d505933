//! The engine on results that are written by hand.

use super::call::ACTIVE_BIT_INDEX;
use super::source::format_program;
use super::verify::{Launch, list_groups};
use super::*;
use crate::arena::Arena;
use crate::fuse::CheckedCount;
use crate::{POISON, TestError};
use clvet_oracle::collective::{Function, Operator, Span};

/// Two sub-groups, whose work-items are interleaved.
const LANE_INFOS: [LaneInfo; 5] =
    [[0, 0, 3, 3], [1, 0, 2, 3], [0, 1, 3, 3], [1, 1, 2, 3], [0, 2, 3, 3]];
const UNWRITTEN: u64 = u32::from_ne_bytes([POISON; 4]) as u64;

fn create_add_call(span: Span) -> CollectiveCall {
    CollectiveCall { name: "add".into(), function: Function::Fold(Operator::Add, span), ty: INT }
}

/// Verifies `results` of an inclusive scan of 1 to 5, in which work-item 2 is inactive.
fn verify_scan(results: [u64; 5]) -> CheckedCount {
    let mut before = Arena::default();
    let arrays = [(); 2].map(|()| before.allocate(INT, 5));
    before.write(arrays[0], &[1, 2, 3, 4, 5]);
    let mut after = before.clone();
    after.write(arrays[1], &results);
    let selectors = [1, 1, 0, 1, 1].map(|is_active| is_active << ACTIVE_BIT_INDEX);
    let groups = list_groups(ControlFlow::Divergent, 5, &LANE_INFOS, &selectors)?;
    let launch = Launch { before, after, max_group_size: 3, groups };
    launch.verify_groups(&create_add_call(Span::Inclusive), arrays, |results| {
        let wrong_lane = (0..results.lane_count()).find(|&lane| !results.is_correct(lane));
        wrong_lane.map_or(Ok(()), |lane| Err(TestError::mismatch(results.format_mismatch(lane))))
    })
}

#[test]
fn results_are_verified_within_each_sub_group() {
    assert!(matches!(verify_scan([1, 2, UNWRITTEN, 6, 6]), Ok(4)));
    let Err(TestError::Mismatch(failure)) = verify_scan([1, 2, UNWRITTEN, 6, 9]) else {
        panic!("the value of an inactive lane contributed to the scan");
    };
    assert_eq!(failure.format_detail(), "got (9 [0x00000009]), expected (6 [0x00000006])");
    assert!(verify_scan([1, 2, 1, 6, 6]).is_err(), "an inactive lane wrote a result");
}

#[test]
fn an_inconsistent_lane_info_is_rejected() {
    assert_eq!(partition_work_group(&LANE_INFOS).unwrap(), [vec![0, 2, 4], vec![1, 3]]);
    for field_index in 0..4 {
        let mut lane_infos = LANE_INFOS;
        lane_infos[3][field_index] += 1;
        assert!(partition_work_group(&lane_infos).is_err(), "field {field_index}");
    }
}

#[test]
fn a_clustered_call_is_conditional_on_the_sub_group_size() {
    let (mut arena, call) = (Arena::default(), create_add_call(Span::Cluster(4)));
    let calls = [(&call, [(); 2].map(|()| arena.allocate(INT, 2)))].into_iter();
    let source = format_program(GroupKind::SubGroup, ControlFlow::Divergent, 1, calls);
    let expected_end = "  if (own & 1 << 20) {
    if (4 <= most) ((global int *)(arena + 8))[id] = add(((global int *)(arena + 0))[id], 4);
  }
}
";
    assert!(
        source.starts_with("#ifdef cl_khr_subgroups") && source.ends_with(expected_end),
        "{source}"
    );
}
