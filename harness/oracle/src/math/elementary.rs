//! The elementary functions from which all references are composed, with a relative error below
//! 2^-68. Each looks up a nearby point in a table, which a slow series fills on first use, and adds
//! a short series.

use super::constants::*;
use super::extended_float::ExtendedFloat;
use super::series::{evaluate_polynomial, inverse_factorials, inverse_integers};
use crate::float::{DoubleDouble, ilogb, ldexp, pow2};
use crate::simd::dispatch;
use std::array::from_fn;
use std::sync::LazyLock;

/// Sums the terms from `first` on, where `next` computes term `n` from its predecessor.
fn sum_series(
    first: DoubleDouble,
    next: impl Fn(DoubleDouble, f64) -> DoubleDouble,
) -> DoubleDouble {
    let (mut sum, mut term, mut n) = (first, first, 1.0);
    while term.0.abs() > first.0.abs() * pow2(-100) {
        term = next(term, n);
        (sum, n) = (sum + term, n + 1.0);
    }
    sum
}

/// `e^r - 1` for `|r|` below 2^-9.
#[inline(always)]
fn small_expm1(r: DoubleDouble) -> DoubleDouble {
    let square = r * r;
    r + square * 0.5
        + square.0 * r.0 * evaluate_polynomial(r.0, const { inverse_factorials::<6>(3, 1, 1.0) })
}

/// `e^x`. Far outside the range of `f64`, the result is only some very large or very small value.
pub fn exp(x: DoubleDouble) -> ExtendedFloat {
    static POWERS: LazyLock<[DoubleDouble; 256]> = LazyLock::new(|| {
        from_fn(|index| {
            sum_series(DoubleDouble::ONE, |term, n| term * LN_2 * (index as f64 / 256.0) / n)
        })
    });
    let powers = &*POWERS;
    dispatch!({
        let x = if x.0.abs() < 5000.0 { x } else { 5000f64.copysign(x.0).into() };
        let steps = (x.0 * (256.0 * LOG2_E.0)).round_ties_even();
        let base = powers[steps as i32 as usize % 256];
        ExtendedFloat::new(base + base * small_expm1(x - LN_2 * (steps / 256.0)), steps as i32 >> 8)
    })
}

/// `e^x - 1` for `x` below 600.
pub fn expm1(x: DoubleDouble) -> DoubleDouble {
    dispatch!(if x.0.abs() < pow2(-9) { small_expm1(x) } else { exp(x).to_double_double() - 1.0 })
}

/// `log(1 + r)` for `|r|` below 2^-8.
#[inline(always)]
fn small_log1p(r: DoubleDouble) -> DoubleDouble {
    let square = r * r;
    let tail = r.0 * evaluate_polynomial(r.0, const { inverse_integers::<8>(4, 1, -1.0) });
    r + square * (r * (THIRD - tail) - 0.5)
}

/// The logarithm of a positive number.
pub fn log(x: impl Into<DoubleDouble>) -> DoubleDouble {
    /// Factors that map a number in [3/4, 3/2] close to 1, with their logarithms.
    static FACTORS: LazyLock<[(f64, DoubleDouble); 193]> = LazyLock::new(|| {
        from_fn(|index| {
            let factor = 256.0 / (192 + index) as f64;
            let s = DoubleDouble::sum(factor, -1.0) / DoubleDouble::sum(factor, 1.0);
            (factor, sum_series(s * 2.0, |term, n| term * s * s * (n - 0.5) / (n + 0.5)))
        })
    });
    let (x, factors) = (x.into(), &*FACTORS);
    dispatch!({
        let unrounded_exponent = ilogb(x.0);
        let exponent = unrounded_exponent + i32::from(ldexp(x.0, -unrounded_exponent) >= 1.5);
        let significand = x.ldexp(-exponent);
        let (factor, factor_log) = factors[(significand.0 * 256.0 - 191.5) as usize];
        LN_2 * f64::from(exponent) - factor_log + small_log1p(significand * factor - 1.0)
    })
}

pub fn log1p(x: DoubleDouble) -> DoubleDouble {
    dispatch!(if x.0.abs() < pow2(-9) { small_log1p(x) } else { log(x + 1.0) })
}

/// A reduced angle: a count of quarter turns, and a remainder in [-π/4, π/4].
pub struct Angle(u32, DoubleDouble);

impl Angle {
    /// For `x` that is finite and not negative.
    pub fn from_radians(x: f64) -> Self {
        if x < 0.78 {
            return Self(0, x.into());
        }
        // Earlier bits of 2/π would add only full turns.
        let (significand, bit_offset) =
            (u128::from(x.to_bits() % (1 << 52) + (1 << 52)), ilogb(x) - 54);
        let [high, middle, low] = [0, 64, 128]
            .map(|index| significand * u128::from(get_two_over_pi_bits(bit_offset + index)));
        let turns = (high << 64).wrapping_add(middle).wrapping_add(low >> 64);
        let quarters = (turns.wrapping_add(1 << 125) >> 126) as u32;
        // The remainder in units of 2^-128 quarter turns, and the bits below those.
        let (remainder, low_bits) =
            ((turns << 2) as i128 | (low as u64 >> 62) as i128, (low as u64) << 2);
        let extract_bits = |shift: i32| (remainder >> shift) as i64 & ((1 << 43) - 1);
        dispatch!({
            let top = (remainder >> 86) as i64 as f64 * pow2(-42);
            let remainder = DoubleDouble::sum(top, extract_bits(43) as f64 * pow2(-85))
                + DoubleDouble::sum(
                    extract_bits(0) as f64 * pow2(-128),
                    (low_bits >> 11) as f64 * pow2(-181),
                );
            Self(quarters, remainder * HALF_PI)
        })
    }

    /// `π x`, for `x` that is finite and not negative.
    pub fn from_half_turns(x: f64) -> Self {
        let x = if x < pow2(53) { x } else { 0.0 };
        dispatch!({
            let quarters = (2.0 * x).round_ties_even();
            Self((quarters as u64 % 4) as u32, PI * (x - quarters / 2.0))
        })
    }

    /// The count of quarter turns, if the remainder is zero.
    pub fn get_exact_quarters(&self) -> Option<u32> {
        (self.1.0 == 0.0).then_some(self.0)
    }

    pub fn sin_cos(&self) -> (DoubleDouble, DoubleDouble) {
        static POINTS: LazyLock<[(DoubleDouble, DoubleDouble); 102]> = LazyLock::new(|| {
            from_fn(|index| {
                let x = index as f64 / 128.0;
                let next = |term: DoubleDouble, n: f64| term * (-x * x) / (n * (n + 1.0));
                let sin = sum_series(x.into(), |term, n| next(term, 2.0 * n));
                (sin, sum_series(DoubleDouble::ONE, |term, n| next(term, 2.0 * n - 1.0)))
            })
        });
        let (&Self(quarters, remainder), points) = (self, &*POINTS);
        dispatch!({
            let index = (remainder.0.abs() * 128.0 + 0.5) as usize;
            let ((sin, cos), d) =
                (points[index], remainder.mul_sign(remainder.0) - index as f64 / 128.0);
            let square = d * d;
            let sin_tail =
                evaluate_polynomial(square.0, const { inverse_factorials::<4>(3, 2, -1.0) });
            let cos_tail =
                evaluate_polynomial(square.0, const { inverse_factorials::<3>(4, 2, -1.0) });
            let sin_d = d - d.0 * square.0 * sin_tail;
            let cos_d = square * -0.5 + square.0 * square.0 * cos_tail + 1.0;
            let (sin, cos) =
                ((sin * cos_d + cos * sin_d).mul_sign(remainder.0), cos * cos_d - sin * sin_d);
            [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][quarters as usize % 4]
        })
    }
}

/// For `x` and `y` that are not negative and not both zero.
pub fn atan2(y: DoubleDouble, x: DoubleDouble) -> DoubleDouble {
    static POINTS: LazyLock<[DoubleDouble; 129]> = LazyLock::new(|| {
        from_fn(|index| {
            let x = index as f64 / 128.0;
            let first = DoubleDouble::from(x) / (1.0 + x * x);
            sum_series(first, |term, n| term * first * (x * n) / (n + 0.5))
        })
    });
    let points = &*POINTS;
    dispatch!({
        let (small, large) = if y.0 > x.0 { (x, y) } else { (y, x) };
        let index = (small.0 / large.0 * 128.0 + 0.5) as usize;
        let d = (small - large * (index as f64 / 128.0)) / (large + small * (index as f64 / 128.0));
        let tail = evaluate_polynomial(d.0 * d.0, const { inverse_integers::<4>(3, 2, -1.0) });
        let angle = points[index] + (d - (d * d * d).0 * tail);
        if y.0 > x.0 { HALF_PI - angle } else { angle }
    })
}

/// `erf(x) / x` for `|x| <= 0.5`.
pub fn erf_over_x(x: f64) -> DoubleDouble {
    static TERMS: LazyLock<[DoubleDouble; 16]> = LazyLock::new(|| {
        let factorial = |n| (1..=n).map(|factor| -(factor as f64)).product::<f64>();
        from_fn(|n| TWO_OVER_SQRT_PI / (factorial(n) * (2 * n + 1) as f64))
    });
    let terms = &*TERMS;
    dispatch!({
        let (square, mut sum) = (DoubleDouble::product(x, x), DoubleDouble::from(0.0));
        for &term in terms.iter().rev() {
            sum = sum * square + term;
        }
        sum
    })
}

/// The distance between the nodes of [`erfc`].
pub const ERFC_STEP: f64 = 0.375;
/// The square and the weight of each node.
pub static ERFC_NODES: LazyLock<[(f64, DoubleDouble); 20]> = LazyLock::new(|| {
    let squares = from_fn(|index| ((index + 1) * (index + 1)) as f64 * ERFC_STEP * ERFC_STEP);
    squares.map(|square| (square, exp((-square).into()).to_double_double()))
});

/// `erfc(x)` for `x >= 0.5`, by the trapezoidal rule with Matta and Reichel's term for the pole.
pub fn erfc(x: f64) -> ExtendedFloat {
    let (x, (large, small)) = (x.min(60.0), ERFC_NODES.split_at(10));
    dispatch!({
        let square = DoubleDouble::product(x, x);
        let mut sum = DoubleDouble::from(0.5) / square;
        for &(node, weight) in large {
            sum = sum + weight / (square + node);
        }
        sum = sum + small.iter().map(|(node, weight)| weight.0 / (square.0 + node)).sum::<f64>();
        let quadrature = exp(-square).multiply(sum * INV_PI * x * (2.0 * ERFC_STEP));
        match x < PI.0 / ERFC_STEP {
            true => ExtendedFloat::new(
                quadrature.to_double_double()
                    - DoubleDouble::from(2.0) / expm1(PI * (2.0 * x) / ERFC_STEP),
                0,
            ),
            false => quadrature,
        }
    })
}

/// `log(gamma(1 + z))` for `z` from 0 to 2^900, with an absolute error below 2^-68 while gamma is
/// in the range of doubles.
pub fn log_factorial(z: f64) -> DoubleDouble {
    dispatch!({
        let (mut shifted, mut product) = (DoubleDouble::from(z), DoubleDouble::ONE);
        while shifted.0 < 18.0 {
            shifted = shifted + 1.0;
            product = product * shifted;
        }
        let ([_, higher_terms @ ..], inverse) = (STIRLING, 1.0 / shifted.0);
        let tail =
            inverse * inverse * inverse * evaluate_polynomial(inverse * inverse, higher_terms);
        let stirling = (shifted + 0.5) * log(shifted) - shifted + LN_SQRT_TWO_PI;
        stirling + THIRD * 0.25 / shifted + tail - log(product)
    })
}
