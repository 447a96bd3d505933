//! The semantics of component-wise floating-point builtins: common functions and predicates.

use super::{InputClass, OverloadTypes, RunConfig, Semantics, values};
use crate::{Column, Inputs, Lane, Verifier, VerifyResult, inputs, verifier};
use clvet_framework::Random;
use clvet_oracle::common::Function;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::float::{AcceptanceInterval, FpConfig};
use clvet_oracle::relational::Predicate;
use rand::RngExt;
use std::sync::Arc;

#[derive(Clone, Copy)]
enum Reference {
    Value(Function),
    Predicate(Predicate),
}

#[derive(Clone, Copy)]
pub struct FloatSemantics {
    reference: Reference,
    domain: Option<fn([f64; 3]) -> [f64; 3]>,
    has_nan_subcase: bool,
}

impl FloatSemantics {
    pub fn from_reference(function: Function) -> Self {
        Self { reference: Reference::Value(function), domain: None, has_nan_subcase: false }
    }

    pub fn from_predicate(predicate: Predicate) -> Self {
        Self { reference: Reference::Predicate(predicate), domain: None, has_nan_subcase: false }
    }

    /// Moves the edge cases that have a NaN to a separate subcase.
    pub fn with_nan_subcase(self) -> Self {
        Self { has_nan_subcase: true, ..self }
    }

    /// Maps arbitrary operands to ones that have a defined result.
    pub fn with_domain(self, domain: fn([f64; 3]) -> [f64; 3]) -> Self {
        Self { domain: Some(domain), ..self }
    }
}

/// Half of the lanes have a moderate magnitude. An operand is sometimes close to the previous one.
fn sample_operands(random: &mut Random, format: FloatFormat, count: usize) -> Lane {
    let exponents = if random.random_range(0..2) == 0 { -6..=3 } else { values::ALL_EXPONENTS };
    let mut lane = Lane::default();
    for index in 0..count {
        lane[index] = match random.random_range(0..16) {
            0 if index > 0 => lane[index - 1],
            1 if index > 0 => {
                lane[index - 1] ^ 1 << random.random_range(0..format.fraction_bits as usize)
            }
            _ => values::sample_float(random, format, exponents.clone()),
        };
    }
    lane
}

/// Verifies the result at `index` of each candidate, also against the `reference` of flushed
/// operands. `format_suffix` gives the end of a failure's message. A result that only lacks
/// accuracy is a secondary mismatch.
pub(super) fn verify_component(
    fp_config: FpConfig,
    operands: &[f64],
    reference: impl Fn(&[f64]) -> AcceptanceInterval,
    format_suffix: impl Fn() -> String,
    (index, candidates, verify_results): (usize, &[&[Column]], &mut [VerifyResult]),
) {
    if !fp_config.has_inf_nan && operands.iter().any(|x| !x.is_finite()) {
        return;
    }
    let expected = reference(operands);
    let accepts_flushed = |result| {
        let subnormal_indices =
            (0..operands.len()).filter(|&index| fp_config.is_subnormal(operands[index]));
        let subnormal_indices: Vec<_> = subnormal_indices.collect();
        (1..1 << subnormal_indices.len()).rev().any(|subset: u32| {
            let mut operands = operands.to_vec();
            let flushed =
                subnormal_indices.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
            flushed.for_each(|(_, &index)| operands[index] *= 0.0);
            reference(&operands).accepts(fp_config, true, result)
        })
    };
    for (results, verify_result) in candidates.iter().zip(verify_results) {
        let (ty, bits) = (results[0].scalar, results[0].get_bits(index));
        let result = match ty.is_float() {
            true => fp_config.format.decode(bits),
            false => ty.decode_integer(bits) as i64 as f64,
        };
        let is_accepted = expected.accepts(fp_config, false, result)
            || fp_config.flushes_subnormals && accepts_flushed(result)
            || !fp_config.has_inf_nan && may_overflow(fp_config, expected);
        if !is_accepted {
            verify_result.record_classified_mismatch(
                index,
                expected.is_approximated_by(result),
                || format!("{expected}{}", format_suffix()),
            );
        }
    }
}

fn may_overflow(fp_config: FpConfig, expected: AcceptanceInterval) -> bool {
    [f64::INFINITY, f64::NEG_INFINITY]
        .iter()
        .any(|&infinity| expected.accepts(fp_config, false, infinity))
}

impl Semantics for FloatSemantics {
    fn get_input_classes(&self) -> &[InputClass] {
        &[InputClass::Main, InputClass::Edges, InputClass::Nan]
            [..2 + usize::from(self.has_nan_subcase)]
    }

    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let (format, count) = (FloatFormat::of(signature.ty.scalar), signature.args.len());
        let edges = values::list_float_edges(format);
        let lists = vec![&edges[..if count < 3 { edges.len() } else { 11 }]; count];
        let unconstrained = match input_class {
            InputClass::Folded => {
                let literals = [-0.0, 0.75, f64::NAN, -2.5, f64::INFINITY, 90.0, 0.125];
                values::create_literals(&vec![&literals.map(|x| format.encode(x))[..]; count])
            }
            InputClass::Edges | InputClass::Nan => {
                let mut lanes = inputs::cartesian_product(&lists);
                let has_nan = |lane: &Lane| lane.iter().any(|&bits| format.is_nan(bits));
                lanes.retain(|lane| {
                    !self.has_nan_subcase || has_nan(lane) == (input_class == InputClass::Nan)
                });
                inputs::cycle_through_components(lanes)
            }
            _ => config.create_sweep(signature).unwrap_or_else(|| {
                inputs::from_sampler(config.get_sample_count(true), move |_, random| {
                    sample_operands(random, format, count)
                })
            }),
        };
        let Some(domain) = self.domain else { return unconstrained };
        values::map_inputs(unconstrained, signature, move |[x, y, z, _]| {
            let [x, y, z] = domain([format.decode(x), format.decode(y), format.decode(z)]);
            [format.encode(x), format.encode(y), format.encode(z), 0]
        })
    }

    fn create_verifier(&self, config: &RunConfig, signature: &OverloadTypes) -> Arc<dyn Verifier> {
        let fp_config =
            config.get_fp_config(signature.ty.scalar).expect("the subcase requires its type");
        let (reference, one) = (self.reference, f64::from(signature.true_value));
        let reference = move |operands: &[f64]| {
            let operands = [operands[0], operands[1], operands[2]];
            match reference {
                Reference::Value(function) => function(fp_config, operands),
                Reference::Predicate(predicate) => {
                    AcceptanceInterval::Equal(if predicate(fp_config, operands) {
                        one
                    } else {
                        0.0
                    })
                }
            }
        };
        verifier::from_fn(move |args, candidates, verify_results| {
            for index in 0..args[0].lane_count() {
                let mut operands = [0.0; 3];
                for (operand, arg) in operands.iter_mut().zip(args) {
                    *operand = fp_config.format.decode(arg.get_bits(index));
                }
                verify_component(
                    fp_config,
                    &operands,
                    reference,
                    String::new,
                    (index, candidates, verify_results),
                );
            }
        })
    }
}
