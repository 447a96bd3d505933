//! The results of operators and builtins. `None` is a result that is undefined or may vary.

use crate::ast::Op;
use clvet_core::{Scalar, Type};

/// The bits of each lane, with zeros above the type's size.
pub type Lanes = [u64; 16];

fn get_limits(scalar: Scalar) -> (i128, i128) {
    let max = i128::from(scalar.mask() >> u32::from(scalar.is_signed_integer()));
    (if scalar.is_signed_integer() { -max - 1 } else { 0 }, max)
}

/// Unsigned results wrap, and signed ones must fit.
fn wrap_or_reject(value: i128, scalar: Scalar) -> Option<u64> {
    let (min, max) = get_limits(scalar);
    (min == 0 || (min..=max).contains(&value)).then_some(value as u64 & scalar.mask())
}

fn saturate(value: i128, scalar: Scalar) -> Option<u64> {
    let (min, max) = get_limits(scalar);
    wrap_or_reject(value.clamp(min, max), scalar)
}

fn to_f32(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn encode_if_normal(value: f32) -> Option<u64> {
    (value.is_normal() || value == 0.0).then_some(value.to_bits().into())
}

/// The product is exact in double precision. Rounding the sum to odd makes the second rounding
/// correct.
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + c;
    let rounded_c = sum - product;
    let error = (product - (sum - rounded_c)) + (c - rounded_c);
    let odd = if error > 0.0 { sum.next_up() } else { sum.next_down() };
    (if error != 0.0 && sum.to_bits() & 1 == 0 { odd } else { sum }) as f32
}

pub fn apply_atomic(name: &str, old: u64, operand: u64) -> u64 {
    match name {
        "add" => old + operand,
        "min" => old.min(operand),
        "max" => old.max(operand),
        "and" => old & operand,
        "or" => old | operand,
        _ => old ^ operand,
    }
}

pub fn apply(op: &Op, ty: Type, operands: &[(Type, Lanes)]) -> Option<Lanes> {
    let ((first_type, first), mut lanes) = (operands[0], Lanes::default());
    let has_sign = |bits: &u64| bits >> (first_type.scalar.bits() - 1) == 1;
    match op {
        Op::Conditional => lanes = operands[if first[0] != 0 { 1 } else { 2 }].1,
        Op::Swizzle(components) => components
            .iter()
            .zip(&mut lanes)
            .for_each(|(&component, lane)| *lane = first[component]),
        Op::Construct => {
            let components = operands.iter().flat_map(|(ty, lanes)| &lanes[..ty.width]).cycle();
            lanes.iter_mut().zip(components).for_each(|(lane, component)| *lane = *component);
        }
        Op::Builtin("any") => lanes[0] = first[..first_type.width].iter().any(has_sign).into(),
        Op::Builtin("all") => lanes[0] = first[..first_type.width].iter().all(has_sign).into(),
        _ => {
            for (index, lane) in lanes[..ty.width].iter_mut().enumerate() {
                let bits = [0, 1, 2]
                    .map(|operand| operands.get(operand).map_or(0, |(_, lanes)| lanes[index]));
                *lane = apply_to_lane(op, first_type.scalar, ty, bits)?;
            }
        }
    }
    Some(lanes)
}

fn apply_to_lane(op: &Op, from: Scalar, to: Type, bits @ [x, y, z]: [u64; 3]) -> Option<u64> {
    let [a, b, _] = bits.map(|bits| from.decode_integer(bits));
    match *op {
        Op::Reinterpret => Some(x),
        Op::Complement => Some(!x & from.mask()),
        Op::Logic(symbol) => {
            Some(u64::from(if symbol == "&&" { x != 0 && y != 0 } else { x != 0 || y != 0 }))
        }
        Op::Compare(symbol) => {
            let order =
                if from.is_float() { to_f32(x).partial_cmp(&to_f32(y))? } else { a.cmp(&b) };
            let is_true = match symbol {
                "<" => order.is_lt(),
                "<=" => order.is_le(),
                "==" => order.is_eq(),
                _ => order.is_ne(),
            };
            Some(u64::from(is_true) * if to.width == 1 { 1 } else { to.scalar.mask() })
        }
        Op::Convert { .. } if to.scalar.is_float() => encode_if_normal(a as f32),
        Op::Convert { saturated: true } => {
            saturate(if from.is_float() { to_f32(x) as i128 } else { a }, to.scalar)
        }
        Op::Convert { saturated: false } => {
            wrap_or_reject(a, to.scalar).filter(|_| !from.is_float())
        }
        Op::Builtin("select") => Some(if z >> (from.bits() - 1) == 1 { y } else { x }),
        Op::Arithmetic(name) | Op::Builtin(name) if from.is_float() => {
            apply_to_floats(name, bits.map(to_f32))
        }
        Op::Arithmetic(name) | Op::Builtin(name) => apply_to_integers(name, to, bits),
        _ => unreachable!("apply handles {op:?} on whole vectors"),
    }
}

fn apply_to_floats(name: &str, [a, b, c]: [f32; 3]) -> Option<u64> {
    encode_if_normal(match name {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "fma" => fma(a, b, c),
        "floor" => a.floor(),
        // With a bound of zero, the sign of a zero result would be unspecified.
        "clamp" if b < c && b != 0.0 && c != 0.0 => a.clamp(b, c),
        _ => return None,
    })
}

fn apply_to_integers(name: &str, Type { scalar, width }: Type, [x, y, z]: [u64; 3]) -> Option<u64> {
    let (a, b, size) = (scalar.decode_integer(x), scalar.decode_integer(y), scalar.bits());
    // A scalar is promoted to `int` before a shift takes the low bits of its count.
    let count = y as u32 % if width == 1 { size.max(32) } else { size };
    match name {
        "+" => wrap_or_reject(a + b, scalar),
        "-" => wrap_or_reject(a - b, scalar),
        "*" => wrap_or_reject(a.wrapping_mul(b), scalar),
        "/" | "%" => wrap_or_reject(a.checked_div(b)?, scalar)
            .and(wrap_or_reject(if name == "/" { a / b } else { a % b }, scalar)),
        "&" => Some(x & y),
        "|" => Some(x | y),
        "^" => Some(x ^ y),
        "<<" => wrap_or_reject(a << count, scalar),
        ">>" => wrap_or_reject(a >> count, scalar),
        "min" => wrap_or_reject(a.min(b), scalar),
        "max" => wrap_or_reject(a.max(b), scalar),
        "add_sat" => saturate(a + b, scalar),
        "sub_sat" => saturate(a - b, scalar),
        "hadd" => wrap_or_reject((a + b) >> 1, scalar),
        "mul_hi" => wrap_or_reject(a.wrapping_mul(b) >> size, scalar),
        "rotate" => {
            let shifted = u128::from(x) << (y as u32 % size);
            Some((shifted | shifted >> size) as u64 & scalar.mask())
        }
        "clz" => Some((x.leading_zeros() - (64 - size)).into()),
        "popcount" => Some(x.count_ones().into()),
        "bitselect" => Some(x & !z | y & z),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn fma_rounds_once() {
        let (a, b) = (1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-12));
        assert_eq!(fma(a, b, 2f32.powi(-70)), (1.0 + 2f32.powi(-11)).next_up());
        assert_eq!(fma(a, b, -2f32.powi(-70)), 1.0 + 2f32.powi(-11));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn integers_compute_as_rust_does(a: i16, b: i16, c: u64, d: u64, x in -1e6..1e6f32, y in -1e6..1e6f32) {
            let short = |name| apply_to_integers(name, Scalar::I16.times(2), [a as u16 as u64, b as u16 as u64, 0]).map(|bits| bits as i16);
            prop_assert_eq!([short("+"), short("*"), short("/"), short("%")], [a.checked_add(b), a.checked_mul(b), a.checked_div(b), a.checked_rem(b)]);
            prop_assert_eq!([short(">>"), short("rotate"), short("sub_sat")], [a.wrapping_shr(b as u32), a.rotate_left(b as u32), a.saturating_sub(b)].map(Some));
            let long = |name| apply_to_integers(name, Scalar::U64.times(1), [c, d, 0]).unwrap();
            let high = ((u128::from(c) * u128::from(d)) >> 64) as u64;
            prop_assert_eq!([long("*"), long("<<"), long("mul_hi")], [c.wrapping_mul(d), c.wrapping_shl(d as u32), high]);
            prop_assert_eq!(fma(x, y, -x * y), x.mul_add(y, -x * y));
        }
    }
}
