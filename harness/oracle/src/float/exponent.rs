//! Operations on the exponent of an `f64`, named as in C where C has them.

/// `2^exponent`, for the `exponent` of a normal `f64`.
#[inline(always)]
pub(crate) const fn pow2(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `value * 2^exponent`, for any `exponent`. A subnormal result may be rounded twice.
#[inline(always)]
pub fn ldexp(value: f64, exponent: i32) -> f64 {
    if exponent.abs() <= 1022 {
        return value * pow2(exponent);
    }
    let exponent = exponent.clamp(-3000, 3000);
    let third = exponent / 3;
    value * pow2(third) * pow2(third) * pow2(exponent - 2 * third)
}

/// The binary exponent of a finite, nonzero `value`.
#[inline(always)]
pub fn ilogb(value: f64) -> i32 {
    match value.abs().to_bits() {
        bits if bits >> 52 == 0 => -1011 - bits.leading_zeros() as i32,
        bits => (bits >> 52) as i32 - 1023,
    }
}

/// The largest power of two that does not exceed the magnitude of a normal `value`.
#[inline(always)]
pub(crate) fn binade(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & 0x7ff << 52)
}

/// `1 / power_of_two`, where both are normal.
#[inline(always)]
pub(crate) fn invert_pow2(power_of_two: f64) -> f64 {
    f64::from_bits((2046u64 << 52).wrapping_sub(power_of_two.to_bits()))
}
