//! Functions that map arbitrary operands into the domain of a builtin.

use clvet_core::Scalar;
use clvet_oracle::elements::make_nan_quiet;
use clvet_oracle::integer::Operands;

pub fn order_integer_bounds(_: Scalar, [x, a, b, _]: Operands) -> Operands {
    [x, a.min(b), a.max(b), 0]
}

/// Maps the operands at `INDEX` and `INDEX + 1` to a valid offset and count. The largest values map
/// to the limits.
pub fn clamp_bit_field<const INDEX: usize>(ty: Scalar, mut operands: Operands) -> Operands {
    let fit = |value: i128, max: i128| if value >= 0xffff_0000 { max } else { value % (max + 1) };
    operands[INDEX] = fit(operands[INDEX], ty.bits().into());
    operands[INDEX + 1] = fit(operands[INDEX + 1], i128::from(ty.bits()) - operands[INDEX]);
    operands
}

pub fn replace_zero_divisor(_: Scalar, [x, y, ..]: Operands) -> Operands {
    [x, if y == 0 { 3 } else { y }, 0, 0]
}

/// Makes a signalling NaN quiet in the two operands that a selection chooses between.
pub fn make_selected_nans_quiet(ty: Scalar, [a, b, condition, _]: Operands) -> Operands {
    let [a, b] = [a, b].map(|value| make_nan_quiet(ty, value as u64).into());
    [a, b, condition, 0]
}

/// Maps any number into [0, 1].
pub fn map_to_unit_interval(x: f64) -> f64 {
    x.abs().min(1.0 / x.abs())
}

pub fn order_float_bounds([x, a, b]: [f64; 3]) -> [f64; 3] {
    if a > b { [x, b, a] } else { [x, a, b] }
}

/// Orders the edges, and maps each positive `x` between them.
pub fn order_smoothstep_edges([a, b, x]: [f64; 3]) -> [f64; 3] {
    let [x, start, end] = order_float_bounds([x, a, b]);
    [start, end, if x > 0.0 { start + (end - start) * map_to_unit_interval(x) } else { x }]
}
