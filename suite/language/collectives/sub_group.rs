//! The sub-group functions, and those of the Khronos sub-group extensions.

use super::{ARITHMETIC_OPERATORS, EXTENDED_OPERATORS, SPANS, VOTES};
use super::{
    is_core_type, list_calls, list_core_calls, list_folds, list_overloads, list_scalar_types,
};
use clvet_framework::groups;
use clvet_framework::language::collectives::{
    CollectiveCall, CollectiveRunner, ControlFlow, GroupKind, INT,
};
use clvet_framework::prelude::*;
use clvet_oracle::collective::Function::*;
use clvet_oracle::collective::Span;

rules! {
    /// A vote, broadcast, reduction or scan gives each work-item the result over its own sub-group,
    /// whatever the other sub-groups execute.
    SUB_GROUP_COLLECTIVE: c("table-collective-functions", V1_2);
    /// `sub_group_all` and `sub_group_any` are nonzero exactly if the predicate is nonzero in all,
    /// or in any, work-items of the sub-group.
    SUB_GROUP_VOTE: c("table-collective-functions", V1_2);
    /// `sub_group_broadcast` returns the value of the work-item with the given sub-group local ID.
    SUB_GROUP_BROADCAST: c("table-collective-functions", V1_2);
    /// A reduction combines the values of the whole sub-group, and a scan those up to or before the
    /// work-item's sub-group local ID, starting from the identity.
    SUB_GROUP_REDUCE_AND_SCAN: c("table-collective-functions", V1_2);
    /// A ballot has bit i set exactly if work-item i is active with a nonzero predicate, and the
    /// functions on ballots and the masks use the same bit for each work-item.
    SUB_GROUP_BALLOT: c("table-ballot-functions", V1_2);
    /// `sub_group_non_uniform_broadcast` returns the value of the given work-item if that is
    /// active, and `sub_group_broadcast_first` that of the first active one.
    SUB_GROUP_NON_UNIFORM_BROADCAST: c("table-ballot-functions", V1_2);
    /// A clustered reduction combines the values of the active work-items in the caller's cluster,
    /// and a logical one counts every nonzero value as true.
    SUB_GROUP_CLUSTERED_REDUCE: c("sub-group-clustered-reduction-functions", V1_2);
    /// A non-uniform reduction or scan combines the values of only the active work-items, in order
    /// of sub-group local ID, and a logical one counts every nonzero value as true.
    SUB_GROUP_NON_UNIFORM_ARITHMETIC:
        c("_built_in_sub_group_non_uniform_scan_and_reduction_functions", V1_2);
    /// `sub_group_elect` is true only in the first active work-item, and the non-uniform votes
    /// consider only the active work-items.
    SUB_GROUP_NON_UNIFORM_VOTE: c("table-non-uniform-vote-functions", V1_2);
    /// A rotation returns the value of the active work-item `delta` IDs higher, modulo the maximum
    /// sub-group size or within the cluster.
    SUB_GROUP_ROTATE: c("table-rotate-functions", V1_2);
    /// `sub_group_shuffle` returns the value of the active work-item with the given ID, and
    /// `sub_group_shuffle_xor` that of the one whose ID is the caller's XOR `mask`.
    SUB_GROUP_SHUFFLE: c("table-shuffle-functions", V1_2);
    /// `sub_group_shuffle_up` and `sub_group_shuffle_down` return the value of the active work-item
    /// whose ID is `delta` lower or higher.
    SUB_GROUP_SHUFFLE_RELATIVE: c("table-shuffle-relative-functions", V1_2);
}

const PREFIX: &str = "sub_group_";
/// The majority have a partial sub-group. None has more work-items than a ballot has bits.
const LOCAL_SIZES: &[&[usize]] =
    &[&[64], &[37], &[5, 3, 2], &[1], &[2], &[7], &[16], &[33], &[127], &[128], &[8, 8], &[1, 9]];

/// The control flow around the calls of a case, and its local sizes.
type Schedule = (ControlFlow, &'static [&'static [usize]]);

const CONVERGED: Schedule = (ControlFlow::Converged, LOCAL_SIZES);
/// Reaches the sub-group local IDs from 64 up, where sub-groups are that large.
const WIDE: Schedule = (ControlFlow::Converged, &[&[128], &[101]]);

/// An extension that OpenCL C 3.1 promoted to core.
fn promoted(extension: &'static str) -> Requirement {
    requirement::extension(extension).or(requirement::c_version(3, 1))
}

fn declare_case(
    registry: &mut Registry,
    name: &str,
    rule: Rule,
    requirement: Option<Requirement>,
    (control_flow, local_sizes): Schedule,
    calls: ParamSet<CollectiveCall>,
) {
    let runner = CollectiveRunner { group_kind: GroupKind::SubGroup, control_flow, local_sizes };
    Declare::new(module_path!(), name, rule)
        .requires([requirement::compiler(), groups::sub_groups()])
        .requires(requirement)
        .cost(1000)
        .batch(calls)
        .add(registry, move |t, subcases| runner.run(t, subcases));
}

register_table!(|registry| {
    let extended =
        |ty: &Type| (!is_core_type(ty)).then(|| promoted("cl_khr_subgroup_extended_types"));
    let broadcast = [("broadcast", Broadcast)];
    for (name, rule, schedule, calls) in [
        ("vote", SUB_GROUP_VOTE, CONVERGED, list_calls(PREFIX, &VOTES, INT)),
        (
            "broadcast",
            SUB_GROUP_BROADCAST,
            CONVERGED,
            list_overloads(PREFIX, &broadcast, groups::types().with_requirements(extended)),
        ),
        (
            "arithmetic",
            SUB_GROUP_REDUCE_AND_SCAN,
            CONVERGED,
            list_folds(
                PREFIX,
                &SPANS,
                &ARITHMETIC_OPERATORS,
                list_scalar_types().with_requirements(extended),
            ),
        ),
        (
            "in_some_sub_groups",
            SUB_GROUP_COLLECTIVE,
            (ControlFlow::PerGroup, LOCAL_SIZES),
            list_core_calls(PREFIX),
        ),
        (
            "in_loop",
            SUB_GROUP_COLLECTIVE,
            (ControlFlow::Looped, LOCAL_SIZES),
            list_core_calls(PREFIX),
        ),
        ("wide", SUB_GROUP_COLLECTIVE, WIDE, list_core_calls(PREFIX)),
    ] {
        declare_case(registry, name, rule, None, schedule, calls);
    }
});

fn list_ballot_calls() -> ParamSet<CollectiveCall> {
    let on_ballots = [
        ("inverse_ballot", InverseBallot),
        ("ballot_bit_extract", BitExtract),
        ("ballot_bit_count", BitCount(Span::All)),
        ("ballot_inclusive_scan", BitCount(Span::Inclusive)),
        ("ballot_exclusive_scan", BitCount(Span::Exclusive)),
        ("ballot_find_lsb", FindLowest),
        ("ballot_find_msb", FindHighest),
    ];
    let masks = [
        ("eq_mask", Mask([false, true, false])),
        ("ge_mask", Mask([false, true, true])),
        ("gt_mask", Mask([false, false, true])),
        ("le_mask", Mask([true, true, false])),
        ("lt_mask", Mask([true, false, false])),
    ];
    list_calls(PREFIX, &[("ballot", Ballot)], INT)
        .chain(list_calls(PREFIX, &on_ballots, Scalar::U32.times(4)))
        .chain(list_calls("get_sub_group_", &masks, INT))
        .chain(list_overloads(PREFIX, &[("broadcast_first", BroadcastFirst)], list_scalar_types()))
        .chain(list_overloads(PREFIX, &[("non_uniform_broadcast", Broadcast)], groups::types()))
        .with_rules(|call| {
            call.name.contains("broadcast").then_some(SUB_GROUP_NON_UNIFORM_BROADCAST)
        })
}

fn list_vote_calls() -> ParamSet<CollectiveCall> {
    list_calls(PREFIX, &[("elect", Elect)], INT)
        .chain(list_calls("sub_group_non_uniform_", &VOTES, INT))
        .chain(list_overloads(
            "sub_group_non_uniform_",
            &[("all_equal", AllEqual)],
            list_scalar_types(),
        ))
}

// The non-uniform functions, to which only the active work-items contribute.
register_table!(|registry| {
    let operators = [&ARITHMETIC_OPERATORS[..], &EXTENDED_OPERATORS].concat();
    let scalar = |builtins: &[_]| list_overloads(PREFIX, builtins, list_scalar_types());
    for (name, rule, requirement, calls) in [
        (
            "ballot",
            SUB_GROUP_BALLOT,
            requirement::extension("cl_khr_subgroup_ballot"),
            list_ballot_calls(),
        ),
        (
            "clustered_reduce",
            SUB_GROUP_CLUSTERED_REDUCE,
            requirement::extension("cl_khr_subgroup_clustered_reduce"),
            list_folds(
                "sub_group_clustered_",
                &[("reduce", Span::Cluster(1))],
                &operators,
                list_scalar_types(),
            ),
        ),
        (
            "non_uniform_arithmetic",
            SUB_GROUP_NON_UNIFORM_ARITHMETIC,
            requirement::extension("cl_khr_subgroup_non_uniform_arithmetic"),
            list_folds("sub_group_non_uniform_", &SPANS, &operators, list_scalar_types()),
        ),
        (
            "non_uniform_vote",
            SUB_GROUP_NON_UNIFORM_VOTE,
            requirement::extension("cl_khr_subgroup_non_uniform_vote"),
            list_vote_calls(),
        ),
        (
            "rotate",
            SUB_GROUP_ROTATE,
            promoted("cl_khr_subgroup_rotate"),
            scalar(&[("rotate", Rotate(None)), ("clustered_rotate", Rotate(Some(1)))]),
        ),
        (
            "shuffle",
            SUB_GROUP_SHUFFLE,
            promoted("cl_khr_subgroup_shuffle"),
            scalar(&[("shuffle", Shuffle), ("shuffle_xor", Shuffle)]),
        ),
        (
            "shuffle_relative",
            SUB_GROUP_SHUFFLE_RELATIVE,
            promoted("cl_khr_subgroup_shuffle_relative"),
            scalar(&[("shuffle_up", ShuffleUp), ("shuffle_down", ShuffleDown)]),
        ),
    ] {
        let is_in_wide_case = |call: &CollectiveCall| {
            let is_vector_broadcast = call.ty.width > 1 && matches!(call.function, Broadcast);
            matches!(call.ty.scalar, Scalar::I32 | Scalar::U32) && !is_vector_broadcast
        };
        for (label, schedule, calls) in [
            ("converged", CONVERGED, calls.clone()),
            ("divergent", (ControlFlow::Divergent, LOCAL_SIZES), calls.clone()),
            ("wide", WIDE, calls.filter(is_in_wide_case)),
        ] {
            let name = format!("{name}::{label}");
            declare_case(registry, &name, rule.clone(), Some(requirement.clone()), schedule, calls);
        }
    }
});
