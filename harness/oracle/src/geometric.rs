//! The acceptable results of the geometric functions, a component at a time. Each reference is
//! named after its builtin.

use crate::float::AcceptanceInterval::{self, Any, Equal, Exactly, Near};
use crate::float::{DoubleDouble, FpConfig, ilogb, ldexp};

/// Takes the two vectors, the second empty if there is only one, and the result's component.
pub type Function = fn(FpConfig, [&[f64]; 2], usize) -> AcceptanceInterval;

/// The error of the `half_` functions, in ulp.
const HALF_FUNCTION_ULPS: f64 = 8192.0;

fn find_max_magnitude<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |max_magnitude, value| value.abs().max(max_magnitude))
}

/// The interval for the sum of the products of `factors`, computed in `operations` operations.
fn bound_product_sum(
    config: FpConfig,
    [p, q]: [&[f64]; 2],
    factors: impl Iterator<Item = (f64, f64)>,
    operations: usize,
) -> AcceptanceInterval {
    let max_magnitude = find_max_magnitude(p.iter().chain(q));
    let exponent = ilogb(max_magnitude);
    if p.iter().chain(q).any(|x| !x.is_finite()) || 2 * exponent + 4 > config.format.max_exponent {
        return Any;
    }
    let sum: f64 = factors.map(|(x, y)| ldexp(x, -exponent) * ldexp(y, -exponent)).sum();
    // The table for `double` also names `FLT_EPSILON`.
    let epsilon = config.format.select([1.0 / 1024.0, f32::EPSILON.into(), f32::EPSILON.into()]);
    let (unit, operations) = (ldexp(max_magnitude, -exponent), operations as f64);
    let interval = Near {
        center: sum.into(),
        radius: unit * unit * operations * epsilon,
        exponent: 2 * exponent,
    };
    if max_magnitude == 0.0 {
        Equal(0.0)
    } else {
        interval.widen(operations, config.underflow_exponent())
    }
}

pub fn dot(config: FpConfig, [p, q]: [&[f64]; 2], _: usize) -> AcceptanceInterval {
    bound_product_sum(config, [p, q], p.iter().copied().zip(q.iter().copied()), 2 * p.len() - 1)
}

pub fn cross(config: FpConfig, [p, q]: [&[f64]; 2], component: usize) -> AcceptanceInterval {
    if component == 3 {
        return Equal(0.0);
    }
    let (next, last) = ((component + 1) % 3, (component + 2) % 3);
    bound_product_sum(config, [p, q], [(p[next], q[last]), (-p[last], q[next])].into_iter(), 3)
}

/// `x - y`, exactly. Near `f64::MAX`, an intermediate of the exact sum can overflow although the
/// result does not.
fn subtract_exactly(x: f64, y: f64) -> DoubleDouble {
    match DoubleDouble::sum(x, -y) {
        DoubleDouble(high, low) if high.is_finite() && !low.is_finite() => {
            DoubleDouble::sum(x / 2.0, -y / 2.0).ldexp(1)
        }
        exact => exact,
    }
}

/// The length of `p - q` as a significand and an exponent, or the result for a special value.
fn compute_norm([p, q]: [&[f64]; 2]) -> Result<(DoubleDouble, i32), AcceptanceInterval> {
    let component = |vector: &[f64], index| vector.get(index).copied().unwrap_or(0.0);
    let differences =
        [0, 1, 2, 3].map(|index| subtract_exactly(component(p, index), component(q, index)));
    let max_magnitude = find_max_magnitude(differences.iter().map(|x| &x.0));
    if differences.iter().any(|x| x.0.is_nan()) {
        return Err(if max_magnitude.is_infinite() { Any } else { Equal(f64::NAN) });
    }
    if max_magnitude == 0.0 || max_magnitude.is_infinite() {
        return Err(Equal(max_magnitude));
    }
    let exponent = ilogb(max_magnitude);
    let scaled = differences[..p.len()].iter().map(|x| x.ldexp(-exponent));
    Ok((scaled.fold(DoubleDouble::from(0.0), |sum, x| sum + x * x).sqrt(), exponent))
}

fn bound_norm(config: FpConfig, ulps: f64, vectors: [&[f64]; 2]) -> AcceptanceInterval {
    compute_norm(vectors).map_or_else(
        |special| special,
        |(x, exponent)| AcceptanceInterval::within_ulps(config.format, ulps, x, exponent),
    )
}

pub fn length(config: FpConfig, vectors: [&[f64]; 2], _: usize) -> AcceptanceInterval {
    let n = vectors[0].len() as f64;
    bound_norm(config, config.format.select([0.25 + 0.5 * n, 2.75 + 0.5 * n, 5.5 + n]), vectors)
}

pub fn distance(config: FpConfig, vectors: [&[f64]; 2], _: usize) -> AcceptanceInterval {
    let n = vectors[0].len() as f64;
    let interval = bound_norm(config, config.format.select([0.0, 2.5, 5.5]) + 2.0 * n, vectors);
    // Each difference may be flushed.
    if config.flushes_subnormals {
        interval.widen(2.0, config.underflow_exponent())
    } else {
        interval
    }
}

fn bound_normalized_component(
    config: FpConfig,
    ulps: f64,
    p: &[f64],
    component: usize,
) -> AcceptanceInterval {
    if p.iter().any(|x| x.is_nan()) {
        return Equal(f64::NAN);
    }
    if find_max_magnitude(p).is_infinite() {
        let unit = |x: &f64| if x.is_infinite() { x.signum() } else { 0.0 * x };
        return bound_normalized_component(
            config,
            ulps,
            &p.iter().map(unit).collect::<Vec<_>>(),
            component,
        );
    }
    let x = p[component];
    let Ok((length, exponent)) = compute_norm([p, &[]]) else { return Exactly(x) };
    let component_exponent = if x == 0.0 { exponent } else { ilogb(x) };
    AcceptanceInterval::within_ulps(
        config.format,
        ulps,
        DoubleDouble::from(ldexp(x, -component_exponent)) / length,
        component_exponent - exponent,
    )
}

pub fn normalize(config: FpConfig, [p, _]: [&[f64]; 2], component: usize) -> AcceptanceInterval {
    bound_normalized_component(
        config,
        config.format.select([1.0, 2.0, 4.5]) + p.len() as f64,
        p,
        component,
    )
}

/// The `fast_` functions are defined by an unscaled sum of squares, which must stay well in range.
fn bound_if_in_range(vectors: [&[f64]; 2], interval: AcceptanceInterval) -> AcceptanceInterval {
    match compute_norm(vectors) {
        Ok((_, -50..=61)) | Err(Equal(0.0)) => interval,
        _ => Any,
    }
}

pub fn fast_length(config: FpConfig, vectors: [&[f64]; 2], _: usize) -> AcceptanceInterval {
    bound_if_in_range(
        vectors,
        bound_norm(config, HALF_FUNCTION_ULPS - 0.5 + vectors[0].len() as f64, vectors),
    )
}

pub fn fast_distance(config: FpConfig, vectors: [&[f64]; 2], _: usize) -> AcceptanceInterval {
    let ulps = HALF_FUNCTION_ULPS - 0.5 + 2.0 * vectors[0].len() as f64;
    bound_if_in_range(vectors, bound_norm(config, ulps, vectors))
}

pub fn fast_normalize(
    config: FpConfig,
    [p, q]: [&[f64]; 2],
    component: usize,
) -> AcceptanceInterval {
    let square = p[component] * p[component];
    if config.flushes_subnormals && config.is_subnormal(square) {
        return Any;
    }
    match bound_if_in_range(
        [p, q],
        bound_normalized_component(config, HALF_FUNCTION_ULPS + p.len() as f64, p, component),
    ) {
        Exactly(zero) => Equal(zero),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::FloatFormat;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const SINGLE: FpConfig = FpConfig::ieee(FloatFormat::FLOAT);
    const DOUBLE: FpConfig = FpConfig::ieee(FloatFormat::DOUBLE);

    #[test]
    fn special_vectors_are_normalized_as_prescribed() {
        let accepts =
            |p: &[f64], index, x| normalize(DOUBLE, [p, &[]], index).accepts(DOUBLE, false, x);
        assert!(accepts(&[0.0, -0.0], 1, -0.0) && !accepts(&[0.0, -0.0], 1, 0.0));
        assert!(accepts(&[1.0, f64::NAN], 0, f64::NAN) && !accepts(&[1.0, f64::NAN], 0, 1.0));
        let infinite = [f64::INFINITY, 9.0, f64::NEG_INFINITY];
        assert!(
            accepts(&infinite, 1, 0.0) && accepts(&infinite, 2, -std::f64::consts::FRAC_1_SQRT_2)
        );
    }

    #[test]
    fn exact_power_of_two_has_the_smaller_ulp() {
        // The limits are 4.75 and 3 ulp, and each step away from zero is 2 ulp.
        let table: [(Function, &[f64], f64, i64); 2] =
            [(length, &[4.0; 4], 8.0, 2), (normalize, &[-0.75], -1.0, 1)];
        for (function, p, exact, max_count) in table {
            let contains = |count| {
                function(SINGLE, [p, &[]], 0).contains(SINGLE.format.add_ulps(exact, count))
            };
            assert!(contains(max_count) && !contains(max_count + 1), "p = {p:?}");
        }
    }

    #[test]
    fn distance_from_max_double_does_not_overflow() {
        let small = (0..200).map(|index| f64::from_bits(0x7fde_a8aa_ef45_275f + index));
        for (x, y) in small.flat_map(|x| [(x, f64::MAX), (f64::MAX, x), (-x, f64::MIN)]) {
            let interval = distance(DOUBLE, [&[x], &[y]], 0);
            assert!(interval.accepts(DOUBLE, false, (x - y).abs()), "{x:e}, {y:e}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pythagorean_vector_has_its_length_at_every_scale(exponent in -1020..1020) {
            let p = [2.0, -3.0, 6.0].map(|x| ldexp(x, exponent));
            let exact: [(Function, &[f64], f64); 3] = [
                (length, &[], ldexp(7.0, exponent)),
                (distance, &p.map(|x| 2.0 * x), ldexp(7.0, exponent)),
                (normalize, &[], -3.0 / 7.0),
            ];
            for (function, q, result) in exact {
                let interval = function(DOUBLE, [&p, q], 1);
                prop_assert!(interval.accepts(DOUBLE, false, result));
                prop_assert!(!interval.accepts(DOUBLE, false, result * (1.0 + 4e-15)));
            }
        }

        #[test]
        fn single_precision_formulas_are_accepted(p in [1.0..9.0f32, 1.0..9.0, 1.0..9.0], q in [1.0..9.0f32, 1.0..9.0, 1.0..9.0]) {
            let root = (p[0] * p[0] + p[1] * p[1] + p[2] * p[2]).sqrt();
            let formulas: [(Function, f32); 4] = [
                (dot, p[0] * q[0] + p[1] * q[1] + p[2] * q[2]),
                (cross, p[1] * q[2] - p[2] * q[1]),
                (normalize, p[0] / root),
                (fast_normalize, p[0] / root * 1.0004),
            ];
            for (index, (function, result)) in formulas.into_iter().enumerate() {
                let vectors = [&p.map(f64::from)[..], &q.map(f64::from)[..if index < 2 { 3 } else { 0 }]];
                prop_assert!(function(SINGLE, vectors, 0).accepts(SINGLE, false, result.into()));
                prop_assert!(!function(SINGLE, vectors, 0).accepts(SINGLE, false, f64::from(result) + 0.01));
            }
        }
    }
}
