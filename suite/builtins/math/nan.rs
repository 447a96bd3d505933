//! `nan`, the only math function whose result is verified by its bits.

use clvet_elementwise::math::nan;
use clvet_elementwise::{Check, Overload};
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;

rules! {
    /// `nan` returns a quiet NaN for every `nancode`.
    MATH_NAN_IS_QUIET: c("table-builtin-math", V1_0);
}

fn nan(t: &mut Test, format: FloatFormat, subcases: &[Subcase<usize>]) -> TestResult {
    let (float, code) = (format.scalar, format.scalar.unsigned());
    let (codes, is_quiet) = (nan::create_codes(format, t.depth()), nan::create_verifier(format));
    clvet_elementwise::run(t, subcases, |&width| {
        let overload = Overload::new("nan($0)", &[code.times(width)], float.times(width));
        Check::new(overload, &codes, &is_quiet)
    })
}
register!(
    nan,
    rule: MATH_NAN_IS_QUIET,
    params: labelled(FloatFormat::ALL, |format| format.scalar.label().into())
        .with_requirements(|format| requirement::scalar(format.scalar)),
    batch: widths(),
);
