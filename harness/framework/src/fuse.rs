//! Batches whose subcases each consist of several calls, fused into programs of a bounded size.

use crate::{Random, Subcase, Test, TestError, TestResult};
use rand::Rng;

/// The number of values of a call that were checked, or its failure.
pub type CheckedCount = Result<usize, TestError>;

/// Runs `subcases` in groups. A group ends with the subcase that brings it to `calls_per_program`.
///
/// `list_calls` expands a subcase. `execute` receives the calls of a group, each with an RNG that
/// does not depend on the other subcases, and returns a result for each call.
pub fn run_fused_calls<S, C>(
    t: &mut Test,
    mut subcases: &[Subcase<S>],
    calls_per_program: usize,
    list_calls: impl Fn(&Test, &S) -> Result<Vec<C>, TestError>,
    execute: impl Fn(&Test, &mut [(C, Random)]) -> Result<Vec<CheckedCount>, TestError>,
) -> TestResult {
    // `list_calls` may launch a kernel, so a group is expanded only after the previous one has run.
    while !subcases.is_empty() {
        let (mut calls, mut call_ranges) = (Vec::new(), Vec::new());
        while let Some(subcase) = subcases.get(call_ranges.len())
            && calls.len() < calls_per_program
        {
            let (start, mut random) = (calls.len(), t.create_rng(subcase.label));
            let add_rng = |call| (call, Random::new(random.next_u64(), ""));
            calls.extend(list_calls(t, subcase)?.into_iter().map(add_rng));
            call_ranges.push(start..calls.len());
        }
        let group;
        (group, subcases) = subcases.split_at(call_ranges.len());
        t.run_batch(
            [group],
            |t, _| execute(t, &mut calls),
            |t, results, index, _| {
                let checked_count = sum_checked_counts(&results[call_ranges[index].clone()])?;
                t.record_checks(checked_count as u64);
                Ok(())
            },
        )?;
    }
    Ok(())
}

/// The first failure in `results`, or else their sum. A sum of zero skips the subcase.
fn sum_checked_counts(results: &[CheckedCount]) -> CheckedCount {
    match results.iter().cloned().sum::<CheckedCount>()? {
        0 => Err(TestError::unsupported("a launch in which the result is defined")),
        checked_count => Ok(checked_count),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subcase_fails_with_any_call_and_is_skipped_without_a_checked_value() {
        assert!(matches!(sum_checked_counts(&[Ok(2), Ok(0), Ok(3)]), Ok(5)));
        assert!(matches!(sum_checked_counts(&[Ok(0)]), Err(TestError::Unsupported(_))));
        let results = [Ok(2), Err(TestError::mismatch("wrong result"))];
        assert!(matches!(sum_checked_counts(&results), Err(TestError::Mismatch(_))));
    }
}
