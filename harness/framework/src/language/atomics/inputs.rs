//! The initial values and the operands of a call.

use super::call::{AtomicCall, Effect, LOCAL_SIZE, OBJECT_COUNT, ObjectKind};
use crate::arena::{Arena, Array};
use crate::prelude::*;
use clvet_oracle::collective::make_normal;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::serial::Update;

/// The arrays of one call. All but `objects` have an element for each work-item.
#[derive(Clone, Copy)]
pub struct CallArrays {
    pub objects: Array,
    pub operands: Array,
    /// The compared value before the launch, and the returned value after it.
    pub found: Array,
    pub stored: Array,
}

impl AtomicCall {
    /// Allocates the arrays in `arena`, with values that keep changing the objects throughout the
    /// launch.
    pub(super) fn generate_arrays(
        &self,
        arena: &mut Arena,
        group_count: usize,
        random: &mut Random,
    ) -> CallArrays {
        let (scalar, base) = (self.scalar, make_normal(self.scalar, random.next_u64()));
        let sign = 1 << (scalar.bits() - 1);
        // A comparison must include every bit, and distinguish the two zeros of a float.
        let compared_values = [base, base ^ 1, base ^ sign, 0, sign];
        let mut generate_array = |len: usize, is_initial: bool| {
            let mut sample_value = || {
                let bits = random.next_u64();
                let one_bit = 1 << (bits % u64::from(scalar.bits()));
                match (self.effect, is_initial) {
                    (effect, _) if self.object_kind == ObjectKind::Flag => match effect {
                        Effect::Store => u64::from(is_initial),
                        _ => u64::from(!is_initial) | bits & 1,
                    },
                    (Effect::CompareExchange { .. }, _) => *compared_values.choose(random).unwrap(),
                    (Effect::Count(_), false) => 1,
                    // Counting crosses a carry or a change of sign.
                    (Effect::Count(update), true) => {
                        let boundary = *[0, sign, 1 << 32].choose(random).unwrap();
                        update.apply(scalar, boundary, 5u64.wrapping_neg())
                    }
                    (Effect::Update(Update::Add | Update::Sub), _) if scalar.is_float() => {
                        create_summand(scalar, bits, is_initial)
                    }
                    (Effect::Update(Update::And), false) => !one_bit,
                    (Effect::Update(Update::Or), false) => one_bit,
                    _ => make_normal(scalar, bits),
                }
            };
            let array = arena.allocate(scalar.times(1), len);
            arena.write(array, &(0..len).map(|_| sample_value()).collect::<Vec<_>>());
            array
        };
        let (objects, item_count) =
            (generate_array(group_count * OBJECT_COUNT, true), group_count * LOCAL_SIZE);
        let (operands, found) =
            (generate_array(item_count, false), generate_array(item_count, false));
        CallArrays {
            objects,
            operands,
            found,
            stored: arena.allocate(Scalar::U8.times(1), item_count),
        }
    }
}

/// A multiple of 0.25, small enough for the sums of a launch to be exact in any order. An initial
/// value uses nearly all bits of the significand.
fn create_summand(scalar: Scalar, bits: u64, is_initial: bool) -> u64 {
    let float_format = FloatFormat::of(scalar);
    let bound = if is_initial { 1 << (float_format.fraction_bits - 1) } else { 4 };
    float_format.encode((1 + (bits >> 1) % bound) as f64 / 4.0) | ((bits & 1) * float_format.sign)
}
