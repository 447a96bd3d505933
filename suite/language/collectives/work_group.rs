//! The work-group collective functions.

use super::{ARITHMETIC_OPERATORS, EXTENDED_OPERATORS, SPANS, VOTES};
use super::{
    is_core_type, list_calls, list_core_calls, list_folds, list_overloads, list_scalar_types,
};
use clvet_framework::language::collectives::{
    CollectiveCall, CollectiveRunner, ControlFlow, GroupKind, INT,
};
use clvet_framework::prelude::*;
use clvet_oracle::collective::{Function, Operator};

rules! {
    /// A vote, broadcast, reduction or scan gives each work-item the result over its own
    /// work-group.
    WORK_GROUP_COLLECTIVE: c("table-builtin-work-group", V2_0);
    /// `work_group_all` and `work_group_any` are nonzero exactly if the predicate is nonzero in
    /// all, or in any, work-items of the work-group.
    WORK_GROUP_VOTE: c("table-builtin-work-group", V2_0);
    /// `work_group_broadcast` returns the value of the work-item with the given local ID.
    WORK_GROUP_BROADCAST: c("table-builtin-work-group", V2_0);
    /// A reduction combines the values of the whole work-group, and a scan those up to or before
    /// the work-item's linear local ID, starting from the identity.
    WORK_GROUP_REDUCE_AND_SCAN: c("table-builtin-work-group", V2_0);
    /// A multiplicative, bitwise or logical reduction or scan combines the values of the work-group
    /// in order of linear local ID, and a logical one counts every nonzero value as true.
    WORK_GROUP_UNIFORM_ARITHMETIC: c("work-group-collective-uniform-arithmetic-functions", V2_0);
}

const PREFIX: &str = "work_group_";
const LOCAL_SIZES: &[&[usize]] =
    &[&[67], &[1], &[5, 4, 3], &[2], &[3], &[32], &[64], &[255], &[256], &[16, 8], &[1, 9]];
const LOCAL_SIZES_1D: &[&[usize]] = &[&[67], &[1], &[32], &[2], &[255], &[256]];
/// More than any device allows.
const MAX_LOCAL_SIZE: &[&[usize]] = &[&[1 << 20]];

fn get_rule(call: &CollectiveCall) -> Rule {
    match call.function {
        _ if matches!(&*call.name, "work_group_all" | "work_group_any") => WORK_GROUP_VOTE,
        Function::Broadcast => WORK_GROUP_BROADCAST,
        Function::Fold(Operator::Add | Operator::Min | Operator::Max, _) => {
            WORK_GROUP_REDUCE_AND_SCAN
        }
        _ => WORK_GROUP_UNIFORM_ARITHMETIC,
    }
}

fn declare_case(
    registry: &mut Registry,
    name: &str,
    control_flow: ControlFlow,
    local_sizes: &'static [&[usize]],
    calls: ParamSet<CollectiveCall>,
) {
    let runner = CollectiveRunner { group_kind: GroupKind::WorkGroup, control_flow, local_sizes };
    let extension = (name == "uniform_arithmetic")
        .then(|| requirement::extension("cl_khr_work_group_uniform_arithmetic"));
    Declare::new(module_path!(), name, WORK_GROUP_COLLECTIVE)
        .requires([
            requirement::compiler(),
            requirement::c2_feature("__opencl_c_work_group_collective_functions"),
        ])
        .requires(extension)
        .cost(1000)
        .batch(calls.with_rules(get_rule))
        .add(registry, move |t, subcases| runner.run(t, subcases));
}

register_table!(|registry| {
    let types = || list_scalar_types().filter(is_core_type);
    let broadcasts = || list_overloads(PREFIX, &[("broadcast", Function::Broadcast)], types());
    for (name, local_sizes, calls) in [
        ("vote", LOCAL_SIZES, list_calls(PREFIX, &VOTES, INT)),
        ("arithmetic", LOCAL_SIZES, list_folds(PREFIX, &SPANS, &ARITHMETIC_OPERATORS, types())),
        (
            "uniform_arithmetic",
            LOCAL_SIZES,
            list_folds(PREFIX, &SPANS, &EXTENDED_OPERATORS, types()),
        ),
        ("broadcast_1d", LOCAL_SIZES_1D, broadcasts()),
        ("broadcast_2d", &[&[7, 5], &[1, 16]], broadcasts()),
        ("broadcast_3d", &[&[5, 4, 3], &[1, 2, 8]], broadcasts()),
        ("largest_group", MAX_LOCAL_SIZE, list_core_calls(PREFIX)),
    ] {
        declare_case(registry, name, ControlFlow::Converged, local_sizes, calls);
    }
    declare_case(
        registry,
        "in_some_groups",
        ControlFlow::PerGroup,
        LOCAL_SIZES_1D,
        list_core_calls(PREFIX),
    );
    declare_case(registry, "in_loop", ControlFlow::Looped, LOCAL_SIZES_1D, list_core_calls(PREFIX));
});
