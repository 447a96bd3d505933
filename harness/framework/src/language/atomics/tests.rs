//! The engine against a host simulation of its kernel.

use super::inputs::CallArrays;
use super::source::format_program;
use super::verify::Launch;
use super::*;
use crate::arena::{Arena, Array};
use crate::prelude::*;
use clvet_oracle::serial::Update;

const GROUP_COUNT: usize = 2;
const ADD: Effect = Effect::Update(Update::Add);

fn create_call(effect: Effect, sharing: Sharing) -> AtomicCall {
    AtomicCall {
        effect,
        object_kind: ObjectKind::Plain,
        scalar: Scalar::U32,
        type_name: "uint",
        space: ObjectSpace::GLOBAL,
        sharing,
        is_uniform: false,
        statement: "found = f#(object);".into(),
        declaration: String::new(),
    }
}

/// Executes `call` in one work-item after another.
fn simulate_launch(call: &AtomicCall) -> (Launch, CallArrays) {
    let mut before = Arena::default();
    let arrays = call.generate_arrays(&mut before, GROUP_COUNT, &mut Random::new(1, "atomics"));
    let [mut objects, operands, mut found, mut stored] =
        [arrays.objects, arrays.operands, arrays.found, arrays.stored]
            .map(|array| before.read(array));
    for id in (0..operands.len()).rev() {
        let group_id = if call.sharing == Sharing::Device { 0 } else { id / LOCAL_SIZE };
        let object = &mut objects[group_id * OBJECT_COUNT + id % OBJECT_COUNT];
        stored[id] = u64::from(*object == found[id]);
        found[id] = *object;
        match call.effect {
            Effect::Update(update) | Effect::Count(update) => {
                *object = update.apply(call.scalar, *object, operands[id]);
            }
            Effect::Store => (*object, found[id]) = (operands[id], operands[id]),
            Effect::CompareExchange { .. } if stored[id] == 1 => *object = operands[id],
            _ => {}
        }
    }
    let mut after = before.clone();
    after.write(arrays.objects, &objects);
    after.write(arrays.found, &found);
    after.write(arrays.stored, &stored);
    let (group_count, local_size) = (GROUP_COUNT, LOCAL_SIZE);
    (Launch { before, after, sub_group_ids: Vec::new(), group_count, local_size }, arrays)
}

fn flip_bit(arena: &mut Arena, array: Array, bit: u64) {
    let first_value = arena.read(array)[0];
    arena.write(array, &[first_value ^ bit]);
}

#[test]
fn a_serial_execution_passes_and_a_wrong_value_fails() {
    let strong = Effect::CompareExchange { may_fail: false };
    for effect in [ADD, Effect::Count(Update::Sub), Effect::Load, Effect::Store, strong] {
        for sharing in [Sharing::WorkGroup, Sharing::Device] {
            let call = create_call(effect, sharing);
            let (mut launch, arrays) = simulate_launch(&call);
            assert_eq!(launch.verify_call(&call, arrays), Ok(GROUP_COUNT * LOCAL_SIZE));
            for array in [arrays.objects, arrays.found] {
                flip_bit(&mut launch.after, array, 1 << 20);
                assert!(launch.verify_call(&call, arrays).is_err(), "{effect:?}, {array}");
                flip_bit(&mut launch.after, array, 1 << 20);
            }
        }
    }
}

#[test]
fn only_a_weak_comparison_may_fail_spuriously() {
    let (mut launch, arrays) = simulate_launch(&create_call(Effect::Load, Sharing::WorkGroup));
    launch.after.write(arrays.stored, &[0; GROUP_COUNT * LOCAL_SIZE]);
    launch.before.write(arrays.found, &launch.after.read(arrays.found));
    for may_fail in [false, true] {
        let call = create_call(Effect::CompareExchange { may_fail }, Sharing::WorkGroup);
        assert_eq!(launch.verify_call(&call, arrays).is_ok(), may_fail);
    }
}

#[test]
fn a_comparison_of_zeros_as_numbers_is_distinguished_from_other_errors() {
    let strong = create_call(Effect::CompareExchange { may_fail: false }, Sharing::WorkGroup);
    let call = AtomicCall { scalar: Scalar::F32, type_name: "float", ..strong };
    let (mut launch, arrays) = simulate_launch(&call);
    let (negative_zero, item_count) = (1 << 31, GROUP_COUNT * LOCAL_SIZE);
    // Every call expects -0.0, finds 0.0 and stores 0.0.
    for arena in [&mut launch.before, &mut launch.after] {
        arena.write(arrays.objects, &[0; GROUP_COUNT * OBJECT_COUNT]);
        arena.write(arrays.operands, &vec![0; item_count]);
        arena.write(arrays.found, &vec![negative_zero; item_count]);
        arena.write(arrays.stored, &vec![1; item_count]);
    }
    assert!(launch.verify_call(&call, arrays).is_err());
    assert!(launch.is_valid_with_equal_zeros(&call, arrays));
    flip_bit(&mut launch.after, arrays.objects, 1 << 20);
    assert!(!launch.is_valid_with_equal_zeros(&call, arrays));
}

#[test]
fn a_local_object_is_copied_in_and_out() {
    let call = AtomicCall { space: ObjectSpace::LOCAL, ..create_call(ADD, Sharing::SubGroup) };
    let (_, arrays) = simulate_launch(&call);
    let source = format_program([(&call, arrays)].into_iter(), arrays.stored);
    let expected_fragments = [
        "cl_khr_subgroups : enable",
        "local uint tile0[4];",
        "tile0[me] = ((global uint *)(arena + 0))[first + me];",
        "if (team < 4) {\n    volatile local uint *object = tile0 + team;",
        "found = f0(object);",
        "((global uint *)(arena + 0))[first + me] = tile0[me];",
    ];
    let offsets = expected_fragments.map(|fragment| source.find(fragment).expect(fragment));
    assert!(offsets.is_sorted(), "{source}");
}
