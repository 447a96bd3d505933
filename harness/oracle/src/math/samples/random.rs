//! Random arguments. There are five distributions, and a batch of each is generated at once by
//! loops that can be vectorised.

use super::Sampler;
use crate::float::{FloatFormat, ldexp, pow2};
use crate::math::OperandType;
use crate::math::approximate::{log2, select};
use crate::math::function::SamplingHint;
use crate::simd::{dispatch, map_lanes};
use clvet_core::Scalar;

/// Coprime to every vector width, so each distribution reaches every component.
const DISTRIBUTION_COUNT: usize = 5;
const LANE_COUNT: usize = 64;
/// The number of samples that are generated at once.
pub const BATCH_LEN: usize = DISTRIBUTION_COUNT * LANE_COUNT;

type Bits = [u64; LANE_COUNT];
type Values = [f64; LANE_COUNT];

/// The arguments of a batch of samples, and the buffer of their random bits.
pub struct SampleBatch {
    /// Indexed by argument, distribution and lane.
    values: [[Values; DISTRIBUTION_COUNT]; 3],
    /// For each sample in turn: two words for each argument, and two to correlate the arguments.
    words: [u64; 8 * BATCH_LEN],
}

impl Default for SampleBatch {
    fn default() -> Self {
        Self { values: [[[0.0; LANE_COUNT]; DISTRIBUTION_COUNT]; 3], words: [0; 8 * BATCH_LEN] }
    }
}

impl SampleBatch {
    /// Writes argument `arg` of every sample to `column`.
    #[inline(always)]
    pub fn write_column<T>(
        &self,
        arg: usize,
        convert: impl Fn(f64) -> T,
        column: &mut [T; BATCH_LEN],
    ) {
        let (distributions, rounds) =
            (&self.values[arg], column.as_chunks_mut::<DISTRIBUTION_COUNT>().0);
        dispatch!(for (lane, round) in rounds[..LANE_COUNT].iter_mut().enumerate() {
            for (destination, values) in round.iter_mut().zip(distributions) {
                *destination = convert(values[lane]);
            }
        });
    }
}

impl Sampler {
    /// Generates the samples from index `start` on. Floating-point arguments are finite and
    /// nonzero.
    pub fn sample(
        &self,
        start: u64,
        fill_random: &mut dyn FnMut(&mut [u64]),
        batch: &mut SampleBatch,
    ) {
        let distributions: [_; DISTRIBUTION_COUNT] =
            std::array::from_fn(|index| (start + index as u64) % DISTRIBUTION_COUNT as u64);
        let words_per_sample: usize =
            self.arg_kinds.iter().map(|&kind| if kind == OperandType::Float { 2 } else { 1 }).sum();
        let words_per_round: usize = distributions
            .iter()
            .map(|&distribution| {
                words_per_sample + 2 * usize::from(self.is_correlated(distribution))
            })
            .sum();
        let words = &mut batch.words[..words_per_round * LANE_COUNT];
        fill_random(words);
        let mut word_indices = 0..words_per_round;
        for (index, distribution) in distributions.into_iter().enumerate() {
            let args = batch.values.each_mut().map(|values| &mut values[index]);
            self.sample_distribution(
                distribution,
                &mut || {
                    gather_words(
                        words,
                        word_indices.next().expect("`words_per_round` counts every word"),
                    )
                },
                args,
            );
        }
    }

    fn is_correlated(&self, distribution: u64) -> bool {
        distribution >= 2 && self.arg_kinds.len() > 1
    }

    fn sample_distribution(
        &self,
        distribution: u64,
        next: &mut dyn FnMut() -> Bits,
        mut args: [&mut Values; 3],
    ) {
        for (arg, &kind) in args.iter_mut().zip(self.arg_kinds) {
            let bits = &next();
            match kind {
                OperandType::Float => {
                    self.round_and_clamp(&self.sample_float(distribution, bits, &next()), arg)
                }
                OperandType::Integer => {
                    **arg = map_lanes!(|bits| sample_integer(distribution, bits))
                }
            }
        }
        if self.is_correlated(distribution) {
            let value = self.sample_correlated(args[0], args[1], &next(), &next());
            let last = self.arg_kinds.len() - 1;
            match self.arg_kinds[last] {
                OperandType::Float => self.round_and_clamp(&value, args[last]),
                OperandType::Integer => {
                    *args[last] = map_lanes!(|value| cast_to_integer(
                        value,
                        i32::MIN.into(),
                        i32::MAX.into()
                    ));
                }
            }
        }
    }

    /// Rounds `values` to the format and clamps their magnitudes to the permitted range.
    fn round_and_clamp(&self, values: &Values, args: &mut Values) {
        let (min, max) = (self.format.min_subnormal(), self.max_magnitude);
        macro_rules! rounded {
            (|$value:ident| $rounded:expr) => {
                dispatch!(for (arg, &$value) in args.iter_mut().zip(values) {
                    *arg = $rounded.abs().max(min).min(max).copysign($value);
                })
            };
        }
        match self.format.scalar {
            Scalar::F16 => rounded!(|value| self.round_to_format(value)),
            Scalar::F32 => rounded!(|value| f64::from(value as f32)),
            _ => rounded!(|value| value),
        }
    }

    /// Moves each value by a random number of ulps, up to `2 / divisor` in either direction.
    fn perturb(&self, value: &Values, choice: &Bits, divisor: i8) -> Values {
        let steps = [-2, -1, 0, 1, 2].map(|ulps| i64::from(ulps / divisor));
        let ulps = map_lanes!(|choice| steps[(choice % 5) as usize]);
        match self.format.scalar {
            Scalar::F16 => {
                std::array::from_fn(|index| FloatFormat::HALF.add_ulps(value[index], ulps[index]))
            }
            Scalar::F32 => map_lanes!(|value, ulps| FloatFormat::FLOAT.add_ulps(value, ulps)),
            _ => map_lanes!(|value, ulps| FloatFormat::DOUBLE.add_ulps(value, ulps)),
        }
    }

    fn sample_float(&self, distribution: u64, bits: &Bits, choice: &Bits) -> Values {
        let (format, uniform_range, precision) =
            (self.format, self.uniform_range, self.format.precision());
        match (distribution, self.sampling_hint) {
            (0, _) => {
                let min = format.min_exponent() - precision + 1;
                let count = format.max_exponent + 1 - min;
                map_lanes!(|bits, choice| ldexp(
                    sample_significand(bits),
                    min + sample_below(count, choice)
                ))
            }
            (1, _) => map_lanes!(|bits, choice| {
                sample_significand(bits)
                    * pow2(sample_below(precision + 12, choice) - precision / 2 - 6)
            }),
            (2, _) => {
                let points = &self.critical_points;
                let point =
                    choice.map(|choice| points[(choice as u16 as usize * points.len()) >> 16]);
                map_lanes!(|point, bits, choice| {
                    let relative_distance = pow2(-sample_below(precision, choice));
                    (point + point * sample_signed_unit(bits) * relative_distance)
                        * sample_sign(choice >> 16)
                })
            }
            (3, SamplingHint::Periodic(step)) => {
                let multiple = map_lanes!(|bits, choice| {
                    cast_to_long(sample_signed_unit(bits) * pow2(sample_below(precision, choice)))
                        * step
                });
                self.perturb(&multiple, choice, 1)
            }
            (3, SamplingHint::Gamma) => self.perturb(
                &map_lanes!(|bits| cast_to_long(sample_signed_unit(bits) * uniform_range)),
                choice,
                1,
            ),
            _ => {
                let uniform_range =
                    if distribution == 3 { uniform_range.min(2.0) } else { uniform_range };
                map_lanes!(|bits| sample_signed_unit(bits) * uniform_range)
            }
        }
    }

    /// Another last argument, with which the result is in range or hard to compute.
    fn sample_correlated(&self, x: &Values, y: &Values, bits: &Bits, choice: &Bits) -> Values {
        let (precision, uniform) =
            (self.format.precision(), map_lanes!(|bits| sample_signed_unit(bits)));
        let (range, variant) =
            (f64::from(self.format.max_exponent + precision), map_lanes!(|choice| choice >> 62));
        let small_factor = || {
            // A division is fast only by a constant.
            let exponent = match self.format.scalar {
                Scalar::F16 => sample_exponent_gap::<{ FloatFormat::HALF.precision() }>(choice),
                Scalar::F32 => sample_exponent_gap::<{ FloatFormat::FLOAT.precision() }>(choice),
                _ => sample_exponent_gap::<{ FloatFormat::DOUBLE.precision() }>(choice),
            };
            map_lanes!(|uniform, exponent| uniform * pow2(-exponent))
        };
        match self.sampling_hint {
            SamplingHint::Power => map_lanes!(|x, uniform, variant| {
                let in_range = uniform * range / log2(x.abs());
                select(
                    variant == 0,
                    cast_to_long(uniform * 40.0),
                    select(x < 0.0, cast_to_long(in_range), in_range),
                )
            }),
            SamplingHint::Scaling => map_lanes!(|x, uniform, variant| {
                let to_subnormal = uniform * f64::from(precision) - range - log2(x.abs()) + 9.0;
                select(variant < 2, uniform * range, to_subnormal)
            }),
            SamplingHint::Multiples => {
                let fraction_of_x = self.perturb(
                    &map_lanes!(|x, uniform| 2.0 * x / cast_to_long(uniform * 600.0)),
                    choice,
                    2,
                );
                map_lanes!(|variant, fraction_of_x, y| select(variant < 2, fraction_of_x, y))
            }
            SamplingHint::Fused => {
                let (opposite, small_factor) =
                    (self.perturb(&map_lanes!(|x, y| -x * y), choice, 1), small_factor());
                map_lanes!(|variant, opposite, x, y, small_factor| select(
                    variant < 2,
                    opposite,
                    x * y * small_factor
                ))
            }
            _ if self.arg_kinds[1] == OperandType::Integer => *y,
            _ => {
                let (neighbour, small_factor) = (self.perturb(x, choice, 1), small_factor());
                map_lanes!(|variant, neighbour, bits, x, small_factor, y| {
                    select(
                        variant == 0,
                        neighbour * sample_sign(bits),
                        select(variant == 1, x * small_factor, y),
                    )
                })
            }
        }
    }
}

/// The word at `index` of each lane's equal share of `words`.
fn gather_words(words: &[u64], index: usize) -> Bits {
    let words_per_round = words.len() / LANE_COUNT;
    let mut bits = [0; LANE_COUNT];
    bits.iter_mut()
        .zip(words.chunks_exact(words_per_round))
        .for_each(|(destination, round)| *destination = round[index]);
    bits
}

/// How many binades one argument is below another: up to a few more than `PRECISION`.
fn sample_exponent_gap<const PRECISION: i32>(choice: &Bits) -> [i32; LANE_COUNT] {
    choice.map(|choice| ((choice >> 8) % (PRECISION as u64 + 4)) as i32)
}

/// A magnitude in [1, 2), with either sign.
#[inline(always)]
fn sample_significand(bits: u64) -> f64 {
    f64::from_bits(bits & !(0x7ff << 52) | 1f64.to_bits())
}

#[inline(always)]
fn sample_below(count: i32, choice: u64) -> i32 {
    (((choice >> 32) * u64::from(count as u32)) >> 32) as i32
}

#[inline(always)]
fn sample_signed_unit(bits: u64) -> f64 {
    bits as i64 as f64 * pow2(-63)
}

#[inline(always)]
fn sample_sign(bits: u64) -> f64 {
    if bits & 1 == 0 { 1.0 } else { -1.0 }
}

/// The result of a cast to an integer type with the range `min..=max`. The cast itself is not
/// vectorised.
#[inline(always)]
fn cast_to_integer(value: f64, min: f64, max: f64) -> f64 {
    select(value.is_nan(), 0.0, value.max(min).min(max).trunc() + 0.0)
}

#[inline(always)]
fn cast_to_long(value: f64) -> f64 {
    cast_to_integer(value, -pow2(63), pow2(63))
}

/// Of any magnitude for distribution 0, and otherwise small.
#[inline(always)]
fn sample_integer(distribution: u64, bits: u64) -> f64 {
    let shift = if distribution == 0 { bits >> 59 } else { 24 + (bits >> 62) * 2 };
    (bits as i32 >> shift).into()
}
