//! The work-item functions, in ranges of every shape and for dimensions in and out of range.

use clvet_framework::language::work_items::{Query, QueryRunner, list_queries};
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::min_c_version;

rules! {
    /// Each work-item of a range runs once, and the work-item functions return the IDs, sizes and
    /// offset that the enqueued range implies, with all bits of a `size_t`.
    WORK_ITEM_FUNCTIONS: c("table-work-item-functions", V1_0);
    /// For a `dimindx` that is not below `get_work_dim()`, the work-item functions return 1 for a
    /// size or count and 0 for an ID or offset.
    WORK_ITEM_UNUSED_DIMENSION: c("table-work-item-functions", V1_0);
}

pub const SOURCE: &str = kernel_file!("language/work_items.cl");

fn list_queries_with_rules(is_newest_c: bool) -> ParamSet<Query> {
    list_queries(is_newest_c).with_rules(|query| {
        let is_unused = query.dimensions.as_ref().is_some_and(|indices| indices.start > 2);
        is_unused.then_some(WORK_ITEM_UNUSED_DIMENSION)
    })
}

/// The requirement for the local size of `range`, if it has one.
pub fn get_local_size_requirement(range: &Range) -> Option<Requirement> {
    range.local.map(|local| requirement::group_size(local.iter().product()))
}

fn run_from_host(
    t: &mut Test,
    range: Range,
    is_newest_c: bool,
    subcases: &[Subcase<Query>],
) -> TestResult {
    QueryRunner { source: SOURCE, queue: t.queue(), range, is_newest_c, parent: None }
        .run(t, subcases)
}

fn uniform(t: &mut Test, range: Range, subcases: &[Subcase<Query>]) -> TestResult {
    run_from_host(t, range, false, subcases)
}
register!(
    uniform,
    rule: WORK_ITEM_FUNCTIONS,
    requires: [requirement::compiler()],
    params: named([
        ("d1", Range::new([96]).local([32])),
        ("d1_offset_any_group", Range::new([210]).offset([1001])),
        ("d2_offset", Range::new([10, 12]).local([5, 3]).offset([7, 100])),
        ("d2_any_group", Range::new([17, 64])),
        ("d3", Range::new([8, 9, 10]).local([4, 3, 2])),
        ("d3_offset", Range::new([3, 4, 10]).local([1, 2, 5]).offset([30, 0, 11])),
        ("d3_offset_any_group", Range::new([6, 1, 14]).offset([1, 2, 3])),
    ])
    .with_requirements(get_local_size_requirement),
    batch: list_queries_with_rules(false),
);

/// IDs keep all their bits where the offset takes them across a power of two.
fn far_offset(t: &mut Test, power: u32, subcases: &[Subcase<Query>]) -> TestResult {
    let offset = [(1 << power) - 7, (3 << (power - 1)) + 1];
    run_from_host(t, Range::new([64, 4]).local([32, 2]).offset(offset), false, subcases)
}
register!(
    far_offset,
    rule: WORK_ITEM_FUNCTIONS,
    requires: [requirement::compiler(), requirement::group_size(64)],
    params: numbered("power", [31, 32]).with_requirements(|&power| (power == 32).then(addresses_of_64_bits)),
    batch: list_queries(false).filter(|query| query.dimensions == Some(0..3)),
);

fn addresses_of_64_bits() -> Requirement {
    Requirement::new("64-bit addresses", |device| {
        Ok(device.get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>()? == 64 && usize::BITS == 64)
    })
}

/// Group counts past 16 bits, which a driver may have to split into several launches.
fn many_groups(t: &mut Test, range: Range, subcases: &[Subcase<Query>]) -> TestResult {
    run_from_host(t, range, false, subcases)
}
register!(
    many_groups,
    rule: WORK_ITEM_FUNCTIONS,
    requires: [requirement::compiler()],
    params: named([("x", [65_539, 1, 1]), ("y", [1, 65_539, 1]), ("z", [1, 1, 65_539])])
        .map(|global| Range::new(global).local([1, 1, 1])),
    batch: list_queries(false).filter(|query| query.is_literal && query.dimensions == Some(0..3)),
);

pub fn non_uniform_groups() -> Requirement {
    Requirement::new("work-groups of unequal size", |device| {
        if device.version() < Version(3, 0) {
            return Ok(device.version() >= Version(2, 0));
        }
        Ok(device.get_info(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).read_value::<cl_bool>()?
            != CL_FALSE)
    })
}

/// With the functions of OpenCL C 2.0, and where the last groups are smaller.
fn newest_c(t: &mut Test, range: Range, subcases: &[Subcase<Query>]) -> TestResult {
    run_from_host(t, range, true, subcases)
}
register!(
    newest_c,
    rule: WORK_ITEM_FUNCTIONS,
    requires: [requirement::compiler(), min_c_version(2, 0)],
    params: named([
        ("d1_offset", Range::new([96]).local([32]).offset([5])),
        ("d2_any_group", Range::new([17, 62]).offset([3, 9])),
        ("d3_offset", Range::new([8, 9, 10]).local([4, 3, 2]).offset([30, 20, 10])),
    ])
    .chain(named([
        ("d1_non_uniform", Range::new([77]).local([32])),
        ("d1_less_than_a_group", Range::new([5]).local([8])),
        ("d2_non_uniform", Range::new([11, 12]).local([4, 3]).offset([7, 100])),
        ("d3_non_uniform", Range::new([9, 8, 5]).local([4, 3, 2]).offset([1, 2, 3])),
    ]).with_requirements(|_| [non_uniform_groups()]))
    .with_requirements(get_local_size_requirement),
    batch: list_queries_with_rules(true),
);
