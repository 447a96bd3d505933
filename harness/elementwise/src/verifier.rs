//! Verifiers of results.

use crate::{Column, ColumnMut, ErrorScale, Lane, VerifyResult};
use std::sync::Arc;

pub trait Verifier: Send + Sync {
    /// Verifies a block. Each of `candidates` is the columns of one set of results for `args`, and
    /// has the element of `verify_results` with the same index. Compute the reference once for all.
    fn verify(
        &self,
        args: &[Column],
        candidates: &[&[Column]],
        verify_results: &mut [VerifyResult],
    );

    /// The scale of the errors that it passes to [`VerifyResult::record_error`], if there are any.
    fn get_error_scale(&self) -> Option<ErrorScale> {
        None
    }
}

struct Closure<F>(F);

impl<F: Fn(&[Column], &[&[Column]], &mut [VerifyResult]) + Send + Sync> Verifier for Closure<F> {
    fn verify(
        &self,
        args: &[Column],
        candidates: &[&[Column]],
        verify_results: &mut [VerifyResult],
    ) {
        self.0(args, candidates, verify_results);
    }
}

/// A verifier whose [`Verifier::verify`] is a closure.
pub fn from_fn(
    verify: impl Fn(&[Column], &[&[Column]], &mut [VerifyResult]) + Send + Sync + 'static,
) -> Arc<dyn Verifier> {
    Arc::new(Closure(verify))
}

/// The bits of each of `columns` at `index`.
#[inline]
pub fn gather_lane(columns: &[Column], index: usize) -> Lane {
    // `array::from_fn` and `array::map` are not inlined here, which costs a call for each element.
    let mut lane = Lane::default();
    for (bits, column) in lane.iter_mut().zip(columns) {
        *bits = column.get_bits(index);
    }
    lane
}

/// Expects the only result to have exactly the bits that `reference` writes. This is the fastest
/// verifier, for sweeps.
pub fn from_block_reference(
    reference: impl Fn(&[Column], &mut ColumnMut) + Send + Sync + 'static,
) -> Arc<dyn Verifier> {
    from_fn(move |args, candidates, verify_results| {
        compare_blocks(&|expected| reference(args, expected), candidates, verify_results);
    })
}

fn compare_blocks(
    reference: &dyn Fn(&mut ColumnMut),
    candidates: &[&[Column]],
    verify_results: &mut [VerifyResult],
) {
    let Column { scalar, bytes } = candidates[0][0];
    let mut storage = vec![0u64; bytes.len().div_ceil(8)];
    let bytes = &mut bytemuck::cast_slice_mut(&mut storage)[..bytes.len()];
    reference(&mut ColumnMut { scalar, bytes });
    let expected = Column { scalar, bytes };
    for (results, verify_result) in
        candidates.iter().zip(verify_results).filter(|(results, _)| results[0] != expected)
    {
        for index in (0..expected.lane_count())
            .filter(|&index| results[0].get_bits(index) != expected.get_bits(index))
        {
            verify_result.record_mismatch(index, || expected.format_lane(index));
        }
    }
}

/// Like [`from_block_reference`], a lane at a time. Bits beyond the result's type are ignored.
pub fn from_lane_reference(
    reference: impl Fn(Lane) -> u64 + Send + Sync + 'static,
) -> Arc<dyn Verifier> {
    from_block_reference(move |args, expected| {
        expected.fill(|index| reference(gather_lane(args, index)))
    })
}

/// Calls `check` with each lane of arguments and results. Its error is the expected value.
pub fn from_lane_check(
    check: impl Fn(Lane, Lane) -> Result<(), String> + Send + Sync + 'static,
) -> Arc<dyn Verifier> {
    from_fn(move |args, candidates, verify_results| {
        for (results, verify_result) in candidates.iter().zip(verify_results) {
            for index in 0..results[0].lane_count() {
                if let Err(expected) = check(gather_lane(args, index), gather_lane(results, index))
                {
                    verify_result.record_mismatch(index, || expected);
                }
            }
        }
    })
}
