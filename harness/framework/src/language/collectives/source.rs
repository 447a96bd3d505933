//! Generates the kernel that makes a list of collective calls.

use super::call::{ACTIVE_BIT_INDEX, CollectiveCall, ControlFlow, GroupKind};
use crate::arena::Array;
use crate::groups::SUB_GROUP_PRAGMA;
use crate::source::{format_lines, format_pragmas};
use clvet_oracle::collective::{Function, Span};

impl CollectiveCall {
    fn format_statement(&self, [values, results]: [Array; 2], dimension_count: usize) -> String {
        let condition = match self.function {
            Function::Fold(_, Span::Cluster(size)) | Function::Rotate(Some(size)) => {
                format!("if ({size} <= most) ")
            }
            _ => String::new(),
        };
        let call = self.format_expression(&format!("{values}[id]"), dimension_count);
        format!("{condition}{results}[id] = {call};")
    }
}

/// The kernel `collectives(arena, places, choices, rounds)`. Work-groups lie along dimension 0, and
/// arrays are indexed by group ID and then by linear local ID. `work_dim` applies to work-groups.
pub fn format_program<'a>(
    group_kind: GroupKind,
    control_flow: ControlFlow,
    work_dim: usize,
    calls: impl Iterator<Item = (&'a CollectiveCall, [Array; 2])> + Clone,
) -> String {
    let (pragma, dimension_count, lane_info) = match group_kind {
        GroupKind::WorkGroup => ("", work_dim, "0, lane = me, size = n, most = n"),
        GroupKind::SubGroup => (
            SUB_GROUP_PRAGMA,
            1,
            "get_sub_group_id(), lane = get_sub_group_local_id();\n  \
             uint size = get_sub_group_size(), most = get_max_sub_group_size()",
        ),
    };
    let control = match control_flow {
        ControlFlow::Converged => "",
        ControlFlow::Divergent => &format!("if (own & 1 << {ACTIVE_BIT_INDEX}) "),
        ControlFlow::PerGroup => "if ((group + team) % 3) ",
        ControlFlow::Looped => "for (uint i = 0; i < rounds + group % 2; i++) ",
    };
    format!(
        "{pragma}{}kernel void collectives(global uchar *arena, global uint4 *places,
                        global const uint *choices, uint rounds) {{
  uint width = get_local_size(0), height = get_local_size(1), group = get_group_id(0);
  uint me = (get_local_id(2) * height + get_local_id(1)) * width + get_local_id(0);
  uint n = width * height * get_local_size(2), id = group * n + me;
  uint team = {lane_info};
  uint own = choices[id], shared = choices[group * n] + team;
  places[id] = (uint4)(team, lane, size, most);
  {control}{{
{}  }}
}}
",
        format_pragmas(calls.clone().map(|(call, _)| call.ty.scalar)),
        format_lines(2, calls.map(|(call, arrays)| call.format_statement(arrays, dimension_count)))
    )
}
