//! The semantics of conversions between types.

use super::{InputClass, OverloadTypes, RunConfig, Semantics, values};
use crate::{Column, Inputs, Verifier, VerifyResult, inputs};
use bytemuck::cast_slice;
use clvet_core::{Scalar, format_value};
use clvet_framework::Random;
use clvet_oracle::convert::Conversion;
use clvet_oracle::float::ldexp;
use clvet_oracle::float::{FloatFormat, Rounding};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct ConversionSemantics {
    pub from: Scalar,
    pub to: Scalar,
    pub saturate: bool,
    /// `None` is the default of the destination.
    pub rounding: Option<Rounding>,
    /// A cast is undefined where a conversion is only implementation-defined.
    pub is_cast: bool,
}

/// The exponents at which an integer type overflows, or a floating-point type has no fraction left.
const BOUNDARIES: [i32; 16] = [0, 1, 7, 8, 10, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64];

impl ConversionSemantics {
    fn resolve_conversion(self, config: &RunConfig) -> Conversion {
        let to_nearest = config.get_fp_config(self.to).is_some_and(|to| !to.rounds_toward_zero);
        let default = if to_nearest { Rounding::NearestEven } else { Rounding::TowardZero };
        let Self { from, to, saturate, rounding, .. } = self;
        Conversion { from, to, saturate, rounding: rounding.unwrap_or(default) }
    }

    /// The neighbours of powers of two, and of the ties on both sides of each.
    fn list_integer_edges(self) -> Vec<u64> {
        let mut centers = vec![0];
        centers.extend(BOUNDARIES.map(|exponent| 1u128 << exponent));
        if self.to.is_float() {
            let precision = FloatFormat::of(self.to).fraction_bits + 1;
            for exponent in precision..self.from.bits() {
                let (base, half) = (1 << exponent, 1 << (exponent - precision));
                centers.extend([base + half, base + 3 * half, 2 * base - half]);
            }
        }
        let neighbours =
            centers.iter().flat_map(|&index| [-1, 0, 1].map(|step| (index as i128 + step) as u64));
        neighbours.flat_map(|bits| [bits, bits.wrapping_neg()]).collect()
    }

    /// The finite neighbours of the destination's ties and of the limits of its ranges.
    fn list_float_edges(self) -> Vec<u64> {
        let from = FloatFormat::of(self.from);
        let mut centers = Vec::new();
        let mut add_neighbours = |exponent: i32, unit: i32| {
            let offsets = [-1.5, -1.0, -0.5, -0.25, 0.0, 0.5, 1.0, 1.5];
            centers.extend(offsets.map(|offset| ldexp(1.0, exponent) + ldexp(offset, unit)));
        };
        if self.to.is_float() {
            let to = FloatFormat::of(self.to);
            add_neighbours(to.min_subnormal_exponent(), to.min_subnormal_exponent());
            for exponent in [to.min_exponent(), 0, to.max_exponent + 1] {
                add_neighbours(exponent, exponent - to.fraction_bits as i32);
            }
        } else {
            BOUNDARIES.into_iter().for_each(|exponent| add_neighbours(exponent, 0));
        }
        let centers = centers.into_iter().map(|value| from.encode(value.abs()));
        let centers = centers.chain([0, 1 << from.fraction_bits, from.infinity]);
        let neighbours = centers.flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]);
        neighbours
            .filter(|&bits| from.is_finite(bits))
            .flat_map(|bits| [bits, bits | from.sign])
            .collect()
    }

    /// Most floats lie in the range of the destination.
    #[inline]
    fn sample(self, random: &mut Random, index: usize) -> u64 {
        if !self.from.is_float() {
            return values::sample_integer(random, self.from);
        }
        let exponents = match self.to.is_float().then(|| FloatFormat::of(self.to)) {
            _ if index.is_multiple_of(5) => values::ALL_EXPONENTS,
            Some(to) => to.min_subnormal_exponent() - 2..=to.max_exponent + 1,
            None => -2..=self.to.bits() as i32,
        };
        values::sample_float(random, FloatFormat::of(self.from), exponents)
    }

    /// Values that each rounding mode rounds differently, and values that are out of range.
    fn list_literals(self) -> [u64; 6] {
        if !self.from.is_float() {
            let sign_bit = 1 << (self.from.bits() - 1);
            return [101, u64::MAX, sign_bit, sign_bit - 1, sign_bit + 1, (sign_bit >> 1) + 1];
        }
        [2.5, -1.5, 100.7, -0.1, 1e30, f64::NAN]
            .map(|value| FloatFormat::of(self.from).encode(value))
    }

    fn create_unconstrained_inputs(
        self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let create_edge_inputs = |mut list: Vec<u64>| {
            list.iter_mut().for_each(|bits| *bits &= self.from.mask());
            list.sort_unstable();
            list.dedup();
            inputs::cycle_through_components(inputs::cartesian_product(&[&list]))
        };
        if input_class == InputClass::Folded {
            return values::create_literals(&[&self.list_literals()]);
        }
        if input_class == InputClass::Edges {
            let from = FloatFormat::of(self.from);
            let special = [from.infinity, from.nan(), from.nan() + 1, from.sign - 1];
            return create_edge_inputs([special, special.map(|bits| bits | from.sign)].concat());
        }
        if self.from == Scalar::F16 && config.is_quick() && !signature.has_broadcast_scalar() {
            // Every finite value. A known failure on the other values would hide a failure on
            // these.
            let from = FloatFormat::of(self.from);
            return inputs::from_sampler(2 * from.infinity, move |index, _| {
                [(index / 2 % from.infinity) | (index % 2 * from.sign), 0, 0, 0]
            });
        }
        config.create_sweep(signature).filter(|_| !signature.has_broadcast_scalar()).unwrap_or_else(
            || {
                let sample_count =
                    config.get_sample_count(self.from.is_float() || self.to.is_float());
                let samples = inputs::from_fn(sample_count, move |_, random, args| {
                    args[0].fill(|index| self.sample(random, index));
                });
                let edges = if self.from.is_float() {
                    self.list_float_edges()
                } else {
                    self.list_integer_edges()
                };
                inputs::chain(create_edge_inputs(edges), samples)
            },
        )
    }
}

impl Semantics for ConversionSemantics {
    /// The edge cases are infinities and NaNs, where those have a defined result.
    fn get_input_classes(&self) -> &[InputClass] {
        match self.from.is_float() && (self.saturate || self.to.is_float()) {
            true => &[InputClass::Main, InputClass::Edges],
            false => &[InputClass::Main],
        }
    }

    fn get_sharing_key(&self, _: usize) -> usize {
        0
    }

    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let (unconstrained, conversion) = (
            self.create_unconstrained_inputs(config, signature, input_class),
            self.resolve_conversion(config),
        );
        if !self.is_cast && input_class != InputClass::Folded {
            return unconstrained;
        }
        values::map_inputs(unconstrained, signature, move |lane| {
            match conversion.apply(lane[0]).mask {
                0 => [0; 4],
                _ => lane,
            }
        })
    }

    fn create_verifier(&self, config: &RunConfig, _: &OverloadTypes) -> Arc<dyn Verifier> {
        let flushing = |ty| {
            config
                .get_fp_config(ty)
                .filter(|fp_config| fp_config.flushes_subnormals)
                .map(|fp_config| fp_config.format)
        };
        let (from, to) = (flushing(self.from), flushing(self.to));
        Arc::new(ConversionVerifier {
            conversion: self.resolve_conversion(config),
            flushing: [from, to],
        })
    }
}

/// A wrong result for a NaN is a secondary mismatch.
struct ConversionVerifier {
    conversion: Conversion,
    /// The source and the destination, if their subnormals may be flushed.
    flushing: [Option<FloatFormat>; 2],
}

/// The number of lanes that are verified at once, few enough for the L1 cache.
const SIMD_BLOCK_LEN: usize = 512;

impl ConversionVerifier {
    /// Whether `result` is acceptable although it lacks the `expected` bits: a flushed subnormal,
    /// or another NaN.
    fn accepts_other_bits(&self, source: u64, expected: u64, result: u64) -> bool {
        let (Conversion { to, .. }, [from_flushing, to_flushing]) =
            (self.conversion, self.flushing);
        let is_zero = result & if to.is_float() { to.mask() >> 1 } else { to.mask() } == 0;
        let unrounded = Conversion { rounding: Rounding::TowardZero, ..self.conversion };
        let underflows = |to: FloatFormat| {
            expected & !to.sign != 0
                && unrounded.apply(source).bits & !to.sign < 1 << to.fraction_bits
        };
        let is_flushed = from_flushing.is_some_and(|from| from.is_subnormal(source))
            || to_flushing.is_some_and(underflows);
        let is_nan = |bits| to.is_float() && FloatFormat::of(to).is_nan(bits);
        is_zero && is_flushed || is_nan(expected) && is_nan(result)
    }
}

impl Verifier for ConversionVerifier {
    fn verify(
        &self,
        args: &[Column],
        candidates: &[&[Column]],
        verify_results: &mut [VerifyResult],
    ) {
        let (mut values, mut masks) = ([0; SIMD_BLOCK_LEN], [0; SIMD_BLOCK_LEN]);
        for start in (0..args[0].lane_count()).step_by(SIMD_BLOCK_LEN) {
            let len = SIMD_BLOCK_LEN.min(args[0].lane_count() - start);
            let (values, masks, mut actual) =
                (&mut values[..len], &mut masks[..len], [0; SIMD_BLOCK_LEN]);
            widen_lanes(args[0], start, values);
            self.conversion.apply_all(values, masks);
            for (results, verify_result) in candidates.iter().zip(&mut *verify_results) {
                widen_lanes(results[0], start, &mut actual[..len]);
                let lanes = actual.iter().zip(values.iter().zip(masks.iter()));
                if lanes.clone().fold(0, |any, (x, (bits, mask))| any | (x & mask) ^ bits) == 0 {
                    continue;
                }
                for (index, (&result, (&bits, &mask))) in (start..).zip(lanes) {
                    if result & mask != bits
                        && !self.accepts_other_bits(args[0].get_bits(index), bits, result)
                    {
                        let Conversion { from, to, .. } = self.conversion;
                        let is_nan = from.is_float()
                            && FloatFormat::of(from).is_nan(args[0].get_bits(index));
                        verify_result
                            .record_classified_mismatch(index, is_nan, || format_value(to, bits));
                    }
                }
            }
        }
    }
}

/// Zero-extends the lanes of `column` from `start` on.
fn widen_lanes(column: Column, start: usize, lanes: &mut [u64]) {
    fn copy<T: Copy + Into<u64>>(from: &[T], to: &mut [u64]) {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = from.into());
    }
    let bytes = &column.bytes[start * column.scalar.bytes()..];
    match column.scalar.bytes() {
        1 => copy(bytes, lanes),
        2 => copy::<u16>(cast_slice(bytes), lanes),
        4 => copy::<u32>(cast_slice(bytes), lanes),
        _ => copy::<u64>(cast_slice(bytes), lanes),
    }
}
