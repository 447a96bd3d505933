//! Inputs and verifiers for the rows of the oracle's table of math functions.

mod block;
mod errors;
pub mod nan;
mod verifier;

use crate::{ColumnMut, Inputs, Lane, Overload, Verifier, inputs};
use clvet_cl::sys::*;
use clvet_core::{AddressSpace, Scalar};
use clvet_framework::{Depth, Test, TestError};
use clvet_oracle::float::{FloatFormat, FpConfig, Tolerance};
use clvet_oracle::math::samples::{BATCH_LEN, SampleBatch, Sampler};
use clvet_oracle::math::{AccuracySpec, Args, Function, OperandType};
use half::f16;
use std::sync::Arc;

/// How an overload differs from the one whose arguments all have its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverloadVariant {
    Uniform,
    /// The argument with this index is a scalar.
    Scalar(usize),
    Pointer(AddressSpace),
}

/// The mismatches of a math function that are [secondary](crate::Check::with_secondary_rule).
#[derive(Clone, Copy, Debug)]
pub enum SecondaryMismatch {
    /// The first argument is zero, and the result is within the tolerance.
    InexactAtZero,
    ZeroOrSubnormalArgument,
}

/// One function in one format.
#[derive(Clone, Copy)]
pub struct TypedFunction {
    pub function: &'static Function,
    pub format: FloatFormat,
}

impl TypedFunction {
    fn get_scalar(self, kind: OperandType) -> Scalar {
        if kind == OperandType::Integer { Scalar::I32 } else { self.format.scalar }
    }

    pub fn create_overload(self, variant: OverloadVariant, width: usize) -> Overload {
        let Function { expression, pragma, args, results, .. } = self.function;
        let get_width = |index| if variant == OverloadVariant::Scalar(index) { 1 } else { width };
        let args: Vec<_> = args
            .iter()
            .enumerate()
            .map(|(index, &arg)| self.get_scalar(arg).times(get_width(index)))
            .collect();
        let result = |index: usize| self.get_scalar(results[index]).times(width);
        let overload = Overload::new(expression, &args, result(0)).with_preamble(*pragma);
        match variant {
            OverloadVariant::Pointer(space) => overload.with_second_result(result(1), space),
            _ if results.len() == 2 => {
                overload.with_second_result(result(1), AddressSpace::Private)
            }
            _ => overload,
        }
    }

    /// The build options that the function requires.
    pub fn get_build_options(self) -> &'static str {
        let rounding = "-cl-fp32-correctly-rounded-divide-sqrt";
        if self.function.requires_rounding_option { rounding } else { "" }
    }

    /// The accuracy that the device must have when no build option relaxes it.
    pub fn query_accuracy_spec(self, t: &Test) -> Result<AccuracySpec, TestError> {
        let query = self.format.select([
            CL_DEVICE_HALF_FP_CONFIG,
            CL_DEVICE_SINGLE_FP_CONFIG,
            CL_DEVICE_DOUBLE_FP_CONFIG,
        ]);
        let flags = t.device().get_info(query).read_value::<cl_device_fp_config>()?;
        let (function, is_embedded) = (self.function, t.device().is_embedded()?);
        // For `float`, the embedded profile exempts only the operators from infinities and -0.
        let is_exempt = self.format == FloatFormat::FLOAT && !function.is_operator;
        let config = FpConfig {
            format: self.format,
            is_embedded,
            flushes_subnormals: flags & CL_FP_DENORM == 0 || function.may_flush,
            rounds_toward_zero: flags & CL_FP_ROUND_TO_NEAREST == 0,
            has_inf_nan: flags & CL_FP_INF_NAN != 0 || is_exempt,
            loses_negative_zero: is_embedded
                && self.format == FloatFormat::FLOAT
                && function.is_operator,
        };
        let tolerance = function.get_tolerance(self.format, is_embedded);
        Ok(AccuracySpec { config, tolerance, has_exact_edge_cases: true })
    }

    pub fn create_verifier(self, spec: AccuracySpec) -> Arc<dyn Verifier> {
        self.create_classifying_verifier(spec, None)
    }

    pub fn create_classifying_verifier(
        self,
        spec: AccuracySpec,
        secondary_mismatch: Option<SecondaryMismatch>,
    ) -> Arc<dyn Verifier> {
        let mut verifier = verifier::MathVerifier::new(self.function, spec);
        verifier.secondary_mismatch = secondary_mismatch;
        Arc::new(verifier)
    }

    /// The limit in both profiles, to follow the word "is". `None` if the full profile has none.
    pub fn format_limit(self) -> Option<String> {
        let [full, embedded] =
            [false, true].map(|is_embedded| self.function.get_tolerance(self.format, is_embedded));
        match (full, embedded) {
            (Tolerance::EdgeCasesOnly | Tolerance::Unbounded, _) => None,
            (Tolerance::CorrectlyRounded, _) => Some("the exact result, correctly rounded".into()),
            _ if full == embedded => Some(format!("within {full} of the exact result")),
            _ => Some(format!(
                "within {full} of the exact result ({embedded} in the embedded profile)"
            )),
        }
    }

    fn encode_call(self, args: Args) -> Lane {
        let mut lane = Lane::default();
        for ((bits, kind), arg) in lane.iter_mut().zip(self.function.args).zip(args) {
            *bits = match kind {
                OperandType::Float => self.format.encode_fast(arg),
                OperandType::Integer => u64::from(arg as i32 as u32),
            };
        }
        lane
    }

    fn encode_calls(self, calls: Vec<Args>) -> Vec<Lane> {
        calls.into_iter().map(|args| self.encode_call(args)).collect()
    }

    fn create_sampler(self) -> Sampler {
        Sampler::new(self.function, self.format)
    }

    pub fn create_edge_cases(self) -> Arc<dyn Inputs> {
        inputs::cycle_through_components(self.encode_calls(self.create_sampler().list_edge_cases()))
    }

    /// The edge cases to write as literals.
    pub fn create_literals(self, depth: Depth) -> Arc<dyn Inputs> {
        inputs::from_list(
            self.encode_calls(self.create_sampler().select_edge_cases(depth.select(20, 172, 172))),
        )
    }

    /// Whether the samples at `depth` include every possible input.
    pub fn is_swept(self, depth: Depth) -> bool {
        let bits: u32 = self.function.args.iter().map(|&kind| self.get_scalar(kind).bits()).sum();
        bits <= depth.select(16, 16, 32)
    }

    pub fn create_samples(self, depth: Depth) -> Arc<dyn Inputs> {
        if self.is_swept(depth) {
            let types: Vec<_> =
                self.function.args.iter().map(|&kind| self.get_scalar(kind)).collect();
            return inputs::sweep(&types);
        }
        let sampler = self.create_sampler();
        inputs::from_fn(1 << depth.select(16, 24, 28), move |start, random, args| {
            let mut batch = SampleBatch::default();
            for offset in (0..args[0].lane_count()).step_by(BATCH_LEN) {
                sampler.sample(
                    start + offset as u64,
                    &mut |words| random.fill_words(words),
                    &mut batch,
                );
                args.iter_mut()
                    .enumerate()
                    .for_each(|(index, arg)| store_batch(&batch, index, arg, offset));
            }
        })
    }
}

/// Stores as much of argument `arg` of `batch` as fits into `column` from `offset` on.
fn store_batch(batch: &SampleBatch, arg: usize, column: &mut ColumnMut, offset: usize) {
    fn store<T: Copy + Default>(
        batch: &SampleBatch,
        arg: usize,
        lanes: &mut [T],
        convert: impl Fn(f64) -> T,
    ) {
        let mut values = [T::default(); BATCH_LEN];
        batch.write_column(arg, convert, &mut values);
        let len = lanes.len().min(BATCH_LEN);
        lanes[..len].copy_from_slice(&values[..len]);
    }
    match column.scalar {
        Scalar::F16 => store(batch, arg, &mut column.values()[offset..], f16::from_f64),
        Scalar::F32 => store(batch, arg, &mut column.values()[offset..], |value| value as f32),
        Scalar::F64 => store(batch, arg, &mut column.values()[offset..], |value| value),
        _ => store(batch, arg, &mut column.values()[offset..], |value| value as i32),
    }
}
