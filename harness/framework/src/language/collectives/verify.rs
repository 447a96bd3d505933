//! Verifies the results of a collective call against the inputs of each group.

use super::call::{ACTIVE_BIT_INDEX, CollectiveCall, ControlFlow};
use super::layout::{LaneInfo, partition_work_group};
use crate::arena::{Arena, Array};
use crate::failure_info::{self, list_collective_mismatches};
use crate::fuse::CheckedCount;
use crate::prelude::*;
use clvet_oracle::collective::{CollectiveGroup, Expected, Lane};

struct Member {
    /// The work-item's index in the arrays.
    index: usize,
    is_active: bool,
    selector: usize,
}

/// The work-items that make a call together, in lane order.
pub struct Group {
    selector: usize,
    members: Vec<Member>,
}

/// Derives the groups of a launch from the `lane_infos` and `selectors` of its work-items.
pub fn list_groups(
    control_flow: ControlFlow,
    local_size: usize,
    lane_infos: &[LaneInfo],
    selectors: &[u32],
) -> Result<Vec<Group>, TestError> {
    let mut groups = Vec::new();
    for (work_group_id, lane_infos) in lane_infos.chunks(local_size).enumerate() {
        let first_index = work_group_id * local_size;
        for (sub_group_id, items) in partition_work_group(lane_infos)?.into_iter().enumerate() {
            let create_member = |item| {
                let index = first_index + item;
                let selector = selectors[index] as usize;
                let is_active = match control_flow {
                    ControlFlow::Converged | ControlFlow::Looped => true,
                    ControlFlow::Divergent => selector >> ACTIVE_BIT_INDEX & 1 == 1,
                    ControlFlow::PerGroup => (work_group_id + sub_group_id) % 3 != 0,
                };
                Member { index, is_active, selector }
            };
            groups.push(Group {
                selector: selectors[first_index] as usize + sub_group_id,
                members: items.into_iter().map(create_member).collect(),
            });
        }
    }
    Ok(groups)
}

pub struct Launch {
    pub before: Arena,
    pub after: Arena,
    pub max_group_size: usize,
    pub groups: Vec<Group>,
}

/// The inputs of one group, and the expected and actual result of each lane.
pub struct GroupResults<'a> {
    group: CollectiveGroup<'a>,
    result_scalar: Scalar,
    expected: Vec<Expected>,
    actual: Vec<&'a [u64]>,
    members: &'a [Member],
}

impl Launch {
    /// Returns the number of active lanes whose result is defined.
    pub fn verify_call(&self, t: &Test, call: &CollectiveCall, arrays: [Array; 2]) -> CheckedCount {
        self.verify_groups(call, arrays, |results| {
            let is_correct = |lane| results.is_correct(lane);
            let describe = |lane| results.format_mismatch(lane);
            let mismatches =
                (0..results.lane_count()).filter(|&lane| !is_correct(lane)).flat_map(|lane| {
                    let index = results.members[lane].index;
                    let (label, offset) =
                        (format!("the result of work-item {index}"), arrays[1].get_offset(index));
                    list_collective_mismatches(
                        &label,
                        offset,
                        results.result_scalar,
                        &results.expected[lane],
                    )
                });
            failure_info::record_mismatches(&self.after.0, mismatches);
            t.expect_all("the result in each lane", results.lane_count(), is_correct, describe)
                .map_err(|error| error.with_context(&results.format_call(call)))
        })
    }

    /// Calls `verify` with the results of each group. An inactive lane must not write its result.
    pub fn verify_groups(
        &self,
        call: &CollectiveCall,
        [values, results]: [Array; 2],
        verify: impl Fn(&GroupResults) -> TestResult,
    ) -> CheckedCount {
        fn get_element<'a>(components: &'a [u64], ty: Type, member: &Member) -> &'a [u64] {
            &components[member.index * ty.slots()..][..ty.width]
        }
        let result_type = call.get_result_type();
        let (values, initial_results, results) =
            (self.before.read(values), self.before.read(results), self.after.read(results));
        let mut defined_count = 0;
        for Group { selector, members } in &self.groups {
            let lanes = members.iter().map(|member| Lane {
                is_active: member.is_active,
                value: get_element(&values, call.ty, member),
                selector: member.selector,
            });
            let group = CollectiveGroup {
                scalar: call.ty.scalar,
                lanes: lanes.collect(),
                max_size: self.max_group_size,
                selector: *selector,
            };
            let mut expected = group.compute_expected(call.function);
            for (member, expected) in members.iter().zip(&mut expected) {
                if !member.is_active {
                    let initial_result = get_element(&initial_results, result_type, member);
                    *expected = Expected::Bits(initial_result.into());
                } else if *expected != Expected::Undefined {
                    defined_count += 1;
                }
            }
            let actual =
                members.iter().map(|member| get_element(&results, result_type, member)).collect();
            verify(&GroupResults {
                group,
                result_scalar: result_type.scalar,
                expected,
                actual,
                members,
            })?;
        }
        Ok(defined_count)
    }
}

fn format_components(scalar: Scalar, components: &[u64]) -> String {
    let values = components.iter().map(|&bits| format_value(scalar, bits));
    format!("({})", Vec::from_iter(values).join(", "))
}

impl GroupResults<'_> {
    pub fn lane_count(&self) -> usize {
        self.actual.len()
    }

    pub fn is_correct(&self, lane: usize) -> bool {
        self.expected[lane].accepts(self.result_scalar, self.actual[lane])
    }

    pub fn format_mismatch(&self, lane: usize) -> String {
        let expected = match &self.expected[lane] {
            Expected::Bits(components) => format_components(self.result_scalar, components),
            Expected::Boolean(true) => "nonzero".into(),
            Expected::Boolean(false) => "zero".into(),
            Expected::Float(value) => format!("{value:?}"),
            Expected::Undefined => "any value".into(),
        };
        let actual = format_components(self.result_scalar, self.actual[lane]);
        format!("got {actual}, expected {expected}")
    }

    /// Formats `call` with the kernel's variables and the inputs of the first lanes.
    fn format_call(&self, call: &CollectiveCall) -> String {
        const MAX_LANE_COUNT: usize = 16;
        let format_lane = |lane: &Lane| match lane.is_active {
            true => format_components(call.ty.scalar, lane.value),
            false => "inactive".into(),
        };
        let values = Vec::from_iter(self.group.lanes.iter().take(MAX_LANE_COUNT).map(format_lane));
        format!(
            "{} with shared = {}, group size {} and maximum size {}, first values [{}]",
            call.format_expression(&format!("{} value", call.ty), 1),
            self.group.selector,
            self.group.lanes.len(),
            self.group.max_size,
            values.join(", ")
        )
    }
}
