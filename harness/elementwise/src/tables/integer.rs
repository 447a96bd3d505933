//! The semantics of builtins that have one correct result, computed on integers.

use super::{InputClass, OverloadTypes, RunConfig, Semantics, TypeRole, values};
use crate::{Inputs, Lane, Verifier, inputs, verifier};
use clvet_core::{Scalar, format_value};
use clvet_framework::Random;
use clvet_oracle::integer::{self, Operands};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::sync::Arc;

type Function = dyn Fn(Scalar, Operands) -> Option<i128> + Send + Sync;

/// A floating-point operand is treated as its bits. Operands whose result is undefined never reach
/// the device.
#[derive(Clone)]
pub struct IntegerSemantics {
    function: Arc<Function>,
    computation_role: TypeRole,
    domain: fn(Scalar, Operands) -> Operands,
    includes_unspecified_operands: bool,
}

impl IntegerSemantics {
    /// For a function of the oracle. Unlike a closure in `suite/`, it is compiled with optimisation.
    pub fn new(function: integer::Function) -> Self {
        Self::partial(function)
    }

    /// For a closure whose result may be undefined.
    pub fn partial(
        function: impl Fn(Scalar, Operands) -> Option<i128> + Send + Sync + 'static,
    ) -> Self {
        let (function, domain) = (Arc::new(function), |_, operands| operands);
        Self {
            function,
            computation_role: TypeRole::Same,
            domain,
            includes_unspecified_operands: false,
        }
    }

    /// For a closure that always has a result.
    pub fn total(function: impl Fn(Operands) -> i128 + Send + Sync + 'static) -> Self {
        Self::partial(move |_, operands| Some(function(operands)))
    }

    /// For an operator: it computes in the promoted type, from which the result is converted.
    pub fn with_promotion(self) -> Self {
        Self { computation_role: TypeRole::Promoted, ..self }
    }

    /// Maps arbitrary operands into the function's domain.
    pub fn with_domain(self, domain: fn(Scalar, Operands) -> Operands) -> Self {
        Self { domain, ..self }
    }

    /// For a function that must not fault on operands whose result is unspecified.
    pub fn with_unspecified_operands(self) -> Self {
        Self { includes_unspecified_operands: true, ..self }
    }

    fn bind_types(&self, signature: &OverloadTypes) -> BoundSemantics {
        let arg = |index: usize| signature.args.get(index).unwrap_or(&signature.ty);
        BoundSemantics {
            semantics: self.clone(),
            ty: self.computation_role.resolve(signature.ty).scalar,
            args: std::array::from_fn(|index| arg(index).scalar),
            is_independent: std::array::from_fn(|index| {
                signature.args.get(index).is_some_and(|arg| arg.width == signature.ty.width)
            }),
            result: signature.result.scalar,
            true_value: signature.true_value.into(),
        }
    }
}

/// The semantics, bound to the types of one overload.
struct BoundSemantics {
    semantics: IntegerSemantics,
    ty: Scalar,
    args: [Scalar; 4],
    /// The arguments whose lanes can be changed independently.
    is_independent: [bool; 4],
    result: Scalar,
    true_value: i128,
}

impl BoundSemantics {
    #[inline]
    fn decode_operands(&self, lane: Lane) -> Operands {
        let decode = |index: usize| self.args[index].decode_integer(lane[index]);
        [decode(0), decode(1), decode(2), decode(3)]
    }

    #[inline]
    fn compute_result(&self, operands: Operands) -> Option<u64> {
        let mut value = (self.semantics.function)(self.ty, operands)?;
        if self.semantics.computation_role == TypeRole::Promoted
            && self.result.bits() < self.ty.bits()
        {
            value = integer::check_overflow(self.result, self.ty.decode_integer(value as u64))?;
        }
        Some(integer::wrap(self.result, value.wrapping_mul(self.true_value)))
    }

    /// Shrinks the operands in `lane` until their result is defined.
    fn shrink_to_domain(&self, lane: Lane) -> Lane {
        let start = (self.semantics.domain)(self.args[0], self.decode_operands(lane));
        if self.compute_result(start).is_some() {
            return [start[0] as u64, start[1] as u64, start[2] as u64, start[3] as u64];
        }
        let map_operands = |change: &dyn Fn(i128) -> i128| -> Operands {
            std::array::from_fn(|index| {
                if self.is_independent[index] { change(start[index]) } else { start[index] }
            })
        };
        let shifts = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48].into_iter();
        let shrunk = shifts.map(|shift| map_operands(&|operand| operand >> shift));
        let units = [1, 0, -1].into_iter().map(|unit| map_operands(&|_| unit));
        let found = shrunk.chain(units).find(|&operands| self.compute_result(operands).is_some());
        found.expect("the domain has no defined operands").map(|operand| operand as u64)
    }
}

/// Samples operands that are sometimes an edge value, or close to the previous operand.
fn sample_operands(random: &mut Random, types: &[Scalar], edges: &[[u64; 13]]) -> Lane {
    let mut lane = Lane::default();
    for (index, &ty) in types.iter().enumerate() {
        lane[index] = match random.random_range(0..16) {
            0 => *edges[index].choose(random).unwrap(),
            1 if index > 0 => lane[index - 1],
            2 if index > 0 => lane[index - 1] ^ 1 << random.random_range(0..ty.bits() as usize),
            _ => values::sample_integer(random, ty),
        };
    }
    lane
}

impl Semantics for IntegerSemantics {
    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let types: Vec<_> = signature.args.iter().map(|arg| arg.scalar).collect();
        let edges: Vec<_> = types.iter().map(|&ty| values::list_integer_edges(ty)).collect();
        let count = [13, 13, 7, 5][types.len() - 1];
        let lists: Vec<_> = edges.iter().map(|edges| &edges[..count]).collect();
        let unconstrained = match config.create_sweep(signature) {
            _ if input_class == InputClass::Folded => values::create_literals(&lists),
            Some(sweep) => sweep,
            None => {
                let edge_cases =
                    inputs::cycle_through_components(inputs::cartesian_product(&lists));
                let sample_count = config.get_sample_count(false);
                let sample = move |_, random: &mut Random| sample_operands(random, &types, &edges);
                inputs::chain(edge_cases, inputs::from_sampler(sample_count, sample))
            }
        };
        if self.includes_unspecified_operands {
            return unconstrained;
        }
        let bound = self.bind_types(signature);
        values::map_inputs(unconstrained, signature, move |lane| bound.shrink_to_domain(lane))
    }

    fn create_verifier(&self, _: &RunConfig, signature: &OverloadTypes) -> Arc<dyn Verifier> {
        let bound = self.bind_types(signature);
        verifier::from_fn(move |args, candidates, verify_results| {
            for index in 0..args[0].lane_count() {
                let operands = bound.decode_operands(verifier::gather_lane(args, index));
                let Some(expected) = bound.compute_result(operands) else { continue };
                for (results, verify_result) in candidates.iter().zip(&mut *verify_results) {
                    if results[0].get_bits(index) != expected {
                        verify_result
                            .record_mismatch(index, || format_value(bound.result, expected));
                    }
                }
            }
        })
    }
}
