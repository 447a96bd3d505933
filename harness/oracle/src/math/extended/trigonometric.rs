//! The trigonometric functions and their inverses.

use super::*;
use crate::math::approximate::SHIFTER;
use crate::math::constants::{HALF_PI, INV_PI, PI, split_two_over_pi};
use crate::math::series::{inverse_factorials, inverse_integers};
use std::f64::consts::SQRT_2;

/// Reduced angles: a small count of quarter turns, and a remainder in [-π/4, π/4].
struct ReducedAngles(SimdBlock, DoubleDoubleBlock);

/// `quarters` modulo 4.
#[inline(always)]
fn wrap_quarters(quarters: f64) -> f64 {
    quarters - 4.0 * (0.25 * quarters).floor()
}

/// The result is unknown extremely close to a multiple of π/2.
#[inline(never)]
fn reduce_radians(x: &SimdBlock) -> ReducedAngles {
    /// 2/π without its first `n` bits. Those add only full turns at an exponent of `54 + n`.
    static FACTORS: [[f64; 3]; 970] = {
        let (mut factors, mut n) = ([[0.0; 3]; 970], 0);
        while n < factors.len() {
            factors[n] = split_two_over_pi(n as i32);
            n += 1;
        }
        factors
    };
    let [mut scaled, mut high, mut middle, mut low] = [[0.0; SIMD_BLOCK_LEN]; 4];
    for (index, x) in x.iter().enumerate() {
        let n = (x.abs().to_bits() >> 52).saturating_sub(1023 + 54).min(969);
        scaled[index] = f64::from_bits(x.to_bits() - (n << 52));
        [high[index], middle[index], low[index]] = FACTORS[n as usize];
    }
    let quarters = map_lanes!(|scaled, high, middle, low| {
        let DoubleDouble(product, product_error) = DoubleDouble::product(scaled, high);
        let fraction = DoubleDouble::sum(product - product.round_ties_even(), product_error);
        fraction + DoubleDouble::product(scaled, middle) + scaled * low
    });
    let count = map_lanes!(|scaled, high, quarters| {
        wrap_quarters((scaled * high).round_ties_even()) + quarters.0.round_ties_even()
    });
    let remainder = map_lanes!(|scaled, quarters| {
        let remainder = quarters - quarters.0.round_ties_even();
        select_pair(remainder.0.abs() > scaled.abs() * pow2(-90), remainder * HALF_PI, UNKNOWN_PAIR)
    });
    ReducedAngles(count, remainder)
}

/// Reduces `π |x|`.
#[inline(never)]
fn reduce_half_turns(x: &SimdBlock) -> ReducedAngles {
    let quarters = map_lanes!(|x| select(x.abs() < pow2(53), 2.0 * x.abs(), 0.0));
    let remainder = map_lanes!(|quarters| HALF_PI * (quarters - quarters.round_ties_even()));
    ReducedAngles(map_lanes!(|quarters| wrap_quarters(quarters.round_ties_even())), remainder)
}

/// The sine of each angle plus `quarter_offset` quarter turns. A zero is positive.
#[inline(never)]
fn compute_sine(
    ReducedAngles(count, remainder): &ReducedAngles,
    quarter_offset: f64,
) -> DoubleDoubleBlock {
    const SINE: Series<10> = Series::new(inverse_factorials(1, 2, -1.0));
    const COSINE: Series<10> = Series::new(inverse_factorials(0, 2, -1.0));
    let (sin, cos) = (
        map_lanes!(|remainder| remainder * SINE.evaluate(remainder * remainder)),
        map_lanes!(|remainder| COSINE.evaluate(remainder * remainder)),
    );
    map_lanes!(|count, sin, cos| {
        let count = (count + quarter_offset + SHIFTER).to_bits();
        let DoubleDouble(high, low) =
            select_pair(count & 1 == 0, sin, cos).mul_sign(f64::from_bits(count << 62));
        DoubleDouble(high + 0.0, low)
    })
}

/// The result is unknown at the zeros and poles.
fn compute_tangent(angles: &ReducedAngles) -> DoubleDoubleBlock {
    let (sin, cos) = (compute_sine(angles, 0.0), compute_sine(angles, 1.0));
    map_lanes!(|sin, cos| select_pair((sin.0 == 0.0) | (cos.0 == 0.0), UNKNOWN_PAIR, sin / cos))
}

pub fn sin(x: &SimdBlock) -> DoubleDoubleBlock {
    compute_sine(&reduce_radians(x), 0.0)
}

pub fn cos(x: &SimdBlock) -> DoubleDoubleBlock {
    compute_sine(&reduce_radians(x), 1.0)
}

pub fn tan(x: &SimdBlock) -> DoubleDoubleBlock {
    compute_tangent(&reduce_radians(x))
}

fn mul_sign(value: &DoubleDoubleBlock, sign: &SimdBlock) -> DoubleDoubleBlock {
    map_lanes!(|value, sign| value.mul_sign(sign))
}

pub fn sinpi(x: &SimdBlock) -> DoubleDoubleBlock {
    mul_sign(&compute_sine(&reduce_half_turns(x), 0.0), x)
}

pub fn cospi(x: &SimdBlock) -> DoubleDoubleBlock {
    compute_sine(&reduce_half_turns(x), 1.0)
}

pub fn tanpi(x: &SimdBlock) -> DoubleDoubleBlock {
    mul_sign(&compute_tangent(&reduce_half_turns(x)), x)
}

/// `atan2(y, x) * factor`, where one coordinate may be zero.
#[inline(never)]
fn atan2_pairs(
    y: &DoubleDoubleBlock,
    x: &DoubleDoubleBlock,
    factor: DoubleDouble,
) -> DoubleDoubleBlock {
    const SERIES: Series<25> = Series::new(inverse_integers(1, 2, -1.0));
    #[inline(always)]
    fn is_above_pi_8(y: DoubleDouble, x: DoubleDouble) -> bool {
        y.0.abs().min(x.0.abs()) > (SQRT_2 - 1.0) * y.0.abs().max(x.0.abs())
    }
    let slope = map_lanes!(|y, x| {
        let (is_above_pi_8, y, x) = (is_above_pi_8(y, x), y.mul_sign(y.0), x.mul_sign(x.0));
        let (small, large) = (select_pair(y.0 > x.0, x, y), select_pair(y.0 > x.0, y, x));
        select_pair(is_above_pi_8, small - large, small)
            / select_pair(is_above_pi_8, small + large, large)
    });
    let reduced_angle = map_lanes!(|slope| slope * SERIES.evaluate(slope * slope));
    map_lanes!(|y, x, reduced_angle| {
        let angle = select_pair(
            is_above_pi_8(y, x),
            reduced_angle + DoubleDouble(PI.0 / 4.0, PI.1 / 4.0),
            reduced_angle,
        );
        let angle = select_pair(y.0.abs() > x.0.abs(), HALF_PI - angle, angle);
        let angle = select_pair(x.0 < 0.0, PI - angle, angle);
        select_pair(
            (angle.0 < MIN_MAGNITUDE) & (y.0 != 0.0),
            UNKNOWN_PAIR,
            (angle * factor).mul_sign(y.0),
        )
    })
}

fn scaled_atan2(y: &SimdBlock, x: &SimdBlock, factor: DoubleDouble) -> DoubleDoubleBlock {
    atan2_pairs(&y.map(DoubleDouble::from), &x.map(DoubleDouble::from), factor)
}

/// `asin(x) * factor` if `is_asin`, and otherwise `acos(x) * factor`.
fn asin_or_acos(x: &SimdBlock, is_asin: bool, factor: DoubleDouble) -> DoubleDoubleBlock {
    let (side, other) = (
        x.map(DoubleDouble::from),
        map_lanes!(|x| (DoubleDouble::sum(1.0, -x) * DoubleDouble::sum(1.0, x)).sqrt()),
    );
    let angle = if is_asin {
        atan2_pairs(&side, &other, factor)
    } else {
        atan2_pairs(&other, &side, factor)
    };
    map_lanes!(|x, angle| select_pair(x.abs() > 1.0, NAN, angle))
}

pub fn atan2(y: &SimdBlock, x: &SimdBlock) -> DoubleDoubleBlock {
    scaled_atan2(y, x, DoubleDouble::ONE)
}

pub fn atan2pi(y: &SimdBlock, x: &SimdBlock) -> DoubleDoubleBlock {
    scaled_atan2(y, x, INV_PI)
}

pub fn atan(x: &SimdBlock) -> DoubleDoubleBlock {
    atan2(x, &[1.0; SIMD_BLOCK_LEN])
}

pub fn atanpi(x: &SimdBlock) -> DoubleDoubleBlock {
    atan2pi(x, &[1.0; SIMD_BLOCK_LEN])
}

pub fn asin(x: &SimdBlock) -> DoubleDoubleBlock {
    asin_or_acos(x, true, DoubleDouble::ONE)
}

pub fn asinpi(x: &SimdBlock) -> DoubleDoubleBlock {
    asin_or_acos(x, true, INV_PI)
}

pub fn acos(x: &SimdBlock) -> DoubleDoubleBlock {
    asin_or_acos(x, false, DoubleDouble::ONE)
}

pub fn acospi(x: &SimdBlock) -> DoubleDoubleBlock {
    asin_or_acos(x, false, INV_PI)
}
