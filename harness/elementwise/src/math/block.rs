//! Loads a block of calls from their columns, and passes their results through the fast path.

use super::errors::{combine_errors, find_max_error};
use crate::Column;
use clvet_core::Scalar;
use clvet_oracle::math::fast_path::{Approximations, ArgumentBlock, FastPath, UNDECIDED, Values};
use clvet_oracle::math::{Function, Reference, SIMD_BLOCK_LEN};
use half::f16;
use half::slice::HalfFloatSliceExt;
use std::ops::Range;

/// A block of arguments, with the references that have been computed so far.
pub struct CallBlock<'a> {
    pub args: ArgumentBlock,
    pub columns: &'a [Column<'a>],
    pub lanes: Range<usize>,
    pub references: Vec<Option<[Reference; 2]>>,
}

/// Calls `process` with `lanes` of `column`.
fn with_values<R>(column: &Column, lanes: &Range<usize>, process: impl FnOnce(Values) -> R) -> R {
    let (lanes, mut widened) = (lanes.clone(), None);
    process(match column.scalar {
        Scalar::F16 => {
            let floats = &mut widened.insert([0.0; SIMD_BLOCK_LEN])[..lanes.len()];
            column.values::<f16>()[lanes].convert_to_f32_slice(floats);
            Values::F32(floats)
        }
        Scalar::F32 => Values::F32(&column.values()[lanes]),
        Scalar::F64 => Values::F64(&column.values()[lanes]),
        _ => Values::I32(&column.values()[lanes]),
    })
}

impl<'a> CallBlock<'a> {
    pub fn new(columns: &'a [Column<'a>]) -> Self {
        Self { args: ArgumentBlock::default(), columns, lanes: 0..0, references: Vec::new() }
    }

    /// Loads the block from lane `start` on. Returns whether `function` is defined for any of it.
    pub fn load_block(&mut self, start: usize, function: &Function) -> bool {
        self.lanes = start..self.columns[0].lane_count().min(start + SIMD_BLOCK_LEN);
        self.references.clear();
        for (index, column) in self.columns.iter().enumerate() {
            with_values(column, &self.lanes, |values| self.args.set(index, values));
        }
        !self
            .args
            .get_magnitude_range(0)
            .iter()
            .all(|&magnitude| magnitude > function.max_magnitude)
    }
}

/// The working memory of the fast path, for each of two results.
pub struct Workspace {
    pub approximations: [Approximations; 2],
    errors: [[f32; SIMD_BLOCK_LEN]; 2],
}

impl Default for Workspace {
    fn default() -> Self {
        Self { approximations: Default::default(), errors: [[0.0; SIMD_BLOCK_LEN]; 2] }
    }
}

impl Workspace {
    /// Returns the error of each call, and the maximum.
    pub fn measure(
        &mut self,
        fast_path: FastPath,
        block: &CallBlock,
        results: &[Column],
    ) -> (&mut [f32], f32) {
        let measure = |fast_path: FastPath, approximations: &_, column, errors: &mut _| {
            with_values(column, &block.lanes, |values| {
                fast_path.measure(approximations, values, errors)
            })
        };
        let Self { approximations: [first, second], errors: [errors, second_errors] } = self;
        let (mut max_error, len) =
            (measure(fast_path, first, &results[0], errors), block.lanes.len());
        if let Some(column) = results.get(1) {
            max_error = max_error.max(measure(fast_path, second, column, second_errors));
            combine_errors(errors, second_errors, f32::max);
        } else if let (UNDECIDED, Some(other)) = (max_error, fast_path.get_alternative()) {
            other.approximate(0, &block.args, second);
            measure(other, second, &results[0], second_errors);
            combine_errors(errors, second_errors, f32::min);
            max_error = find_max_error(&errors[..len]);
        }
        (&mut errors[..len], max_error)
    }
}
