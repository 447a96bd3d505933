//! Runs calls of atomic functions, many in one kernel.

use super::call::{AtomicCall, LOCAL_SIZE, OBJECT_COUNT, ObjectKind};
use super::inputs::CallArrays;
use super::source::format_program;
use super::verify::Launch;
use crate::arena::Arena;
use crate::fuse::{CheckedCount, run_fused_calls};
use crate::groups;
use crate::prelude::*;

rules! {
    /// A compare-and-exchange of floating-point values compares their bits, so -0.0 differs from
    /// 0.0.
    ATOMIC_COMPARE_EXCHANGE_SIGNED_ZERO: c("atomic_compare_exchange", V2_0).open(
        "The normative text compares the values for equality, and only a note describes that as \
         a comparison of bytes.",
    );
}

/// Enough work-groups to verify that each has objects of its own.
pub const SMALL_GROUP_COUNT: usize = 3;
/// Enough work-groups for all compute units to contend for the same objects.
pub const LARGE_GROUP_COUNT: usize = 256;
const CALLS_PER_PROGRAM: usize = 64;

/// Runs the calls that `list_calls` returns for each of `subcases`, in `group_count` work-groups.
pub fn run_atomic_calls<S>(
    t: &mut Test,
    subcases: &[Subcase<S>],
    group_count: usize,
    list_calls: impl Fn(&Test, &S) -> Result<Vec<AtomicCall>, TestError>,
) -> TestResult {
    run_fused_calls(t, subcases, CALLS_PER_PROGRAM, list_calls, |t, calls| {
        run_program(t, calls, group_count)
    })
}

fn run_program(
    t: &Test,
    calls: &mut [(AtomicCall, Random)],
    group_count: usize,
) -> Result<Vec<CheckedCount>, TestError> {
    let mut before = Arena::default();
    let sub_group_ids = before.allocate(Scalar::U32.times(1), group_count * LOCAL_SIZE);
    let arrays: Vec<_> = calls
        .iter_mut()
        .map(|(call, random)| call.generate_arrays(&mut before, group_count, random))
        .collect();
    let calls = calls.iter().map(|(call, _)| call).zip(arrays);
    let is_legacy = calls.clone().all(|(call, _)| call.object_kind == ObjectKind::Plain);
    let options = if is_legacy { String::new() } else { t.device().format_newest_c_option() };
    let source = format_program(calls.clone(), sub_group_ids);
    let kernel = t.build_program(&source, &options)?.create_kernel("atomics")?;
    let local_size = groups::fit_local_size(t, &kernel, &[LOCAL_SIZE])?[0].max(OBJECT_COUNT);
    let buffer = t.create_inout_buffer(&before.0)?;
    let range = Range::new([group_count * local_size]).local([local_size]);
    t.launch_with_warm_up(&kernel, range, &[&buffer, &0u32])?;
    let after = Arena(buffer.read()?);
    let sub_group_ids = after.read(sub_group_ids);
    let launch = Launch { before, after, sub_group_ids, group_count, local_size };
    let has_other_violation = |call: &AtomicCall| {
        calls.clone().any(|(other, arrays)| {
            (other.effect, other.scalar, other.space) == (call.effect, call.scalar, call.space)
                && !launch.is_valid_with_equal_zeros(other, arrays)
        })
    };
    let verify = |(call, arrays): (&AtomicCall, CallArrays)| {
        launch.verify_call(call, arrays).or_else(|message| {
            let AtomicCall { statement, type_name, space, .. } = call;
            let error = TestError::mismatch(format!(
                "`{statement}` on {type_name} in {} memory{}: {message}",
                space.address_space(),
                if space.is_generic() { ", through a generic pointer" } else { "" }
            ));
            match launch.is_valid_with_equal_zeros(call, arrays) {
                false => Err(error),
                // A subcase reports its first failure, which must be the binding one.
                true if has_other_violation(call) => Ok(0),
                true => Err(error.with_rule(ATOMIC_COMPARE_EXCHANGE_SIGNED_ZERO)),
            }
        })
    };
    Ok(calls.clone().map(verify).collect())
}
