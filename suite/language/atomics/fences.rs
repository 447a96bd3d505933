//! Every form of fence, within one work-item. The litmus tests check the order between work-items.

use clvet_framework::groups::{self, SUB_GROUP_PRAGMA};
use clvet_framework::ordering::{Order, Scope};
use clvet_framework::prelude::*;
use clvet_framework::source::format_kernel;

rules! {
    /// `mem_fence`, `read_mem_fence` and `write_mem_fence` keep a work-item's own accesses in
    /// order, and do not wait for other work-items.
    FENCE_LEGACY: c("table-builtin-explicit-memory-fences", V1_0);
    /// `atomic_work_item_fence` accepts each supported order and scope, keeps a work-item's own
    /// accesses in order, and does not wait for other work-items.
    FENCE_WORK_ITEM: c("fences", V2_0);
}

const FLAGS: [(&str, &str); 3] = [
    ("local", "CLK_LOCAL_MEM_FENCE"),
    ("global", "CLK_GLOBAL_MEM_FENCE"),
    ("both", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"),
];
const LOCAL_SIZE: usize = 16;

/// Work-items execute each fence different numbers of times.
fn run_fences(t: &mut Test, subcases: &[Subcase<String>], options: &str) -> TestResult {
    let format_loop = |(index, fence): (usize, &Subcase<String>)| {
        format!(
            "  for (uint i = 0; i <= me % 3; i++) {{\n    \
             tile[me] = data[{index} * all + id] + 1;\n    \
             {};\n    data[{index} * all + id] = tile[me] * 3;\n  }}\n",
            fence.value
        )
    };
    let body = format!(
        "  local uint tile[{LOCAL_SIZE}];\n  \
         uint me = get_local_id(0), id = get_global_id(0), all = get_global_size(0);\n{}",
        subcases.iter().enumerate().map(format_loop).collect::<String>()
    );
    let pragma = if options.is_empty() { "" } else { SUB_GROUP_PRAGMA };
    let source = pragma.to_owned() + &format_kernel("fences", "global uint *data", &body);
    let kernel = t.build_program(&source, options)?.create_kernel("fences")?;
    let (range, local_size) = groups::create_group_range(t, &kernel, 2, &[LOCAL_SIZE])?;
    let initial_values: Vec<_> = (0..range.count_work_items() as u32).collect();
    let data = t.create_inout_buffer(&initial_values.repeat(subcases.len()))?;
    t.launch(&kernel, range, &[&data])?;
    let compute_expected =
        |&id: &u32| (0..=id as usize % local_size % 3).fold(id, |value, _| (value + 1) * 3);
    let expected: Vec<_> = initial_values.iter().map(compute_expected).collect();
    let results = data.read()?;
    t.verify_subcases(subcases, |t, index, fence| {
        let actual = &results[index * expected.len()..][..expected.len()];
        t.expect_eq(&format!("buffer data after {}", fence.value), actual, &expected)
    })
}

fn legacy(t: &mut Test, subcases: &[Subcase<String>]) -> TestResult {
    run_fences(t, subcases, "")
}
register!(
    legacy,
    rule: FENCE_LEGACY,
    requires: [requirement::compiler()],
    batch: labelled(["mem_fence", "read_mem_fence", "write_mem_fence"], |&name| name.into())
        .cross(named(FLAGS))
        .map(|(name, flags)| format!("{name}({flags})")),
);

fn work_item_fence(t: &mut Test, subcases: &[Subcase<String>]) -> TestResult {
    run_fences(t, subcases, &t.device().format_newest_c_option())
}
register!(
    work_item_fence,
    rule: FENCE_WORK_ITEM,
    requires: [requirement::compiler(), groups::memory_model()],
    batch: named(FLAGS)
        .cross(variants(Order::ALL).with_requirements(|order| order.fence_requirements()))
        .cross(variants(Scope::ALL).with_requirements(|scope| scope.fence_requirements()))
        .map(|((flags, order), scope)| format!("atomic_work_item_fence({flags}, {order}, {scope})")),
);
