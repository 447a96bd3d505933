//! Polynomials, and the coefficients of power series.

/// Horner's rule, with `coefficients` from the constant term up.
#[inline(always)]
pub(super) fn evaluate_polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let (mut sum, mut index) = (coefficients[N - 1], N - 1);
    while index > 0 {
        index -= 1;
        sum = sum.mul_add(x, coefficients[index]);
    }
    sum
}

/// `1/first!`, `sign/(first + step)!`, `sign²/(first + 2 step)!` and so on.
pub(super) const fn inverse_factorials<const N: usize>(
    first: u32,
    step: u32,
    sign: f64,
) -> [f64; N] {
    let (mut terms, mut factorial, mut factor, mut index) = ([0.0; N], 1.0, 1, 0);
    while index < N {
        while factor <= first + step * index as u32 {
            factorial *= factor as f64;
            factor += 1;
        }
        terms[index] = if index % 2 == 1 { sign } else { 1.0 } / factorial;
        index += 1;
    }
    terms
}

/// `1/first`, `sign/(first + step)`, `sign²/(first + 2 step)` and so on.
pub(super) const fn inverse_integers<const N: usize>(first: u32, step: u32, sign: f64) -> [f64; N] {
    let (mut terms, mut index) = ([0.0; N], 0);
    while index < N {
        terms[index] =
            if index % 2 == 1 { sign } else { 1.0 } / (first + step * index as u32) as f64;
        index += 1;
    }
    terms
}
