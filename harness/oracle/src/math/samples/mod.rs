//! The inputs of a function: its edge cases, and samples that are dense where accuracy is hard.

mod random;

pub use random::{BATCH_LEN, SampleBatch};

use super::function::SamplingHint;
use super::{Args, Function, OperandType};
use crate::float::{FloatFormat, pow2};
use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

/// Generates the inputs of one function in one format. All are representable in their types.
pub struct Sampler {
    arg_kinds: &'static [OperandType],
    sampling_hint: SamplingHint,
    format: FloatFormat,
    /// Positive arguments at which the function, or its usual algorithm, changes behaviour.
    critical_points: Vec<f64>,
    /// The magnitude up to which the function is sampled uniformly.
    uniform_range: f64,
    /// The largest permitted finite magnitude of an argument.
    max_magnitude: f64,
}

impl Sampler {
    pub fn new(function: &Function, format: FloatFormat) -> Self {
        // The exponents at which results overflow, become subnormal, and become zero.
        let min_normal_shift = -format.min_exponent();
        let limits =
            [format.max_exponent + 1, min_normal_shift, min_normal_shift + format.precision()]
                .map(f64::from);
        let precision = f64::from(format.precision());
        let (mut critical_points, uniform_range) = match function.sampling_hint {
            SamplingHint::Range(uniform_range) => (vec![uniform_range], uniform_range),
            SamplingHint::Periodic(step) => {
                let multiples = [0.5, 1.0, 2.0, 3.0, 4.0, 5.0].map(|count| count * step);
                let integer_thresholds = [1, 0].map(|offset| pow2(format.precision() - 1 - offset));
                (
                    [&multiples[..], &integer_thresholds, &[function.max_magnitude.min(pow2(15))]]
                        .concat(),
                    16.0 * step,
                )
            }
            SamplingHint::Exponential(step) => {
                let counts = [&limits[..], &[limits[0] + 1.0, precision, 0.5, 1.0]].concat();
                (counts.iter().map(|count| count * step).collect(), (limits[2] + 2.0) * step)
            }
            SamplingHint::Gaussian => {
                let roots = [limits[1], limits[2], precision]
                    .map(|exponent| (exponent * LN_2 - 3.0).sqrt());
                (roots.into(), roots[1] + 1.0)
            }
            SamplingHint::Gamma => {
                let overflow = format.select([9.22, 35.04, 171.624]);
                (vec![1.4616, 2.457, 3.0, overflow], 1.1 * overflow + 4.0)
            }
            _ => (vec![SQRT_2], 4.0),
        };
        critical_points.extend([0.5, 1.0, 2.0]);
        let max_magnitude = function.max_magnitude.min(format.max_finite());
        Self {
            arg_kinds: function.args,
            sampling_hint: function.sampling_hint,
            format,
            critical_points,
            uniform_range,
            max_magnitude,
        }
    }

    fn round_to_format(&self, value: f64) -> f64 {
        self.format.scalar.decode_float(self.format.encode_fast(value))
    }

    /// The special values of an argument, the most important first.
    fn list_special_values(&self, kind: OperandType) -> Vec<f64> {
        let (format, infinity) = (self.format, f64::INFINITY);
        if kind == OperandType::Integer {
            let range = f64::from(format.max_exponent);
            let magnitudes =
                [4.0, 5.0, range, range + 1.0, 2.0 * range + f64::from(format.precision())];
            let large = [65536.0, 16_777_217.0, i32::MAX.into()];
            let signed =
                magnitudes.into_iter().chain(large).flat_map(|magnitude| [magnitude, -magnitude]);
            let first = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, i32::MIN.into()];
            return first.into_iter().chain(signed).collect();
        }
        let (normal, odd) = (format.min_normal(), pow2(format.precision()) - 1.0);
        let magnitudes =
            [0.0, infinity, 1.0, 0.5, format.min_subnormal(), format.max_finite(), 2.0, 3.0, 2.5];
        let others = [
            normal,
            format.add_ulps(1.0, -1),
            format.add_ulps(1.0, 1),
            format.add_ulps(normal, -1),
        ];
        let last = [0.25, 1.5, odd, odd + 1.0, odd / 2.0, 3.0 * format.min_subnormal()];
        let signed = magnitudes
            .into_iter()
            .chain(others)
            .chain(last)
            .flat_map(|magnitude| [magnitude, -magnitude]);
        [f64::NAN].into_iter().chain(signed).chain([-f64::NAN]).collect()
    }

    /// Every combination of the first `count` special values of each argument.
    fn combine_special_values(&self, count: usize) -> Vec<Args> {
        let mut calls = vec![Args::default()];
        for (index, &kind) in self.arg_kinds.iter().enumerate() {
            let with_value = |mut args: Args, value| {
                args[index] = value;
                args
            };
            let values = self.list_special_values(kind).into_iter().take(count);
            calls = values
                .flat_map(|value| calls.iter().map(move |&args| with_value(args, value)))
                .collect();
        }
        calls
    }

    pub fn list_edge_cases(&self) -> Vec<Args> {
        match self.arg_kinds.len() {
            1 => {}
            2 => return self.combine_special_values(usize::MAX),
            _ => return self.combine_special_values(13),
        }
        let format = self.format;
        let list_neighbours = |value| [-1, 0, 1].map(|ulps| format.add_ulps(value, ulps));
        let mut magnitudes: Vec<_> =
            self.critical_points.iter().flat_map(|&point| list_neighbours(point)).collect();
        // Even and odd integers and half-integers in every binade.
        for exponent in (1..format.precision() + 3).chain([format.max_exponent]) {
            magnitudes.extend(
                [0.0, 0.5, 1.0, 1.5].map(|offset| self.round_to_format(pow2(exponent) + offset)),
            );
        }
        // Each position of the leading bit of a subnormal.
        magnitudes.extend(
            (1..format.precision()).map(|position| format.scalar.decode_float(1 << position)),
        );
        magnitudes.extend(
            get_worst_case_angle(format)
                .filter(|_| matches!(self.sampling_hint, SamplingHint::Periodic(FRAC_PI_2))),
        );
        let signed = magnitudes
            .into_iter()
            .flat_map(|magnitude| [[magnitude, 0.0, 0.0], [-magnitude, 0.0, 0.0]]);
        let is_limited = self.max_magnitude < format.max_finite();
        let mut calls = self.combine_special_values(usize::MAX);
        calls.extend(signed);
        calls.retain(|[x, ..]| !(is_limited && x.abs() > self.max_magnitude));
        calls
    }

    /// At most `count` of the edge cases, for when each is expensive.
    pub fn select_edge_cases(&self, count: usize) -> Vec<Args> {
        if self.arg_kinds.len() == 1 {
            return self.list_edge_cases().into_iter().take(count).collect();
        }
        let calls = self.combine_special_values(if self.arg_kinds.len() == 2 { 13 } else { 11 });
        // The stride is coprime to the length, so each argument takes all its values.
        (0..count.min(calls.len())).map(|index| calls[index * 89 % calls.len()]).collect()
    }
}

/// The value of the format that is closest to a multiple of π/2.
fn get_worst_case_angle(format: FloatFormat) -> Option<f64> {
    match format {
        FloatFormat::FLOAT => Some(16_367_173.0 * pow2(72)),
        FloatFormat::DOUBLE => Some(6_381_956_970_095_103.0 * pow2(797)),
        _ => None,
    }
}
