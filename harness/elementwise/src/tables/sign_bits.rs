//! The semantics of builtins that reduce the sign bits of a vector to a boolean.

use super::{InputClass, OverloadTypes, RunConfig, Semantics, values};
use crate::{Inputs, Verifier, inputs, verifier};
use std::sync::Arc;

/// The predicate takes the number of set sign bits, and the width.
pub struct SignBitSemantics(pub fn(usize, usize) -> bool);

impl Semantics for SignBitSemantics {
    fn get_sharing_key(&self, width: usize) -> usize {
        width
    }

    /// Each component in turn is the only one with its sign. Random patterns follow.
    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs> {
        let (ty, width) = (signature.ty.scalar, signature.ty.width);
        let lanes = if input_class == InputClass::Folded {
            4 * width as u64
        } else {
            config.get_sample_count(false)
        };
        inputs::from_fn(lanes, move |start, random, args| {
            args[0].fill(|index| {
                let call = (start as usize + index) / width;
                let (pattern, is_selected) = (call % 6, index % width == call / 6 % width);
                let is_set = [false, true, is_selected, !is_selected].get(pattern).copied();
                let (bits, magnitude_mask) = (values::sample_integer(random, ty), ty.mask() >> 1);
                is_set.map_or(bits, |is_set| {
                    if is_set { bits | !magnitude_mask } else { bits & magnitude_mask }
                })
            });
        })
    }

    fn create_verifier(&self, _: &RunConfig, signature: &OverloadTypes) -> Arc<dyn Verifier> {
        let (predicate, sign_position, width) =
            (self.0, signature.ty.scalar.bits() - 1, signature.ty.width);
        verifier::from_block_reference(move |args, expected| {
            expected.fill(|call| {
                let lanes = call * width..(call + 1) * width;
                predicate(
                    lanes.filter(|&index| args[0].get_bits(index) >> sign_position == 1).count(),
                    width,
                )
                .into()
            });
        })
    }
}
