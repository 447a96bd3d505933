//! The exact check: whether the specification accepts a result, given the reference.

use super::extended_float::ExtendedFloat;
use super::{AccuracySpec, Args, Function, OperandType, Reference};
use crate::float::{Tolerance, ldexp, pow2};
use clvet_core::format_value;

/// The relative error that a [`Reference::Near`] may have. It is added to the tolerance.
pub(super) const REFERENCE_ERROR: f64 = pow2(-66);

/// Whether a result is accepted, and its error if that can be measured.
type Comparison = (bool, Option<f64>);

impl AccuracySpec {
    /// Verifies the `results` of a call, where `references` are those of `function` for `args`.
    /// The error is in ulps, or under [`Tolerance::PerCall`] a fraction of the bound.
    pub fn verify(
        &self,
        function: &Function,
        args: Args,
        references: &[Reference; 2],
        results: [f64; 2],
    ) -> Comparison {
        let unflushed = self.compare(function, args, references, results);
        let is_bounded = !matches!(self.tolerance, Tolerance::Unbounded | Tolerance::EdgeCasesOnly);
        if unflushed.0 && is_bounded || !self.config.flushes_subnormals {
            return unflushed;
        }
        let flushed = self.list_flushed_args(function, args).map(|args| {
            self.compare(function, args, &function.compute_reference(args, self), results)
        });
        flushed.fold(
            unflushed,
            |best, other| {
                if other.0 && (!best.0 || other.1 < best.1) { other } else { best }
            },
        )
    }

    /// `args` with one or more subnormals replaced by a zero of either sign.
    fn list_flushed_args(&self, function: &Function, args: Args) -> impl Iterator<Item = Args> {
        let can_flush = [0, 1, 2].map(|index| {
            function.args.get(index) == Some(&OperandType::Float)
                && self.config.is_subnormal(args[index])
        });
        let choice_count = if can_flush == [false; 3] { 0 } else { 27 };
        (1..choice_count)
            .map(|choice: usize| [choice % 3, choice / 3 % 3, choice / 9])
            .filter(move |choice| (0..3).all(|index| can_flush[index] || choice[index] == 0))
            .map(move |choice| [0, 1, 2].map(|index| [args[index], 0.0, -0.0][choice[index]]))
    }

    #[inline]
    fn compare(
        &self,
        function: &Function,
        args: Args,
        references: &[Reference; 2],
        results: [f64; 2],
    ) -> Comparison {
        if !self.config.has_inf_nan && !self.is_call_finite(args, references[0]) {
            return (true, None);
        }
        let (mut are_accepted, mut max_error) = (true, None);
        for ((kind, reference), result) in function.results.iter().zip(references).zip(results) {
            let (is_accepted, error) = match kind {
                OperandType::Float => self.compare_float(args, reference, result),
                OperandType::Integer => (accepts_integer(reference, result), None),
            };
            are_accepted &= is_accepted;
            max_error = if error > max_error { error } else { max_error };
        }
        (are_accepted || matches!(self.tolerance, Tolerance::Unbounded), max_error)
    }

    fn is_call_finite(&self, args: Args, reference: Reference) -> bool {
        let is_finite = |value: &f64| value.abs() <= self.config.format.max_finite();
        args.iter().all(is_finite)
            && match reference {
                Reference::Exactly(value) => is_finite(&value),
                Reference::Near(exact) => is_finite(&exact.to_f64()),
                Reference::OneOf(values) => values.iter().all(is_finite),
                Reference::Quotient(_) | Reference::Any => true,
            }
    }

    #[inline]
    fn compare_float(&self, args: Args, reference: &Reference, result: f64) -> Comparison {
        let is_lenient =
            !self.has_exact_edge_cases && !matches!(self.tolerance, Tolerance::CorrectlyRounded);
        match *reference {
            Reference::Near(exact) => self.compare_near(args, exact, result),
            Reference::Exactly(value) if self.matches(value, result) => (true, Some(0.0)),
            Reference::Exactly(value) if is_lenient && value.is_finite() => {
                // An `ExtendedFloat` cannot be zero, so a value far below every subnormal is used.
                let (value, shift) = if value == 0.0 { (1.0, -9999) } else { (value, 0) };
                let exact = ExtendedFloat::new(value, shift).bound_by_power_of_two(|| true);
                self.compare_near(args, exact, result)
            }
            Reference::Exactly(_) => (false, None),
            Reference::OneOf(values) => {
                // A value that rounds to the smallest normal one, or to zero, may be flushed.
                let is_tiny = |value: &f64| value.abs() <= self.config.format.min_normal();
                let is_flushed =
                    self.config.flushes_subnormals && result == 0.0 && values.iter().any(is_tiny);
                let is_accepted =
                    is_flushed || values.iter().any(|&value| self.matches(value, result));
                (is_accepted, is_accepted.then_some(0.0))
            }
            Reference::Quotient(_) | Reference::Any => (true, None),
        }
    }

    #[inline]
    fn matches(&self, expected: f64, result: f64) -> bool {
        let config = &self.config;
        let ignores_sign =
            !self.has_exact_edge_cases || config.loses_negative_zero && result.is_sign_positive();
        expected.to_bits() == result.to_bits()
            || expected.is_nan() && result.is_nan()
            || result == 0.0 && expected == 0.0 && ignores_sign
            || result == 0.0 && config.flushes_subnormals && config.is_subnormal(expected)
    }

    #[inline]
    fn compare_near(&self, args: Args, exact: ExtendedFloat, result: f64) -> Comparison {
        let (config, format) = (&self.config, self.config.format);
        let error = exact.measure_error(result, format);
        let (mut ulps, absolute) = match self.tolerance {
            Tolerance::PerCall(compute) => {
                match compute(args, exact.to_f64(), config.is_embedded) {
                    Tolerance::Unbounded => return (true, None),
                    tolerance => tolerance.to_bounds(),
                }
            }
            tolerance => tolerance.to_bounds(),
        };
        if absolute != 0.0 {
            ulps = ulps.max(ldexp(absolute, -exact.get_ulp_exponent(format)));
        }
        // A zero is accepted if some acceptable result is subnormal before rounding.
        if config.flushes_subnormals && result == 0.0 && ulps.is_finite() {
            let min_normal = format.min_normal().copysign(exact.significand.0);
            let is_subnormal = exact.round(format, true).abs() < min_normal.abs();
            if is_subnormal || exact.measure_error(min_normal, format) < ulps {
                return (true, None);
            }
        }
        let is_within = error <= ulps + REFERENCE_ERROR * pow2(format.precision());
        match self.tolerance {
            Tolerance::CorrectlyRounded => {
                let expected = exact.round(format, config.rounds_toward_zero);
                let is_accepted = self.matches(expected, result);
                (is_accepted, Some(if is_accepted { 0.0 } else { error }))
            }
            Tolerance::PerCall(_) => (is_within, Some(error / ulps)),
            _ => (is_within, Some(error)),
        }
    }

    /// Formats the acceptable results of a call, to follow the word "expected".
    #[cold]
    pub fn format_expected(&self, function: &Function, args: Args, results: [f64; 2]) -> String {
        let references = function.compute_reference(args, self);
        let mut text = String::new();
        for (index, &kind) in function.results.iter().enumerate() {
            text += if index > 0 { " and " } else { "" };
            text += &self.format_reference(args, kind, references[index], results[index]);
        }
        if self.config.flushes_subnormals {
            text += ", or the result with subnormals flushed";
        }
        text
    }

    fn format_reference(
        &self,
        args: Args,
        kind: OperandType,
        reference: Reference,
        result: f64,
    ) -> String {
        let (config, format) = (&self.config, self.config.format);
        let format_number = |value: f64| match kind {
            OperandType::Integer => value.to_string(),
            OperandType::Float if value.is_nan() => "a NaN".into(),
            OperandType::Float => format_value(format.scalar, format.encode_fast(value)),
        };
        match reference {
            Reference::Exactly(value) => format_number(value),
            Reference::OneOf(values) => {
                let mut texts = Vec::new();
                for text in values.map(format_number) {
                    if !texts.contains(&text) {
                        texts.push(text);
                    }
                }
                texts.join(" or ")
            }
            Reference::Quotient(low_bits) => {
                format!("a quotient of {low_bits} in sign and low 7 bits")
            }
            Reference::Any => "any value".into(),
            Reference::Near(exact) => {
                let rounded = format_number(exact.round(format, config.rounds_toward_zero));
                let error = exact.measure_error(result, format) as f32;
                match self.tolerance.resolve(args, exact.to_f64(), config.is_embedded) {
                    Tolerance::CorrectlyRounded => {
                        format!("{rounded}, the correctly rounded value")
                    }
                    tolerance => format!("{rounded} within {tolerance} (error = {error:?} ulp)"),
                }
            }
        }
    }
}

fn accepts_integer(reference: &Reference, result: f64) -> bool {
    match *reference {
        Reference::Exactly(value) => result == value,
        Reference::OneOf(values) => values.contains(&result),
        Reference::Quotient(low_bits) => (result as i64 % 128) as f64 == low_bits,
        Reference::Near(_) | Reference::Any => true,
    }
}
