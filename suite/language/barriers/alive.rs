//! Private and local values of each kind, live across barriers.

use super::GROUP_COUNT;
use clvet_framework::arena::{Arena, Array};
use clvet_framework::groups::{self, list_kernels};
use clvet_framework::prelude::*;
use clvet_framework::source::{format_kernel, format_lines, format_pragmas};
use clvet_oracle::collective::make_normal;

rules! {
    /// A private value of any type is unchanged after a barrier, even if the memory that it was
    /// loaded from is overwritten, and a value in local memory reaches the other work-items.
    BARRIER_KEEPS_VALUES: c("table-builtin-synchronization", V1_0);
}

const AGGREGATES: &str = kernel_file!("language/barriers/aggregates.cl");
const LOCAL_SIZE: usize = 12;

/// Each work-item loads a value that is then overwritten, and takes its neighbour's from a slot of
/// local memory that is then overwritten. It stores both after the last barrier.
fn format_program(arrays: &[[Array; 2]]) -> String {
    let phases: [fn(usize, &[Array; 2]) -> String; 4] = [
        |index, [private_values, _]| {
            let ty = private_values.ty;
            format!(
                "local {ty} tile{index}[{LOCAL_SIZE}]; {ty} own{index} = {private_values}[id]; \
                 tile{index}[me] = own{index};"
            )
        },
        |index, [private_values, _]| {
            format!(
                "{0} seen{index} = tile{index}[next]; {private_values}[id - me + next] = 0;",
                private_values.ty
            )
        },
        |index, _| format!("tile{index}[me] = 0;"),
        |index, [private_values, neighbour_values]| {
            format!("{private_values}[id] = own{index}; {neighbour_values}[id] = seen{index};")
        },
    ];
    let phases = phases.map(|format_phase| {
        format_lines(1, arrays.iter().enumerate().map(|(index, pair)| format_phase(index, pair)))
    });
    let body = format!(
        "  size_t me = get_local_id(0), id = get_global_id(0), \
         next = (me + 1) % get_local_size(0);\n{}",
        phases.join("  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n")
    );
    format_pragmas(arrays.iter().map(|[private_values, _]| private_values.ty.scalar))
        + &format_kernel("alive", "global uchar *arena", &body)
}

fn types(t: &mut Test, subcases: &[Subcase<Type>]) -> TestResult {
    let (mut arena, mut arrays) = (Arena::default(), Vec::new());
    for subcase in subcases {
        let [private_values, neighbour_values] =
            [(); 2].map(|()| arena.allocate(**subcase, GROUP_COUNT * LOCAL_SIZE));
        let bits = t
            .create_rng(subcase.label)
            .generate_vec::<u64>(GROUP_COUNT * LOCAL_SIZE * subcase.slots());
        arena.write(
            private_values,
            &bits.iter().map(|&bits| make_normal(subcase.scalar, bits)).collect::<Vec<_>>(),
        );
        arrays.push([private_values, neighbour_values]);
    }
    let (kernel, buffer) =
        (t.build_kernel(&format_program(&arrays), "alive")?, t.create_inout_buffer(&arena.0)?);
    let (range, local_size) = groups::create_group_range(t, &kernel, GROUP_COUNT, &[LOCAL_SIZE])?;
    t.launch(&kernel, range, &[&buffer])?;
    let results = Arena(buffer.read()?);
    t.verify_subcases(subcases, |t, index, subcase| {
        let [private_values, neighbour_values] = arrays[index];
        let read_components = |arena: &Arena, array| -> Vec<u64> {
            let components = arena.read(array);
            let elements = components.chunks(subcase.slots()).take(range.count_work_items());
            elements.flat_map(|element| &element[..subcase.width]).copied().collect()
        };
        let context = format!("{}, local size {local_size}", subcase.value);
        let mut expected = read_components(&arena, private_values);
        t.expect_eq(
            &format!("the private variable ({context})"),
            &read_components(&results, private_values),
            &expected,
        )?;
        expected
            .chunks_mut(local_size * subcase.width)
            .for_each(|values| values.rotate_left(subcase.width));
        t.expect_eq(
            &format!("the value from local memory ({context})"),
            &read_components(&results, neighbour_values),
            &expected,
        )
    })
}
register!(
    types,
    rule: BARRIER_KEEPS_VALUES,
    requires: [requirement::compiler(), requirement::local_memory(32768)],
    cost: 1500,
    batch: groups::types(),
);

fn aggregates(t: &mut Test, (name, max_local_size): (&str, usize)) -> TestResult {
    let kernel = t.build_kernel(AGGREGATES, name)?;
    let (range, local_size) =
        groups::create_group_range(t, &kernel, GROUP_COUNT, &[max_local_size])?;
    let context = format!("kernel {name}, local size {local_size}");
    let mut expected = t.generate_random::<u32>(range.count_work_items());
    let (data, neighbour_values) =
        (t.create_inout_buffer(&expected)?, t.create_output_buffer::<u32>(expected.len())?);
    t.launch(
        &kernel,
        range,
        &[&data, &neighbour_values, &t.create_input_buffer(&[0u32, 1, 2, 3])?],
    )?;
    t.expect_eq(&format!("buffer data ({context})"), &data.read()?, &expected)?;
    expected.chunks_mut(local_size).for_each(|values| values.rotate_left(1));
    t.expect_eq(&format!("buffer seen ({context})"), &neighbour_values.read()?, &expected)
}
register!(
    aggregates,
    rule: BARRIER_KEEPS_VALUES,
    requires: [requirement::compiler(), requirement::local_memory(8192)],
    cost: 1500,
    subcases: list_kernels(AGGREGATES).cross(numbered("group", [7, 64])),
);
