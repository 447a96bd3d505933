//! Variables and arguments in local memory: disjoint, aligned, and separate for each work-group.

use super::LANGUAGE_TYPE_ALIGNMENT;
use clvet_framework::groups;
use clvet_framework::prelude::*;

rules! {
    /// Each work-group has its own local variables and arguments, which do not overlap, also when
    /// the arguments change size between launches.
    LOCAL_MEMORY_DISJOINT: c("local-or-local", V1_0);
    /// A work-group can use half of `CL_DEVICE_LOCAL_MEM_SIZE`, and a launch that uses all of it
    /// runs correctly or returns `CL_OUT_OF_RESOURCES`.
    LOCAL_MEMORY_CAPACITY: api("CL_DEVICE_LOCAL_MEM_SIZE", V1_0);
}

const SOURCE: &str = kernel_file!("language/local_memory.cl");
const LOCAL_SIZE: usize = 24;

/// The expected contents of `out`, where each work-group has arrays of these `sizes`.
fn compute_expected(group_count: usize, sizes: &[usize]) -> Vec<u8> {
    let group = |group: usize| {
        sizes.iter().enumerate().flat_map(move |(array, &size)| {
            (0..size).map(move |index| (group * 101 + array * 37 + index * 3 + index / 251) as u8)
        })
    };
    (0..group_count).flat_map(group).collect()
}

fn neighbours(t: &mut Test, group_count: usize) -> TestResult {
    let kernel = t.build_kernel(SOURCE, "neighbours")?;
    let (range, _) = groups::create_group_range(t, &kernel, group_count, &[LOCAL_SIZE])?;
    for sizes in [[1, 64, 2, 16], [257, 192, 1022, 48], [3, 128, 6, 1040]] {
        let expected = compute_expected(group_count, &[sizes, [3, 64, 2, 20]].concat());
        let (out, misaligned) = (
            t.create_output_buffer::<u8>(expected.len())?,
            t.create_output_buffer::<u32>(group_count)?,
        );
        let ([a, b, c, d], lengths) = (sizes.map(Local), sizes.map(|size| size as u32));
        t.launch(&kernel, range, &[&out, &misaligned, &a, &b, &c, &d, &lengths])?;
        let label = format!("buffer out (local arguments of {sizes:?} bytes)");
        t.expect_eq(&label, &out.read()?, &expected)?;
        t.expect_eq(
            "buffer misaligned (a bit for each local array)",
            &misaligned.read()?,
            &vec![0; group_count],
        )
        .map_err(|error| error.with_rule(LANGUAGE_TYPE_ALIGNMENT))?;
    }
    Ok(())
}
register!(
    neighbours,
    rule: LOCAL_MEMORY_DISJOINT,
    requires: [requirement::compiler(), requirement::local_memory(4096)],
    subcases: numbered("groups", [1, 67]),
);

#[derive(Clone, Copy, Debug)]
enum Declaration {
    Argument,
    Variable,
}

fn capacity(t: &mut Test, (declaration, uses_all): (Declaration, bool)) -> TestResult {
    let limit = t.device().get_info(CL_DEVICE_LOCAL_MEM_SIZE).read_value::<u64>()?;
    let kernel = match declaration {
        Declaration::Argument => t.build_kernel(SOURCE, "one_argument")?,
        Declaration::Variable => t
            .build_program(SOURCE, &format!("-D SIZE={}", limit / 2))?
            .create_kernel("one_variable")?,
    };
    let used_size = kernel.get_work_group_info(CL_KERNEL_LOCAL_MEM_SIZE).read_value::<u64>()?;
    let size = if uses_all { limit.saturating_sub(used_size).max(1) } else { limit / 2 } as usize;
    let (range, _) = groups::create_group_range(t, &kernel, 4, &[LOCAL_SIZE])?;
    let out = t.create_output_buffer::<u8>(4 * size)?;
    match declaration {
        Declaration::Argument => kernel.set_args(&[&out, &Local(size), &(size as u32)])?,
        Declaration::Variable => kernel.set_args(&[&out])?,
    }
    if !groups::run_unless_too_large(t, &kernel, range)? {
        return t
            .expect(uses_all, || format!("the launch was rejected with {size} of the {limit} bytes of CL_DEVICE_LOCAL_MEM_SIZE"));
    }
    t.expect_eq("buffer out", &out.read()?, &compute_expected(4, &[size]))
}
register!(
    capacity,
    rule: LOCAL_MEMORY_CAPACITY,
    requires: [requirement::compiler()],
    subcases: named([
        ("half_as_argument", (Declaration::Argument, false)),
        ("half_as_variable", (Declaration::Variable, false)),
        ("all_as_argument", (Declaration::Argument, true)),
    ]),
);
