//! The verifier of a math function: the fast path where there is one, then the exact check.

use super::SecondaryMismatch;
use super::block::{CallBlock, Workspace};
use super::errors::{find_error_index, find_max_error};
use crate::verify_result::UNMEASURED;
use crate::{BLOCK_LEN, CURVE_POINT_COUNT, Column, ErrorScale, Verifier, VerifyResult};
use clvet_core::Scalar;
use clvet_framework::guard::find_overwritten_byte;
use clvet_oracle::float::{FloatFormat, Tolerance};
use clvet_oracle::math::fast_path::{ArgumentBlock, FastPath, UNDECIDED};
use clvet_oracle::math::segments::{SEGMENT_LEN, Segments};
use clvet_oracle::math::{AccuracySpec, Args, Function, OperandType, SIMD_BLOCK_LEN};

pub struct MathVerifier {
    function: &'static Function,
    spec: AccuracySpec,
    fast_path: Option<FastPath<'static>>,
    /// The minimum exponent of each point of the curve.
    exponents: Vec<i16>,
    /// The point of the curve for each exponent field of a double.
    points: [u8; 2048],
    pub secondary_mismatch: Option<SecondaryMismatch>,
}

impl MathVerifier {
    pub fn new(function: &'static Function, spec: AccuracySpec) -> Self {
        let is_rounded = matches!(spec.tolerance, Tolerance::CorrectlyRounded);
        let exponents =
            if is_rounded { Vec::new() } else { list_curve_exponents(spec.config.format) };
        let point = |field| exponents.partition_point(|&min| min <= field as i16 - 1023);
        let points = std::array::from_fn(|field| point(field).saturating_sub(1) as u8);
        Self {
            function,
            spec,
            fast_path: FastPath::new(function, &spec),
            exponents,
            points,
            secondary_mismatch: None,
        }
    }

    #[cold]
    fn is_secondary(&self, args: Args, results: [f64; 2]) -> bool {
        let Self { function, spec, .. } = *self;
        self.secondary_mismatch.is_some_and(|kind| match kind {
            SecondaryMismatch::InexactAtZero => {
                let spec = AccuracySpec { has_exact_edge_cases: false, ..spec };
                args[0] == 0.0
                    && spec
                        .verify(function, args, &function.compute_reference(args, &spec), results)
                        .0
            }
            SecondaryMismatch::ZeroOrSubnormalArgument => {
                function.args.iter().zip(args).any(|(&kind, arg)| {
                    kind == OperandType::Float && arg.abs() < spec.config.format.min_normal()
                })
            }
        })
    }

    fn get_curve_point(&self, arg: f64) -> usize {
        self.points[(arg.abs().to_bits() >> 52) as usize].into()
    }

    /// In a sweep, a block nearly always belongs to one point.
    fn get_common_curve_point(&self, args: &ArgumentBlock) -> Option<usize> {
        let [min, max] =
            args.get_magnitude_range(0).map(|magnitude| self.get_curve_point(magnitude));
        (min == max).then_some(min)
    }

    /// Records the segments of a sweep that are accepted as a whole. Returns, for each candidate,
    /// which segments those are.
    fn verify_segments(
        &self,
        args: &Column,
        candidates: &[&[Column]],
        verify_results: &mut [VerifyResult],
    ) -> Option<Vec<Vec<bool>>> {
        let args = (args.scalar == Scalar::F32).then(|| args.values::<f32>())?;
        let segments = Segments::new(self.fast_path?, &self.spec, args)?;
        let record_candidate = |(columns, verify_result): (&&[Column], &mut VerifyResult)| {
            let worst_results =
                (0..).step_by(SEGMENT_LEN).zip(segments.measure(columns[0].values()));
            let record_segment = |(start, max_error): (usize, Option<(usize, f32)>)| {
                let point = self.get_curve_point(args[start].into());
                max_error
                    .map(|(index, error)| verify_result.record_error(start + index, error, point))
                    .is_some()
            };
            worst_results.map(record_segment).collect()
        };
        Some(candidates.iter().zip(verify_results).map(record_candidate).collect())
    }

    /// Records the fast path's `errors`, and passes each undecided result to the exact check.
    fn record_block(
        &self,
        block: &mut CallBlock,
        results: &[Column],
        (errors, mut max_error): (&mut [f32], f32),
        verify_result: &mut VerifyResult,
    ) {
        if max_error == UNDECIDED {
            for (index, error) in
                errors.iter_mut().enumerate().filter(|(_, error)| **error == UNDECIDED)
            {
                self.verify_exactly(block, index, results, verify_result);
                *error = UNMEASURED;
            }
            max_error = find_max_error(errors);
        }
        let (start, args) = (block.lanes.start, &block.args.values()[0]);
        if max_error > verify_result.max_error() {
            let index = find_error_index(errors, max_error);
            verify_result.record_error(start + index, max_error, self.get_curve_point(args[index]));
        }
        match self.get_common_curve_point(&block.args) {
            Some(point) => verify_result.update_curve([(max_error, point)].into_iter()),
            None => verify_result.update_curve(
                errors.iter().zip(args).map(|(&error, &arg)| (error, self.get_curve_point(arg))),
            ),
        }
    }

    fn verify_exactly(
        &self,
        block: &mut CallBlock,
        index: usize,
        results: &[Column],
        verify_result: &mut VerifyResult,
    ) {
        let (Self { function, spec, .. }, lane) = (self, block.lanes.start + index);
        let args = block.args.values().each_ref().map(|values| values[index]);
        let value = |column: &Column| match column.scalar {
            Scalar::I32 => column.values::<i32>()[lane].into(),
            _ => column.scalar.decode_float(column.get_bits(lane)),
        };
        let results = [0, 1].map(|index| results.get(index).map_or(0.0, value));
        block.references.resize(SIMD_BLOCK_LEN, None);
        let references =
            block.references[index].get_or_insert_with(|| function.compute_reference(args, spec));
        let (is_accepted, error) = spec.verify(function, args, references, results);
        // Signalling NaNs need not be supported, so one may give a NaN where a quiet one must not.
        let is_signalling = |(arg, column): (&f64, &Column)| {
            arg.is_nan() && column.get_bits(lane) & spec.config.format.quiet_bit() == 0
        };
        if let Some(error) = error {
            verify_result.record_error(lane, error as f32, self.get_curve_point(args[0]));
        }
        if !(is_accepted
            || results[0].is_nan() && args.iter().zip(block.columns).any(is_signalling))
        {
            // A prescribed result has no error in ulps, so a miss is unbounded, unless it is a
            // zero, which may differ only in sign.
            if error.is_none() && results[0] != 0.0 {
                verify_result.record_error(lane, f32::INFINITY, self.get_curve_point(args[0]));
            }
            verify_result.record_classified_mismatch(
                lane,
                self.is_secondary(args, results),
                || spec.format_expected(function, args, results),
            );
        }
    }
}

impl Verifier for MathVerifier {
    fn verify(
        &self,
        args: &[Column],
        candidates: &[&[Column]],
        verify_results: &mut [VerifyResult],
    ) {
        let accepted_segments = self.verify_segments(&args[0], candidates, verify_results);
        let (mut block, mut workspace) = (CallBlock::new(args), Workspace::default());
        for start in (0..args[0].lane_count()).step_by(SIMD_BLOCK_LEN) {
            let is_pending = |index: &usize| {
                accepted_segments
                    .as_ref()
                    .is_none_or(|segments| segments[*index].get(start / SEGMENT_LEN) != Some(&true))
            };
            let mut pending = (0..candidates.len()).filter(is_pending).peekable();
            if pending.peek().is_none() || !block.load_block(start, self.function) {
                continue;
            }
            let Some(fast_path) = self.fast_path else {
                for index in pending {
                    for lane in 0..block.lanes.len() {
                        self.verify_exactly(
                            &mut block,
                            lane,
                            candidates[index],
                            &mut verify_results[index],
                        );
                    }
                }
                continue;
            };
            for (index, approximations) in
                workspace.approximations[..self.function.results.len()].iter_mut().enumerate()
            {
                fast_path.approximate(index, &block.args, approximations);
            }
            for index in pending {
                let measured = workspace.measure(fast_path, &block, candidates[index]);
                self.record_block(
                    &mut block,
                    candidates[index],
                    measured,
                    &mut verify_results[index],
                );
            }
        }
        if matches!(self.spec.tolerance, Tolerance::Unbounded) {
            candidates
                .iter()
                .zip(verify_results)
                .for_each(|(columns, result)| require_stored_results(&columns[0], result));
        }
    }

    fn get_error_scale(&self) -> Option<ErrorScale> {
        let (unit, limit) = match self.spec.tolerance {
            Tolerance::CorrectlyRounded => ("ulp", Some(0.0)),
            Tolerance::Ulps(ulps) => ("ulp", Some(ulps as f32)),
            Tolerance::PerCall(_) => ("of the bound", Some(1.0)),
            _ => ("ulp", None),
        };
        Some(ErrorScale { unit, limit, exponents: self.exponents.clone() })
    }
}

/// A function whose results are unbounded must still store them.
fn require_stored_results(results: &Column, verify_result: &mut VerifyResult) {
    let mut blocks = results.bytes.chunks(BLOCK_LEN * results.scalar.bytes());
    if let Some(block) = blocks.position(|bytes| find_overwritten_byte(bytes).is_none()) {
        verify_result.record_mismatch(block * BLOCK_LEN, || "a result, but none was stored".into());
    }
}

/// Every exponent close to zero, and equal steps from there to the limits of `format`.
fn list_curve_exponents(format: FloatFormat) -> Vec<i16> {
    let (min, max) = (format.min_subnormal_exponent(), format.max_exponent + 1);
    let quarter = CURVE_POINT_COUNT as i32 / 4;
    let low = (0..quarter).map(|index| min + (-quarter - min) * index / quarter);
    let high = (0..quarter).map(|index| quarter + (max - quarter) * index / quarter);
    let mut exponents: Vec<_> =
        low.chain(-quarter..quarter).chain(high).map(|index| index as i16).collect();
    exponents.dedup();
    exponents
}

#[cfg(test)]
mod tests {
    use super::*;
    use bytemuck::cast_slice;
    use clvet_oracle::math::list_functions;

    #[test]
    fn power_of_two_has_the_smaller_ulp_in_a_sweep() {
        let function = list_functions().iter().find(|row| row.name == "sqrt").unwrap();
        let verifier = MathVerifier::new(
            function,
            AccuracySpec::ieee(FloatFormat::FLOAT, Tolerance::Ulps(3.0)),
        );
        let args = Vec::from_iter((0..2 * SEGMENT_LEN as u32).map(|index| 4f32.to_bits() + index));
        for (step_count, mismatch_count) in [(-4, 1), (-3, 0), (1, 0), (2, 1)] {
            let mut results =
                Vec::from_iter(args.iter().map(|&bits| f32::from_bits(bits).sqrt().to_bits()));
            results[0] = results[0].wrapping_add_signed(step_count);
            let column =
                |values| Column { scalar: Scalar::F32, bytes: cast_slice::<u32, _>(values) };
            let mut verify_results = [VerifyResult::default()];
            verifier.verify(&[column(&args)], &[&[column(&results)]], &mut verify_results);
            assert_eq!(
                verify_results[0].mismatch_count(),
                mismatch_count,
                "step_count = {step_count}"
            );
        }
    }

    #[test]
    fn only_the_selected_mismatches_are_secondary() {
        let function = list_functions().iter().find(|row| row.name == "exp10").unwrap();
        let mut verifier = MathVerifier::new(
            function,
            AccuracySpec::ieee(FloatFormat::FLOAT, Tolerance::Ulps(3.0)),
        );
        let calls =
            [(0.0, FloatFormat::FLOAT.add_ulps(1.0, 1)), (0.0, 2.0), (1e-40, 2.0), (1.0, 2.0)];
        for (kind, expected) in [
            (None, [false; 4]),
            (Some(SecondaryMismatch::InexactAtZero), [true, false, false, false]),
            (Some(SecondaryMismatch::ZeroOrSubnormalArgument), [true, true, true, false]),
        ] {
            verifier.secondary_mismatch = kind;
            assert_eq!(
                calls.map(|(x, result)| verifier.is_secondary([x, 0.0, 0.0], [result; 2])),
                expected
            );
        }
    }

    #[test]
    fn sweep_is_verified_within_and_after_its_segments() {
        let function = list_functions().iter().find(|row| row.name == "sqrt").unwrap();
        let verifier = MathVerifier::new(
            function,
            AccuracySpec::ieee(FloatFormat::FLOAT, Tolerance::Ulps(3.0)),
        );
        let args =
            Vec::from_iter((0..3 * SEGMENT_LEN as u32 + 48).map(|index| 5f32.to_bits() + index));
        let compute_results = |lane: usize, ulps: u32| {
            let roots = args.iter().map(|&bits| f32::from_bits(bits).sqrt().to_bits());
            Vec::from_iter(
                roots.enumerate().map(|(index, bits)| bits + ulps * u32::from(index == lane)),
            )
        };
        for lane in [
            0,
            77,
            SEGMENT_LEN - 1,
            SEGMENT_LEN,
            2 * SEGMENT_LEN + SIMD_BLOCK_LEN + 5,
            3 * SEGMENT_LEN + 47,
        ] {
            let results = [0, 2, 4].map(|ulps| compute_results(lane, ulps));
            let column =
                |values| Column { scalar: Scalar::F32, bytes: cast_slice::<u32, _>(values) };
            let columns = results.each_ref().map(|values| [column(values)]);
            let mut verify_results = [(); 3].map(|()| VerifyResult::default());
            verifier.verify(
                &[column(&args)],
                &columns.each_ref().map(|columns| &columns[..]),
                &mut verify_results,
            );
            let [correct, inside, outside] = verify_results;
            assert!(correct.mismatch_count() == 0 && (0.49..0.501).contains(&correct.max_error()));
            assert!(inside.mismatch_count() == 0 && (1.5..2.501).contains(&inside.max_error()));
            assert_eq!(
                Vec::from_iter(outside.mismatches().iter().map(|mismatch| mismatch.index)),
                [lane]
            );
        }
    }
}
