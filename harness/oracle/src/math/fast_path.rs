//! The vectorised first tier of the math check. It accepts a result that equals the rounded
//! approximation, or that is within the tolerance by more than the approximation's own error. It
//! defers every other result to the exact check.

use super::approximate::{self, select};
use super::basic::{clamped_ulp, round_to_format};
use super::function::ExtendedApproximation;
use super::simd_block::{DoubleDoubleBlock, SIMD_BLOCK_LEN, SimdBlock, UNKNOWN};
use super::{AccuracySpec, Function, OperandType, Reference, extended};
use crate::float::{DoubleDouble, FloatFormat, Tolerance, invert_pow2, pow2, ulp};
use crate::simd::dispatch;

/// The error of a result that the fast path does not accept.
pub const UNDECIDED: f32 = f32::INFINITY;

/// At most [`SIMD_BLOCK_LEN`] arguments or results. `half` values are widened to `F32`.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
    I32(&'a [i32]),
}

#[derive(Clone, Copy)]
pub struct FastPath<'a> {
    pub(super) function: &'a Function,
    pub(super) format: FloatFormat,
    /// Errors below this are accepted. `None` accepts only the rounded value.
    pub(super) ulps: Option<f64>,
    /// The maximum error of an approximation, in ulps.
    pub(super) margin: f64,
    /// For each result, whether the function is unary and returns a NaN for a NaN.
    propagates_nan: [bool; 2],
}

/// The approximations of one result for a block of calls. They serve all vector widths.
#[repr(C, align(64))]
pub struct Approximations {
    pub(super) values: SimdBlock,
    pairs: DoubleDoubleBlock,
    storage: Storage,
}

/// Which field of [`Approximations`] is valid.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// `values`, still to be rounded to `half` or `float`.
    Unrounded,
    /// `values`, which need no rounding.
    Exact,
    /// `pairs`, for `double`.
    Pairs,
}

impl Default for Approximations {
    fn default() -> Self {
        let pairs = [DoubleDouble::default(); SIMD_BLOCK_LEN];
        Self { values: [UNKNOWN; SIMD_BLOCK_LEN], pairs, storage: Storage::Exact }
    }
}

/// The arguments of a block of calls.
#[repr(C, align(64))]
pub struct ArgumentBlock {
    values: [SimdBlock; 3],
    magnitude_ranges: [[f64; 2]; 3],
}

impl Default for ArgumentBlock {
    fn default() -> Self {
        Self { values: [[0.0; SIMD_BLOCK_LEN]; 3], magnitude_ranges: [[0.0; 2]; 3] }
    }
}

impl ArgumentBlock {
    pub fn set(&mut self, arg_index: usize, values: Values) {
        match values {
            Values::F32(values) => self.widen_values(arg_index, values),
            Values::F64(values) => self.widen_values(arg_index, values),
            Values::I32(values) => self.widen_values(arg_index, values),
        }
    }

    fn widen_values<T: Copy + Into<f64>>(&mut self, arg_index: usize, values: &[T]) {
        let widen = |[min, max]: [u64; 2], (lane, &value): (&mut f64, &T)| {
            *lane = value.into();
            [min.min(lane.abs().to_bits()), max.max(lane.abs().to_bits())]
        };
        let lanes = self.values[arg_index].iter_mut().zip(values);
        self.magnitude_ranges[arg_index] =
            dispatch!(lanes.fold([u64::MAX, 0], widen)).map(f64::from_bits);
    }

    #[inline]
    pub fn values(&self) -> &[SimdBlock; 3] {
        &self.values
    }

    /// The minimum and the maximum magnitude of an argument. A NaN counts as the maximum.
    #[inline]
    pub fn get_magnitude_range(&self, arg_index: usize) -> [f64; 2] {
        self.magnitude_ranges[arg_index]
    }
}

/// An approximation, rounded to the format.
struct RoundedApproximation {
    /// If not, no result is accepted.
    is_known: bool,
    rounded: f64,
    /// The approximation minus `rounded`.
    residual: f64,
    /// NaN where only `rounded` is accepted.
    inverse_ulp: f64,
}

impl<'a> FastPath<'a> {
    /// `None` where only the exact check applies.
    pub fn new(function: &'a Function, spec: &AccuracySpec) -> Option<Self> {
        let format = spec.config.format;
        let (relative_error, approximation_count) = match format {
            FloatFormat::DOUBLE => {
                (extended::MAX_RELATIVE_ERROR, function.extended_approximations.len())
            }
            _ => (approximate::MAX_RELATIVE_ERROR, function.approximations.len()),
        };
        let margin = relative_error * pow2(format.precision());
        let ulps = match spec.tolerance {
            Tolerance::CorrectlyRounded if !spec.config.rounds_toward_zero => None,
            Tolerance::Ulps(ulps) => Some(ulps - margin),
            Tolerance::EdgeCasesOnly | Tolerance::Unbounded => Some(f32::MAX.into()),
            _ => return None,
        };
        let propagates_nan = function.compute_reference([f64::NAN; 3], spec).map(|reference| {
            function.args.len() == 1
                && matches!(reference, Reference::Exactly(value) if value.is_nan())
        });
        (approximation_count == function.results.len()).then_some(Self {
            function,
            format,
            ulps,
            margin,
            propagates_nan,
        })
    }

    /// The fast path for the other result that the function may return, if there is one.
    pub fn get_alternative(&self) -> Option<Self> {
        let function = self.function.alternative.as_deref().filter(|_| self.ulps.is_none())?;
        Some(Self { function, ..*self })
    }

    /// Approximates the function's result `result_index`. Surplus blocks of `args` are ignored.
    pub fn approximate(
        &self,
        result_index: usize,
        args: &ArgumentBlock,
        output: &mut Approximations,
    ) {
        let ([x, y, z], function) = (&args.values, self.function);
        let Approximations { values, pairs, storage } = output;
        let is_integer = function.results[result_index] == OperandType::Integer;
        let is_double = self.format == FloatFormat::DOUBLE;
        *storage = Storage::Pairs;
        match is_double.then(|| function.extended_approximations[result_index]) {
            Some(ExtendedApproximation::Unary(approximate)) => *pairs = approximate(x),
            Some(ExtendedApproximation::Binary(approximate)) => *pairs = approximate(x, y),
            Some(ExtendedApproximation::Ternary(approximate)) => *pairs = approximate(x, y, z),
            Some(ExtendedApproximation::Same) | None => {
                *storage =
                    if is_double || is_integer { Storage::Exact } else { Storage::Unrounded };
                function.approximations[result_index](&args.values, self.format, values);
            }
        }
        if is_integer {
            // An integer has no negative zero.
            dispatch!(values.iter_mut().for_each(|value| *value += 0.0));
        }
        for arg_index in 0..function.args.len() {
            self.mask_edge_cases(result_index, args, arg_index, output);
        }
    }

    /// Marks as unknown each lane whose argument `arg_index` is outside the approximation's domain.
    fn mask_edge_cases(
        &self,
        result_index: usize,
        args: &ArgumentBlock,
        arg_index: usize,
        output: &mut Approximations,
    ) {
        let max_magnitude = self.function.max_magnitude.min(f64::MAX);
        let is_covered =
            move |arg: f64| (arg.abs() >= extended::MIN_MAGNITUDE) & (arg.abs() <= max_magnitude);
        if args.get_magnitude_range(arg_index).into_iter().all(is_covered) {
            return;
        }
        let (Approximations { values, pairs, storage }, args) = (output, &args.values[arg_index]);
        let propagates_nan = self.propagates_nan[result_index];
        let is_nan = move |arg: f64| propagates_nan & arg.is_nan();
        match storage {
            Storage::Pairs => {
                dispatch!(for (DoubleDouble(high, low), &arg) in pairs.iter_mut().zip(args) {
                    *high = select(is_covered(arg), *high, f64::NAN);
                    *low = select(is_covered(arg), *low, select(is_nan(arg), 0.0, f64::NAN));
                })
            }
            _ => dispatch!(for (value, &arg) in values.iter_mut().zip(args) {
                *value = select(is_covered(arg), *value, select(is_nan(arg), f64::NAN, UNKNOWN));
            }),
        }
    }

    /// Writes to `errors` the error of each of `results` in ulps, or [`UNDECIDED`]. Returns the
    /// maximum. `results` have the type of the result that was approximated.
    pub fn measure(
        self,
        approximations: &Approximations,
        results: Values,
        errors: &mut [f32; SIMD_BLOCK_LEN],
    ) -> f32 {
        use RoundedApproximation as Rounded;
        let Approximations { values, pairs, storage } = approximations;
        macro_rules! measure {
            ($results:ident, $block:ident, $round:expr) => {
                dispatch!({
                    let mut max_bits = 0;
                    for ((error, &result), &lane) in errors.iter_mut().zip($results).zip($block) {
                        *error = self.measure_lane(result.into(), $round(lane)) as f32;
                        max_bits = error.to_bits().max(max_bits);
                    }
                    f32::from_bits(max_bits)
                })
            };
        }
        // Each arm is compiled for three instruction sets, so only those that can occur exist.
        match (results, *storage, self.ulps.is_some()) {
            (Values::I32(results), ..) => measure!(results, values, Rounded::from_exact),
            (Values::F64(results), Storage::Pairs, true) => {
                measure!(results, pairs, Rounded::from_pair::<true>)
            }
            (Values::F64(results), Storage::Pairs, false) => {
                measure!(results, pairs, Rounded::from_pair::<false>)
            }
            (Values::F64(results), ..) => measure!(results, values, Rounded::from_exact),
            (Values::F32(results), _, true) if self.format == FloatFormat::FLOAT => {
                measure!(results, values, Rounded::from_float::<true>)
            }
            (Values::F32(results), _, false) if self.format == FloatFormat::FLOAT => {
                measure!(results, values, Rounded::from_float::<false>)
            }
            (Values::F32(results), _, true) => {
                measure!(results, values, Rounded::from_half::<true>)
            }
            (Values::F32(results), _, false) => {
                measure!(results, values, Rounded::from_half::<false>)
            }
        }
    }

    #[inline(always)]
    fn measure_lane(self, result: f64, approximation: RoundedApproximation) -> f64 {
        let RoundedApproximation { is_known, rounded, residual, inverse_ulp } = approximation;
        let is_same = (result.to_bits() == rounded.to_bits()) | result.is_nan() & rounded.is_nan();
        let error = ((result - rounded - residual) * inverse_ulp).abs();
        // The results of edge cases, and the powers of two at which the ulp changes, are all
        // representable. So close to a representable value, any other result is undecided.
        let is_inexact = (residual * inverse_ulp).abs() > self.margin;
        let is_within = is_inexact & (error < self.ulps.unwrap_or(0.0));
        // `error` is a NaN where `rounded` is not finite, or is the only acceptable result.
        select(is_known & (is_same | is_within), select(error > 0.0, error, 0.0), f64::INFINITY)
    }
}

/// Without `HAS_TOLERANCE`, a constructor accepts only the rounded value.
impl RoundedApproximation {
    #[inline(always)]
    fn from_exact(value: f64) -> Self {
        Self { is_known: value != UNKNOWN, rounded: value, residual: 0.0, inverse_ulp: f64::NAN }
    }

    #[inline(always)]
    fn from_unrounded(format: FloatFormat, value: f64, rounded: f64) -> Self {
        let inverse_ulp = invert_pow2(clamped_ulp(format, value));
        Self { rounded, residual: value - rounded, inverse_ulp, ..Self::from_exact(value) }
    }

    #[inline(always)]
    fn from_half<const HAS_TOLERANCE: bool>(value: f64) -> Self {
        let rounded = round_to_format(FloatFormat::HALF, value);
        Self::from_unrounded(FloatFormat::HALF, value, rounded).with_tolerance(HAS_TOLERANCE)
    }

    #[inline(always)]
    fn from_float<const HAS_TOLERANCE: bool>(value: f64) -> Self {
        let rounded = (value as f32).into();
        Self::from_unrounded(FloatFormat::FLOAT, value, rounded).with_tolerance(HAS_TOLERANCE)
    }

    #[inline(always)]
    fn from_pair<const HAS_TOLERANCE: bool>(DoubleDouble(high, low): DoubleDouble) -> Self {
        // Just below a power of two, the ulp is half as large.
        let is_rounded_up = (high.to_bits() ^ low.to_bits()) >> 63;
        let truncated = f64::from_bits(high.to_bits().wrapping_sub(is_rounded_up));
        // The ulp must be normal to be inverted.
        let truncated = select((high.abs() > pow2(-970)) & high.is_finite(), truncated, pow2(-970));
        let inverse_ulp = invert_pow2(ulp(FloatFormat::DOUBLE, truncated));
        let is_known = (low == 0.0) | high.is_finite() & low.is_finite();
        Self { is_known, rounded: high, residual: low, inverse_ulp }.with_tolerance(HAS_TOLERANCE)
    }

    #[inline(always)]
    fn with_tolerance(self, has_tolerance: bool) -> Self {
        if has_tolerance { self } else { Self { residual: 0.0, inverse_ulp: f64::NAN, ..self } }
    }
}
