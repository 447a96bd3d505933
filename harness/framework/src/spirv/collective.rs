//! Snippets of the instructions that a work-group or a sub-group executes together.

use super::snippet::format_values;
use super::{Snippet, SpirvTest, WorkGroup, create_instruction_rule, format_label};
use crate::failure_info::{self, list_collective_mismatches};
use crate::prelude::*;
use clvet_oracle::collective::{CollectiveGroup, Function, Lane, generate_inputs};

rules! {
    /// `SubgroupId` numbers the sub-groups of a work-group from 0, and `SubgroupLocalInvocationId`
    /// the work-items of each sub-group.
    SPIRV_SUB_GROUP_IDS: env("_built_in_variables", V1_2);
    /// The variables `SubgroupEqMask` to `SubgroupLtMask` have the bits of the lanes whose ID
    /// compares to the work-item's own as their name says.
    SPIRV_SUB_GROUP_MASKS: spirv("BuiltIn", V1_2);
}

/// The results that precede those of the instructions: the sub-group ID, the sub-group local ID and
/// the maximum sub-group size.
const HEADER_RESULT_COUNT: usize = 3;

/// The number of lanes that a ballot represents, and the local size of a second launch that fills
/// sub-groups of up to that size.
const MAX_LANE_COUNT: usize = 128;

/// The operand that differs by work-item, as the oracle computes it. A uniform operand is 1.
const CHOICE: &str = "%choice = OpIAdd uint (OpIMul uint %lid #7) #3";

/// The local IDs of each sub-group, ordered by lane. `ids` has the sub-group ID and the sub-group
/// local ID of each work-item.
fn group_by_sub_group(ids: &[[u64; 2]]) -> Vec<Vec<usize>> {
    let mut local_ids: Vec<_> = (0..ids.len()).collect();
    local_ids.sort_by_key(|&local_id| ids[local_id]);
    local_ids.chunk_by(|&a, &b| ids[a][0] == ids[b][0]).map(<[usize]>::to_vec).collect()
}

/// The local IDs of each sub-group of `group`, ordered by lane. The first two results of each
/// work-item are its sub-group ID and sub-group local ID. Fails unless both count up from 0.
pub fn split_into_sub_groups(t: &Test, group: &WorkGroup) -> Result<Vec<Vec<usize>>, TestError> {
    let ids: Vec<_> = group.results.iter().map(|results| [results[0], results[1]]).collect();
    let sub_groups = group_by_sub_group(&ids);
    for (sub_group_id, local_ids) in (0..).zip(&sub_groups) {
        for (lane, &local_id) in (0..).zip(local_ids) {
            let label = format!("SubgroupId and SubgroupLocalInvocationId (local ID {local_id})");
            t.expect_value(&label, ids[local_id], [sub_group_id, lane])
                .map_err(|error| error.with_rule(SPIRV_SUB_GROUP_IDS))?;
        }
    }
    Ok(sub_groups)
}

/// Group instructions that become one snippet.
pub struct CollectiveTest {
    pub label: String,
    /// `Workgroup` or `Subgroup`.
    pub scope: &'static str,
    /// The type of `%x`.
    pub ty: Type,
    /// The capabilities and extensions of the instructions.
    pub preamble: String,
    /// Whether every third work-item is inactive.
    pub is_divergent: bool,
    /// The assembly of each instruction, and the function that it computes.
    pub instructions: Vec<(String, Function)>,
}

impl CollectiveTest {
    /// `instructions` may use the value `%x`, `%choice`, `%lane`, the group size `%size`, and the
    /// scope `$S`.
    pub fn new(
        label: impl Into<String>,
        scalar: Scalar,
        instructions: impl IntoIterator<Item = (String, Function)>,
    ) -> Self {
        Self {
            label: label.into(),
            scope: "Subgroup",
            ty: scalar.times(1),
            preamble: String::new(),
            is_divergent: false,
            instructions: instructions.into_iter().collect(),
        }
    }

    /// The single instruction `name`, which also gives the label.
    pub fn from_instruction(
        name: &str,
        scalar: Scalar,
        operands: &str,
        function: Function,
    ) -> Self {
        let short_name = name.replace("OpGroup", "").replace("NonUniform", "").replace("SB", "sb");
        let label = format!("{}_{}", format_label(&short_name), scalar.label());
        Self::new(label, scalar, [(format!("{name} {operands}"), function)])
    }

    fn format_assembly(&self) -> String {
        let built_ins = match self.scope {
            "Workgroup" => ["#0", "%lid", "%n", "%n"],
            _ => ["@SubgroupId", "@SubgroupLocalInvocationId", "@SubgroupSize", "@SubgroupMaxSize"],
        };
        let [group_id, lane, size, max_size] =
            built_ins.map(|value| format!("OpIAdd uint {value} #0"));
        let x =
            if self.ty.width == 1 { "load %in" } else { "OpCompositeConstruct uint4 %a %b %c %d" };
        let header = format!(
            "{}\n%lane = {lane}\n%size = {size}\n%max_size = {max_size}\n%x = {x}\n{CHOICE}
            => {group_id}\n=> %lane\n=> %max_size\n",
            self.preamble
        );
        let results =
            self.instructions.iter().map(|(instruction, _)| format!("=> {instruction}\n"));
        let results = String::from_iter(results).replace("$S", self.scope);
        // A cluster size or a lane index beyond the maximum group size would be undefined.
        let is_active = match self.is_divergent {
            true => {
                "(OpLogicalAnd bool (OpUGreaterThan bool %max_size #1) (OpINotEqual bool (OpUMod uint %lid #3) #0))"
            }
            false if self.requires_two_lanes() => "(OpUGreaterThan bool %max_size #1)",
            false => return header + &results,
        };
        format!(
            "{header}OpBranchConditional {is_active} %active %after\n%active:\n{results}OpBranch %after\n%after:"
        )
    }

    /// Whether an instruction names lane 1 or a cluster size of 2.
    fn requires_two_lanes(&self) -> bool {
        self.instructions.iter().any(|(text, _)| text.ends_with("#2") || text.ends_with("#1"))
    }

    fn verify(&self, t: &Test, work_group: &WorkGroup) -> TestResult {
        let scalar = self.ty.scalar;
        let width = (work_group.results[0].len() - HEADER_RESULT_COUNT) / self.instructions.len();
        for local_ids in split_into_sub_groups(t, work_group)? {
            if (self.is_divergent || self.requires_two_lanes()) && local_ids.len() < 2 {
                continue;
            }
            let max_size = work_group.results[local_ids[0]][2] as usize;
            let lanes = local_ids.iter().map(|&local_id| Lane {
                is_active: !self.is_divergent || local_id % 3 != 0,
                value: &work_group.inputs[local_id][..self.ty.width],
                selector: local_id * 7 + 3,
            });
            let group = CollectiveGroup { scalar, lanes: lanes.collect(), max_size, selector: 1 };
            for (index, (instruction, function)) in self.instructions.iter().enumerate() {
                let expected = group.compute_expected(*function);
                let components = HEADER_RESULT_COUNT + index * width..;
                let get_result =
                    |lane: usize| &work_group.results[local_ids[lane]][components.clone()][..width];
                let is_acceptable = |lane: usize| {
                    !group.lanes[lane].is_active || expected[lane].accepts(scalar, get_result(lane))
                };
                let label = instruction.replace("$S", self.scope);
                let mismatches =
                    (0..local_ids.len()).filter(|&lane| !is_acceptable(lane)).flat_map(|lane| {
                        list_collective_mismatches(
                            &format!("{label} in lane {lane}"),
                            work_group.get_result_offset(local_ids[lane], components.start),
                            work_group.result_types[components.start],
                            &expected[lane],
                        )
                    });
                failure_info::record_mismatches(&work_group.buffers.results, mismatches);
                t.expect_all(&label, local_ids.len(), is_acceptable, |lane| {
                    format!(
                        "got {}, expected {:x?} (in hexadecimal), from %x = {}",
                        format_values(
                            &work_group.result_types[components.clone()],
                            get_result(lane)
                        ),
                        expected[lane],
                        format_values(&[scalar], group.lanes[lane].value)
                    )
                })?;
            }
        }
        Ok(())
    }

    fn create_rule(&self) -> Rule {
        let (instruction, function) = &self.instructions[0];
        match function {
            Function::Mask(_) => SPIRV_SUB_GROUP_MASKS,
            _ => create_instruction_rule(instruction.split(' ').next().unwrap_or_default()),
        }
    }

    pub fn into_snippet(self) -> Snippet {
        let (rule, is_sub_group) = (self.create_rule(), self.scope == "Subgroup");
        let (label, text) = (self.label.clone(), self.format_assembly());
        let (ty, function) = (self.ty, self.instructions[0].1);
        let snippet = Snippet::with_verifier(label, text, move |t, groups| {
            groups.iter().try_for_each(|group| self.verify(t, group))
        });
        let snippet =
            if is_sub_group { snippet.with_additional_launch(MAX_LANE_COUNT) } else { snippet };
        snippet.with_rule(rule).with_type(ty.scalar).with_input_generator(
            move |random, group_index, local_size| {
                let values = generate_inputs(function, ty, local_size, group_index, &mut || {
                    random.next_u64()
                });
                let repeat_components =
                    |value: &[u64]| std::array::from_fn(|index| value[index % ty.width]);
                values.chunks(ty.width).map(repeat_components).collect()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_items_are_grouped_by_sub_group_and_ordered_by_lane() {
        let ids = [[1, 0], [0, 1], [1, 1], [0, 0], [2, 0]];
        assert_eq!(group_by_sub_group(&ids), [vec![3, 1], vec![0, 2], vec![4]]);
    }

    #[test]
    fn only_an_instruction_that_requires_two_lanes_is_conditional() {
        for (lane, is_conditional) in [("#1", true), ("%lane", false)] {
            let (name, operands) = ("OpGroupNonUniformBroadcast", format!("$T $S %x {lane}"));
            let test =
                CollectiveTest::from_instruction(name, Scalar::F32, &operands, Function::Broadcast);
            assert_eq!(test.label, "broadcast_f32");
            assert_eq!(test.format_assembly().contains("OpBranchConditional"), is_conditional);
        }
    }
}
