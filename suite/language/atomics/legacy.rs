//! The atomic functions of OpenCL C 1.x, and of the 32-bit and 64-bit extensions.

use crate::language::{ATOMIC_LEGACY, ATOMIC_LEGACY_ACROSS_GROUPS};
use clvet_framework::language::atomics::{
    AtomicCall, Effect, LARGE_GROUP_COUNT, OBJECT_COUNT, ObjectKind, ObjectSpace,
    SMALL_GROUP_COUNT, Sharing, run_atomic_calls,
};
use clvet_framework::prelude::*;
use clvet_oracle::serial::Update::{self, *};

rules! {
    /// Within a work-group, each 32-bit `atom_` function reads the old value, stores the new one
    /// and returns the old one as one indivisible step.
    ATOMIC_LEGACY_32_BIT_EXTENSIONS: c("table-atomic-function-extensions", V1_0);
    /// Within a work-group, each 64-bit `atom_` function reads the old value, stores the new one
    /// and returns the old one as one indivisible step.
    ATOMIC_LEGACY_64_BIT: c("atomic-legacy-int64", V1_0);
}

const FUNCTIONS: [(&str, Effect); 11] = [
    ("add", Effect::Update(Add)),
    ("sub", Effect::Update(Sub)),
    ("xchg", Effect::Update(Exchange)),
    ("inc", Effect::Count(Add)),
    ("dec", Effect::Count(Sub)),
    ("cmpxchg", Effect::CompareExchange { may_fail: false }),
    ("min", Effect::Update(Min)),
    ("max", Effect::Update(Max)),
    ("and", Effect::Update(And)),
    ("or", Effect::Update(Or)),
    ("xor", Effect::Update(Xor)),
];

fn get_required_extension(effect: Effect, scalar: Scalar, space: ObjectSpace) -> Requirement {
    const EXTENDED: [Update; 5] = [Min, Max, And, Or, Xor];
    let [base, extended] = match (scalar.bytes(), space) {
        (8, _) => ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"],
        (_, ObjectSpace::LOCAL) => {
            ["cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics"]
        }
        _ => ["cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics"],
    };
    requirement::extension(if EXTENDED.map(Effect::Update).contains(&effect) {
        extended
    } else {
        base
    })
}

/// Every overload whose name starts with `prefix`, labelled like `add_i32_global`.
fn list_overloads(prefix: &'static str, types: &[Scalar]) -> ParamSet<AtomicCall> {
    labelled(FUNCTIONS, |(operation, _)| operation.to_string())
        .cross(scalars(types.iter().copied()))
        .filter(|((operation, _), scalar)| !scalar.is_float() || *operation == "xchg")
        .cross(variants([ObjectSpace::GLOBAL, ObjectSpace::LOCAL]))
        .map(|(((operation, effect), scalar), space)| AtomicCall {
            effect,
            object_kind: ObjectKind::Plain,
            scalar,
            type_name: scalar.c_name(),
            space,
            sharing: Sharing::WorkGroup,
            is_uniform: false,
            statement: match effect {
                Effect::Count(_) => format!("found = {prefix}_{operation}(object);"),
                Effect::Update(_) => format!("found = {prefix}_{operation}(object, operand);"),
                _ => format!(
                    "bool stored = \
                     (found = {prefix}_{operation}(object, found, operand)) == *result;"
                ),
            },
            declaration: String::new(),
        })
        .with_requirements(|call| {
            (prefix == "atom").then(|| get_required_extension(call.effect, call.scalar, call.space))
        })
}

fn run_overloads(t: &mut Test, subcases: &[Subcase<AtomicCall>]) -> TestResult {
    run_atomic_calls(t, subcases, SMALL_GROUP_COUNT, |_, call| {
        Ok(vec![call.clone(), AtomicCall { is_uniform: true, ..call.clone() }])
    })
}
register_table!(|registry| {
    use Scalar::*;
    for (name, rule, overloads) in [
        ("atomic", ATOMIC_LEGACY, list_overloads("atomic", &[I32, U32, F32])),
        ("atom_32", ATOMIC_LEGACY_32_BIT_EXTENSIONS, list_overloads("atom", &[I32, U32])),
        ("atom_64", ATOMIC_LEGACY_64_BIT, list_overloads("atom", &[I64, U64])),
    ] {
        Declare::new(module_path!(), name, rule)
            .requires([
                requirement::compiler(),
                requirement::local_memory(4096),
                requirement::group_size(OBJECT_COUNT),
            ])
            .requires(
                (name == "atom_64").then(|| requirement::extension("cl_khr_int64_base_atomics")),
            )
            .batch(overloads)
            .add(registry, run_overloads);
    }
});

fn across_groups(t: &mut Test, subcases: &[Subcase<AtomicCall>]) -> TestResult {
    run_atomic_calls(t, subcases, LARGE_GROUP_COUNT, |_, call| {
        Ok(vec![AtomicCall { sharing: Sharing::Device, ..call.clone() }])
    })
}
register!(
    across_groups,
    rule: ATOMIC_LEGACY_ACROSS_GROUPS,
    requires: [requirement::compiler(), requirement::group_size(OBJECT_COUNT)],
    batch: list_overloads("atomic", &[Scalar::U32])
        .chain(list_overloads("atom", &[Scalar::U64]))
        .filter(|call| call.space == ObjectSpace::GLOBAL),
);
