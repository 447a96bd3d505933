//! Asynchronous copies between global and local memory, their events, and `prefetch`.

use clvet_framework::groups::{self, list_kernels};
use clvet_framework::language::async_copies::{
    Direction, Element, Layout, Transfer, run_transfers,
};
use clvet_framework::prelude::*;
use clvet_framework::source::{format_kernel, format_lines, format_pragmas};

rules! {
    /// After `wait_group_events`, `async_work_group_copy` has copied exactly `num_gentypes`
    /// elements, for any count and any shape of work-group.
    ASYNC_COPY: c("table-builtin-async-copy", V1_0);
    /// After `wait_group_events`, `async_work_group_strided_copy` has copied exactly `num_gentypes`
    /// elements, with the stride applied in global memory.
    ASYNC_COPY_STRIDED: c("table-builtin-async-copy", V1_1);
    /// An asynchronous copy of 3-component vectors copies the same bytes as one of 4-component
    /// vectors, the fourth component included.
    ASYNC_COPY_THREE_COMPONENTS: c("async-copies", V1_1);
    /// `async_work_group_copy_2D2D` and `async_work_group_copy_3D3D` copy exactly the lines and
    /// planes that their offsets and pitches select, for elements of any size.
    ASYNC_COPY_2D_3D: c("table-builtin-extended-async-copy", V1_0);
    /// `wait_group_events` returns only after all copies of its events are complete, also where
    /// several copies share an event.
    ASYNC_COPY_EVENTS: c("table-builtin-async-copy", V1_0);
    /// The copies before `async_work_group_copy_fence` finish accessing the fenced memory before
    /// the copies after it start to.
    ASYNC_COPY_FENCE: c("table-builtin-async-copy", V1_0);
    /// `prefetch` accepts a global pointer to each scalar and vector type, and changes no result of
    /// the kernel.
    ASYNC_PREFETCH: c("table-builtin-async-copy", V1_0);
}

const EVENTS: &str = kernel_file!("language/async_events.cl");

fn list_directions() -> ParamSet<Direction> {
    variants([Direction::ToLocal, Direction::ToGlobal])
}

fn list_layouts() -> ParamSet<Layout> {
    variants([Layout::Packed, Layout::Strided]).with_rule(&["strided"], ASYNC_COPY_STRIDED)
}

fn types(
    t: &mut Test,
    (layout, direction): (Layout, Direction),
    subcases: &[Subcase<Type>],
) -> TestResult {
    let transfer = |&ty: &Type| Transfer { element: Element::Typed(ty), layout, direction };
    run_transfers(t, subcases, &[32], &[10, 1, 3, 4, 0], transfer)
}
register!(
    types,
    rule: ASYNC_COPY,
    requires: [requirement::compiler(), requirement::local_memory(32768)],
    cost: 1000,
    params: list_layouts().cross(list_directions()),
    batch: groups::types().with_rules(|ty| (ty.width == 3).then_some(ASYNC_COPY_THREE_COMPONENTS)),
);

fn lengths(t: &mut Test, local_size: &[usize], subcases: &[Subcase<Transfer>]) -> TestResult {
    run_transfers(t, subcases, local_size, &[1021, 63, 64, 65, 256, 2], |&transfer| transfer)
}
register!(
    lengths,
    rule: ASYNC_COPY,
    requires: [requirement::compiler(), requirement::local_memory(32768)],
    params: named([("group_1", &[1][..]), ("group_64", &[64]), ("group_5x3x2", &[5, 3, 2])]),
    batch: list_layouts().cross(list_directions()).cross(scalars([Scalar::U8, Scalar::U32])).map(
        |((layout, direction), scalar)| {
            Transfer { element: Element::Typed(scalar.times(1)), layout, direction }
        }
    ),
);

fn extended(t: &mut Test, layout: Layout, subcases: &[Subcase<(Direction, usize)>]) -> TestResult {
    run_transfers(t, subcases, &[4, 2], &[9, 1, 8, 5], |&(direction, bytes)| Transfer {
        element: Element::Bytes(bytes),
        layout,
        direction,
    })
}
register!(
    extended,
    rule: ASYNC_COPY_2D_3D,
    requires: [
        requirement::compiler(),
        requirement::extension("cl_khr_extended_async_copies"),
        requirement::local_memory(32768),
    ],
    params: variants([Layout::Lines, Layout::Planes]),
    batch: list_directions().cross(numbered("bytes", [1, 2, 3, 4, 5, 8, 13, 16, 64])),
);

fn events(t: &mut Test, (name, local_size): (&str, usize)) -> TestResult {
    const CHUNK_COUNT: usize = 4;
    const CHUNK_LEN: usize = 37;
    let kernel = t.build_kernel(EVENTS, name)?;
    let (range, _) = groups::create_group_range(t, &kernel, 3, &[local_size])?;
    let inputs = t.generate_random::<u32>(3 * CHUNK_COUNT * CHUNK_LEN);
    let out = t.create_output_buffer::<u32>(inputs.len())?;
    t.launch(&kernel, range, &[&out, &t.create_input_buffer(&inputs)?, &(CHUNK_COUNT as u32)])?;
    let chunks = inputs.chunks(CHUNK_COUNT * CHUNK_LEN).flat_map(|group| group.rchunks(CHUNK_LEN));
    t.expect_eq(
        &format!("buffer out (kernel {name}, local size {local_size})"),
        &out.read()?,
        &chunks.collect::<Vec<_>>().concat(),
    )
}
register!(
    events,
    rule: ASYNC_COPY_EVENTS,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: list_kernels(EVENTS)
        .with_requirements(|name| {
            name.starts_with("fence").then(|| requirement::extension("cl_khr_async_work_group_copy_fence"))
        })
        .with_rules(|name| name.starts_with("fence").then_some(ASYNC_COPY_FENCE))
        .cross(numbered("group", [5, 64])),
);

fn prefetch(t: &mut Test, subcases: &[Subcase<Type>]) -> TestResult {
    const ITEM_COUNT: usize = 8;
    let statements = subcases.iter().enumerate().map(|(index, Subcase { value: ty, .. })| {
        format!(
            "prefetch((const global {ty} *)in + id, id % 3); \
             out[{index} * {ITEM_COUNT} + id] = in[id];"
        )
    });
    let body = format!("  size_t id = get_global_id(0);\n{}", format_lines(1, statements));
    let source = format_pragmas(subcases.iter().map(|ty| ty.scalar))
        + &format_kernel("fetch", "global uint *out, global const uint *in", &body);
    let (inputs, out) = (
        t.generate_random::<u32>(32 * (ITEM_COUNT + 2)),
        t.create_output_buffer::<u32>(subcases.len() * ITEM_COUNT)?,
    );
    t.launch(
        &t.build_kernel(&source, "fetch")?,
        Range::new([ITEM_COUNT]),
        &[&out, &t.create_input_buffer(&inputs)?],
    )?;
    let results = out.read()?;
    t.verify_subcases(subcases, |t, index, _| {
        t.expect_eq(
            "buffer out after prefetch",
            &results[index * ITEM_COUNT..][..ITEM_COUNT],
            &inputs[..ITEM_COUNT],
        )
    })
}
register!(prefetch, rule: ASYNC_PREFETCH, requires: [requirement::compiler()], batch: groups::types());
