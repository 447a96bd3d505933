//! The semantics of builtins that take whole floating-point vectors.

use super::{InputClass, OverloadTypes, RunConfig, Semantics, float, values};
use crate::{Inputs, Verifier, inputs, verifier};
use clvet_framework::Random;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::geometric::Function;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::sync::Arc;

pub struct GeometricSemantics(pub Function, pub &'static [InputClass]);

/// Samples the components of the two vectors of the call with the index `call`.
fn sample_vectors(
    random: &mut Random,
    format: FloatFormat,
    input_class: InputClass,
    call: u64,
    width: usize,
) -> [[u64; 4]; 2] {
    let (precision, half_range) = (format.fraction_bits as i32, format.max_exponent / 2);
    let (min_exponent, max_exponent) = match input_class {
        InputClass::Huge => (half_range, format.max_exponent),
        InputClass::Tiny => (format.min_subnormal_exponent(), -half_range),
        _ => (precision / 2 + 1 - half_range, half_range - 2),
    };
    let exponent =
        min_exponent + random.random_range(0..(max_exponent - min_exponent + 1) as usize) as i32;
    let spread = *[0, 1, 3, precision / 2].choose(random).unwrap();
    let mut component = |_| values::sample_float(random, format, exponent - spread..=exponent);
    let [mut p, mut q] = [[0; 4].map(&mut component), [0; 4].map(&mut component)];
    let special = match input_class {
        InputClass::Zero => 0,
        InputClass::Infinite => format.infinity,
        InputClass::Nan => format.nan(),
        _ => {
            // Close vectors cancel in `distance` and `cross`.
            if call.is_multiple_of(8) {
                q = p.map(|bits| bits ^ random.random_range(0..1 << (precision / 2)) as u64);
            }
            return [p, q];
        }
    };
    // Every nonempty subset of the components in turn. Zeros go into both vectors.
    let subset_count = (1 << width) - 1;
    let component_mask = (1 + call % subset_count) | (call / subset_count) << 4;
    for (index, bits) in p.iter_mut().chain(&mut q).enumerate() {
        if (component_mask >> index & 1 == 1) && (index < 4 || input_class == InputClass::Zero) {
            *bits = *bits & format.sign | special;
        }
    }
    [p, q]
}

impl Semantics for GeometricSemantics {
    fn get_input_classes(&self) -> &[InputClass] {
        self.1
    }

    fn get_sharing_key(&self, width: usize) -> usize {
        width
    }

    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let (format, width) = (FloatFormat::of(signature.ty.scalar), signature.ty.width);
        let calls = match input_class {
            InputClass::Folded => {
                let lanes = [[2.0, 0.5], [-3.0, 7.0], [6.0, -1.25], [0.75, 3.0]];
                let lanes = lanes.map(|[p, q]| [format.encode(p), format.encode(q), 0, 0]);
                return inputs::from_list(lanes.to_vec());
            }
            InputClass::Main => config.get_sample_count(true),
            _ => config.get_sample_count(false),
        };
        inputs::from_fn(calls * width as u64, move |start, random, args| {
            let calls = (start / width as u64..).take(args[0].lane_count() / width);
            let samples: Vec<_> = calls
                .map(|call| sample_vectors(random, format, input_class, call, width))
                .collect();
            for (arg_index, arg) in args.iter_mut().enumerate() {
                arg.fill(|index| samples[index / width][arg_index][index % width]);
            }
        })
    }

    fn create_verifier(&self, config: &RunConfig, signature: &OverloadTypes) -> Arc<dyn Verifier> {
        let fp_config =
            config.get_fp_config(signature.ty.scalar).expect("the subcase requires its type");
        let (function, width, component_count) =
            (self.0, signature.ty.width, signature.result.width);
        verifier::from_fn(move |args, candidates, verify_results| {
            let mut operands = Vec::new();
            for call in 0..args[0].lane_count() / width {
                let lanes = args
                    .iter()
                    .flat_map(|arg| (0..width).map(|index| arg.get_bits(call * width + index)));
                operands.clear();
                operands.extend(lanes.map(|bits| fp_config.format.decode(bits)));
                for component in 0..component_count {
                    let reference = |operands: &[f64]| {
                        function(fp_config, operands.split_at(width).into(), component)
                    };
                    let results =
                        (call * component_count + component, candidates, &mut *verify_results);
                    // The engine's message has only one component of the arguments.
                    let format_suffix = || match component_count {
                        1 => String::new(),
                        _ => format!(" for {:?}", operands.chunks(width).collect::<Vec<_>>()),
                    };
                    float::verify_component(
                        fp_config,
                        &operands,
                        reference,
                        format_suffix,
                        results,
                    );
                }
            }
        })
    }
}
