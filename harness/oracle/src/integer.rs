//! Integer functions and operators, computed on mathematical integers.
//!
//! Each takes the type of its operands and their values. The caller [wraps](wrap) the result to the
//! result's type. `None` means that the result is undefined.

use clvet_core::Scalar;

/// The values of up to four operands. Those that a function does not have are zero.
pub type Operands = [i128; 4];

pub type Function = fn(Scalar, Operands) -> Option<i128>;

/// The minimum and the maximum of an integer type.
#[inline]
pub fn get_limits(ty: Scalar) -> (i128, i128) {
    let max = i128::from(ty.mask() >> u32::from(ty.is_signed_integer()));
    (max - i128::from(ty.mask()), max)
}

/// The bits of a value, modulo the size of the type.
#[inline]
pub fn wrap(ty: Scalar, value: i128) -> u64 {
    value as u64 & ty.mask()
}

#[inline]
pub fn saturate(ty: Scalar, value: i128) -> i128 {
    let (min, max) = get_limits(ty);
    value.clamp(min, max)
}

/// `value` as the result of an operator: unsigned types wrap, and signed overflow is undefined.
#[inline]
pub fn check_overflow(ty: Scalar, value: i128) -> Option<i128> {
    (!ty.is_signed_integer() || saturate(ty, value) == value).then_some(value)
}

/// The integer promotion of `ty`.
pub fn promote(ty: Scalar) -> Scalar {
    if ty.bits() < 32 { Scalar::I32 } else { ty }
}

pub fn add(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    check_overflow(ty, x + y)
}

pub fn subtract(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    check_overflow(ty, x - y)
}

pub fn multiply(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    check_overflow(ty, x.wrapping_mul(y))
}

pub fn negate(ty: Scalar, [x, ..]: Operands) -> Option<i128> {
    check_overflow(ty, -x)
}

pub fn identity(_: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some(x)
}

pub fn bitwise_and(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(x & y)
}

pub fn bitwise_or(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(x | y)
}

pub fn bitwise_xor(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(x ^ y)
}

pub fn bitwise_not(_: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some(!x)
}

pub fn add_sat(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(saturate(ty, x + y))
}

pub fn sub_sat(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(saturate(ty, x - y))
}

pub fn hadd(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some((x + y) >> 1)
}

pub fn rhadd(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some((x + y + 1) >> 1)
}

pub fn max(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(x.max(y))
}

pub fn min(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some(x.min(y))
}

/// Also `abs`, whose second operand is zero.
pub fn abs_diff(_: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    Some((x - y).abs())
}

pub fn upsample(ty: Scalar, [high, low, ..]: Operands) -> Option<i128> {
    Some(high << ty.bits() | low)
}

pub fn bitselect(_: Scalar, [a, b, c, _]: Operands) -> Option<i128> {
    Some(a & !c | b & c)
}

pub fn select_by_value(_: Scalar, [a, b, c, _]: Operands) -> Option<i128> {
    Some(if c != 0 { b } else { a })
}

pub fn select_by_sign_bit(ty: Scalar, [a, b, c, _]: Operands) -> Option<i128> {
    Some([a, b][(c >> (ty.bits() - 1) & 1) as usize])
}

/// The reference for `++` or `--`, which adds `step` to `x`. Each bit of its result is that of the
/// expression's value where `mask` is 0, and of the variable's final value where it is 1.
pub fn create_step_function(
    step: i128,
    is_prefix: bool,
) -> Box<dyn Fn(Scalar, Operands) -> Option<i128> + Send + Sync> {
    Box::new(move |ty, [x, _, mask, _]| {
        let after = check_overflow(ty, x + step)?;
        Some(if is_prefix { after } else { x & !mask | after & mask })
    })
}

pub fn divide(ty: Scalar, [x, y, ..]: Operands) -> Option<i128> {
    check_overflow(ty, x.checked_div(y)?)
}

pub fn remainder(ty: Scalar, operands @ [x, y, ..]: Operands) -> Option<i128> {
    Some(x - y * divide(ty, operands)?)
}

fn mask_shift_count(ty: Scalar, count: i128) -> u32 {
    count as u32 % ty.bits()
}

pub fn shift_left(ty: Scalar, [x, count, ..]: Operands) -> Option<i128> {
    Some(x << mask_shift_count(ty, count))
}

pub fn shift_right(ty: Scalar, [x, count, ..]: Operands) -> Option<i128> {
    Some(x >> mask_shift_count(ty, count))
}

pub fn rotate(ty: Scalar, [x, count, ..]: Operands) -> Option<i128> {
    let shifted = i128::from(wrap(ty, x)) << mask_shift_count(ty, count);
    Some(shifted | shifted >> ty.bits())
}

pub fn clamp(_: Scalar, [x, min, max, _]: Operands) -> Option<i128> {
    (min <= max).then(|| x.clamp(min, max))
}

pub fn clz(ty: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some((wrap(ty, x).leading_zeros() + ty.bits() - 64).into())
}

pub fn ctz(ty: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some(x.trailing_zeros().min(ty.bits()).into())
}

pub fn popcount(ty: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some(wrap(ty, x).count_ones().into())
}

/// Also `mul_hi`, whose third operand is zero.
pub fn mad_hi(ty: Scalar, [x, y, z, _]: Operands) -> Option<i128> {
    // Only a product of two `ulong` wraps, and it keeps all its 128 bits.
    check_overflow(ty, (x.wrapping_mul(y) >> ty.bits()) + z)
}

pub fn mad_sat(ty: Scalar, [x, y, z, _]: Operands) -> Option<i128> {
    Some(saturate(ty, x.saturating_mul(y).saturating_add(z)))
}

/// Also `mul24`, whose third operand is zero. The product is truncated to 32 bits.
pub fn mad24(ty: Scalar, [x, y, z, _]: Operands) -> Option<i128> {
    let (min, max) = get_limits(ty);
    let has_24_bits = |factor| (min >> 8..=max >> 8).contains(&factor);
    if !has_24_bits(x) || !has_24_bits(y) {
        return None;
    }
    check_overflow(ty, ty.decode_integer((x * y) as u64) + z)
}

/// A mask of the lowest `count` bits, if a field of that width at `offset` fits `ty`.
fn get_field_mask(ty: Scalar, offset: i128, count: i128) -> Option<i128> {
    (offset + count <= ty.bits().into()).then(|| (1 << count) - 1)
}

pub fn bitfield_insert(ty: Scalar, [base, insert, offset, count]: Operands) -> Option<i128> {
    let mask = get_field_mask(ty, offset, count)?;
    Some(base & !(mask << offset) | (insert & mask) << offset)
}

pub fn bitfield_extract_unsigned(ty: Scalar, [base, offset, count, _]: Operands) -> Option<i128> {
    get_field_mask(ty, offset, count).map(|mask| base >> offset & mask)
}

pub fn bitfield_extract_signed(ty: Scalar, operands @ [_, _, count, _]: Operands) -> Option<i128> {
    let bits = bitfield_extract_unsigned(ty, operands)?;
    let sign = 1 << count >> 1;
    Some((bits ^ sign) - sign)
}

pub fn bit_reverse(ty: Scalar, [x, ..]: Operands) -> Option<i128> {
    Some(((x as u64).reverse_bits() >> (64 - ty.bits())).into())
}

/// The dot product of the four bytes of `x` and of `y`, read as the two types, added to `z` with
/// saturation.
pub fn dot_4x8([left, right]: [Scalar; 2], [x, y, z, _]: Operands) -> i128 {
    let product = |shift| {
        left.decode_integer((x >> shift) as u64) * right.decode_integer((y >> shift) as u64)
    };
    saturate(
        get_dot_result_type([left, right]),
        [0, 8, 16, 24].map(product).iter().sum::<i128>() + z,
    )
}

/// The type of the result and the accumulator of [`dot_4x8`].
pub fn get_dot_result_type(factors: [Scalar; 2]) -> Scalar {
    if factors == [Scalar::U8; 2] { Scalar::U32 } else { Scalar::I32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Scalar::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn call(function: Function, ty: Scalar, bits: &[u64]) -> Option<u64> {
        let operands =
            std::array::from_fn(|index| bits.get(index).map_or(0, |&bits| ty.decode_integer(bits)));
        function(ty, operands).map(|result| wrap(ty, result))
    }

    #[test]
    fn boundary_operands_give_the_specified_results() {
        assert_eq!(mad_sat(I64, [3, -5, 2, 0]), Some(-13));
        assert_eq!(call(mad_sat, U64, &[u64::MAX; 3]), Some(u64::MAX));
        assert_eq!(call(mad_hi, U64, &[u64::MAX; 2]), Some(u64::MAX - 1));
        assert_eq!((clz(I8, [0; 4]), ctz(U16, [0; 4])), (Some(8), Some(16)));
        assert_eq!((divide(I8, [-128, -1, 0, 0]), remainder(U8, [1, 0, 0, 0])), (None, None));
        assert_eq!(mad24(I32, [-1 << 23, 1, 5, 0]), Some(5 - (1 << 23)));
        assert_eq!(mad24(I32, [1 << 23, 1, 0, 0]), None);
        assert_eq!(bitfield_extract_signed(U8, [0b0110_0000, 4, 3, 0]), Some(-2));
        assert_eq!(bitfield_extract_signed(I64, [-1, 64, 0, 0]), Some(0));
        assert_eq!(dot_4x8([U8, I8], [0xff02, 0x8003, 1, 0]), 255 * -128 + 6 + 1);
        assert_eq!(dot_4x8([U8, U8], [1, 1, u32::MAX.into(), 0]), u32::MAX.into());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn functions_agree_with_those_of_rust(x: i16, y: i16, z: u64) {
            let signed = |function| call(function, I16, &[x as u64, y as u64]).map(|bits| bits as i16);
            prop_assert_eq!(signed(divide), x.checked_div(y));
            prop_assert_eq!(signed(remainder), x.checked_rem(y));
            prop_assert_eq!(signed(shift_left), Some(x.wrapping_shl(y as u32)));
            prop_assert_eq!(signed(shift_right), Some(x.wrapping_shr(y as u32)));
            prop_assert_eq!(signed(rotate), Some(x.rotate_left(y as u32)));
            prop_assert_eq!(signed(clz), Some(x.leading_zeros() as i16));
            prop_assert_eq!(signed(popcount), Some(x.count_ones() as i16));
            prop_assert_eq!(signed(bit_reverse), Some(x.reverse_bits()));
            prop_assert_eq!(signed(mad_sat), Some(x.saturating_mul(y)));
            prop_assert_eq!(signed(mad_hi), Some(((i32::from(x) * i32::from(y)) >> 16) as i16));
            prop_assert_eq!(call(rotate, U64, &[z, y as u64]), Some(z.rotate_left(y as u32)));
        }

        #[test]
        fn bitfield_round_trips(base: i64, insert: i64, offset in 0..=64i128, count in 0..=64i128) {
            let (base, insert) = (i128::from(base), i128::from(insert));
            let changed = bitfield_insert(I64, [base, insert, offset, count]);
            prop_assert_eq!(changed.is_some(), offset + count <= 64);
            if let Some(changed) = changed {
                let extract = |from, offset| bitfield_extract_signed(I64, [from, offset, count, 0]).unwrap();
                prop_assert_eq!(extract(changed, offset), extract(insert, 0));
                prop_assert_eq!(bitfield_insert(I64, [changed, extract(base, offset), offset, count]), Some(base));
            }
        }
    }
}
