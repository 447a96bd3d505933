//! The discrete Fourier transform by its definition, and the error that a fast one may have.

use std::f64::consts::TAU;

/// A real and an imaginary part.
pub type Complex = [f64; 2];

fn multiply([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// The powers of exp(-2 pi i / `len`), each from the series of exp and within 2^-48.
pub fn compute_roots(len: usize) -> Vec<Complex> {
    let root = |power: usize| {
        let turns = power as f64 / len as f64;
        let angle = -TAU * if turns > 0.5 { turns - 1.0 } else { turns };
        (1..32).rev().fold([1.0, 0.0], |tail, term| {
            let [real, imaginary] = multiply(tail, [0.0, angle / f64::from(term)]);
            [1.0 + real, imaginary]
        })
    };
    (0..len).map(root).collect()
}

pub fn compute_transform(signal: &[[f32; 2]]) -> Vec<Complex> {
    let (len, roots) = (signal.len(), compute_roots(signal.len()));
    let compute_bin = |frequency: usize| {
        let (mut sum, mut power) = ([0.0; 2], 0);
        for sample in signal {
            let term = multiply(sample.map(f64::from), roots[power]);
            sum = [sum[0] + term[0], sum[1] + term[1]];
            power += frequency;
            power -= if power >= len { len } else { 0 };
        }
        sum
    };
    (0..len).map(compute_bin).collect()
}

pub fn factorize(mut number: usize) -> Vec<u32> {
    let (mut factors, mut factor) = (Vec::new(), 2);
    while number > 1 {
        if number.is_multiple_of(factor) {
            factors.push(factor as u32);
            number /= factor;
        } else {
            factor += 1;
        }
    }
    factors
}

/// The error of `actual` relative to `exact` in the Euclidean norm, and where it is greatest.
pub fn measure_error(actual: &[[f32; 2]], exact: &[Complex]) -> (f64, usize) {
    let square = |[real, imaginary]: Complex| real * real + imaginary * imaginary;
    let squared_error = |index: usize| {
        square([0, 1].map(|part| f64::from(actual[index][part]) - exact[index][part]))
    };
    let worst =
        (0..exact.len()).max_by(|&a, &b| squared_error(a).abs().total_cmp(&squared_error(b).abs()));
    let size: f64 = exact.iter().copied().map(square).sum();
    (((0..exact.len()).map(squared_error).sum::<f64>() / size).sqrt(), worst.unwrap_or(0))
}

/// The greatest [error](measure_error) of a single-precision transform with a pass for each radix.
///
/// An operation errs by at most u = 2^-23, even if it rounds toward zero. A result of a pass of
/// radix r is a sum of r products with roots. A stored root errs by u/2, a complex product by
/// 2√2 u and the sum by (r - 1) u, so the result errs by less than (r + 3) u times the sum of its
/// terms' magnitudes. Those sums have a norm of at most √r times that of the exact results, and a
/// pass is a multiple of a unitary map, so it carries earlier relative errors on unchanged.
pub fn get_error_bound(radices: &[u32]) -> f64 {
    let pass = |radix: f64| 1.0 + (radix + 3.0) * radix.sqrt() * f64::from(f32::EPSILON);
    radices.iter().map(|&radix| pass(radix.into())).product::<f64>() - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_nan_is_outside_every_bound() {
        let (error, worst) =
            measure_error(&[[1.0, 0.0], [f32::NAN, 0.0]], &[[2.0, 0.0], [1.0, 0.0]]);
        assert!(error.is_nan() && worst == 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_impulse_becomes_a_wave(len in 1..70usize, position in 0..70usize) {
            let (position, mut signal) = (position % len, vec![[0.0; 2]; len]);
            signal[position] = [0.0, 1.0];
            for (frequency, [real, imaginary]) in compute_transform(&signal).into_iter().enumerate() {
                let (sin, cos) = (TAU * (frequency * position % len) as f64 / len as f64).sin_cos();
                prop_assert!((real - sin).abs() < 4e-15 && (imaginary - cos).abs() < 4e-15);
            }
            prop_assert_eq!(factorize(len).iter().product::<u32>() as usize, len);
        }
    }
}
