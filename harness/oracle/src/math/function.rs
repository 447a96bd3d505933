//! A row of the table of math functions, and its builder methods.
//!
//! The builders run once and move a large struct, so they are not inlined: that would only add
//! compile time.

use super::simd_block::{DoubleDoubleBlock, SimdBlock};
use super::{AccuracySpec, Args, Reference};
use crate::float::{FloatFormat, Tolerance};
use crate::simd::dispatch;

/// The type of an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    /// The floating-point type of the overload.
    Float,
    /// `int`
    Integer,
}

/// The arguments that may be scalars in a vector overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarArgs {
    Neither,
    Second,
    Either,
}

/// The property of a function that determines where it is sampled densely.
#[derive(Clone, Copy, Debug)]
pub enum SamplingHint {
    Default,
    /// The function varies most within this distance of zero.
    Range(f64),
    /// The function has zeros, poles or discontinuities at the multiples of this.
    Periodic(f64),
    /// The function doubles when its argument grows by this.
    Exponential(f64),
    /// The function decays like `e^(-x²)`.
    Gaussian,
    Gamma,
    /// `x^y`
    Power,
    /// `x 2^k`
    Scaling,
    /// The function is discontinuous where one argument is a multiple of half the other.
    Multiples,
    /// `x y + z`
    Fused,
}

type ReferenceFn = dyn Fn(Args, &AccuracySpec) -> [Reference; 2] + Send + Sync;
type Approximation = dyn Fn(&[SimdBlock; 3], FloatFormat, &mut SimdBlock) + Send + Sync;

/// The fast path's approximation of one `double` result.
#[derive(Clone, Copy)]
pub(super) enum ExtendedApproximation {
    /// The `f64` approximation is correctly rounded, so it serves `double` too.
    Same,
    Unary(fn(&SimdBlock) -> DoubleDoubleBlock),
    Binary(fn(&SimdBlock, &SimdBlock) -> DoubleDoubleBlock),
    Ternary(fn(&SimdBlock, &SimdBlock, &SimdBlock) -> DoubleDoubleBlock),
}

pub struct Function {
    pub name: String,
    /// Its section of the table. `None` for a variant of another function.
    pub family: Option<&'static str>,
    /// In OpenCL C. `$0` to `$2` are the arguments, and `$p` points to a second result.
    pub expression: String,
    /// A line that must precede `expression`.
    pub pragma: &'static str,
    pub args: &'static [OperandType],
    pub results: &'static [OperandType],
    pub formats: &'static [FloatFormat],
    pub scalar_args: ScalarArgs,
    pub sampling_hint: SamplingHint,
    /// The largest magnitude of the first argument for which the result is defined.
    pub max_magnitude: f64,
    /// An arithmetic operator, for which the embedded profile has its own exceptions.
    pub is_operator: bool,
    /// The function may flush subnormals on any device.
    pub may_flush: bool,
    /// The function is built with `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub requires_rounding_option: bool,
    /// The tolerance of `float` under `-cl-unsafe-math-optimizations`, if that differs.
    pub relaxed_tolerance: Option<Tolerance>,
    /// For `half`, `float` and `double`, in the full and then the embedded profile.
    pub(super) tolerances: [[Tolerance; 2]; 3],
    pub(super) reference: Box<ReferenceFn>,
    /// For `half` and `float`: one for each result, or none.
    pub(super) approximations: Vec<Box<Approximation>>,
    /// For `double`: one for each result, or none.
    pub(super) extended_approximations: Vec<ExtendedApproximation>,
    /// A row whose result is also acceptable for this one, where both are correctly rounded.
    pub(super) alternative: Option<Box<Function>>,
}

/// The bounds of a closure that a row stores.
pub(super) trait Pure: Copy + Send + Sync + 'static {}
impl<T: Copy + Send + Sync + 'static> Pure for T {}

impl Function {
    pub fn compute_reference(&self, args: Args, spec: &AccuracySpec) -> [Reference; 2] {
        match args[0].abs() > self.max_magnitude {
            true => [Reference::Any; 2],
            false => (self.reference)(args, spec),
        }
    }

    pub fn get_tolerance(&self, format: FloatFormat, is_embedded: bool) -> Tolerance {
        format.select(self.tolerances)[usize::from(is_embedded)]
    }

    /// A call of the builtin `name`. The default tolerance is correct rounding.
    #[inline(never)]
    pub(super) fn new(
        name: &str,
        args: &'static [OperandType],
        results: &'static [OperandType],
        reference: Box<ReferenceFn>,
    ) -> Self {
        let arg_list = ["$0", "$0, $1", "$0, $1, $2"][args.len() - 1];
        let pointer = if results.len() == 2 { ", $p" } else { "" };
        Self {
            name: name.into(),
            family: None,
            expression: format!("{name}({arg_list}{pointer})"),
            pragma: "",
            args,
            results,
            formats: &FloatFormat::ALL,
            scalar_args: ScalarArgs::Neither,
            sampling_hint: SamplingHint::Default,
            max_magnitude: f64::INFINITY,
            is_operator: false,
            may_flush: false,
            requires_rounding_option: false,
            relaxed_tolerance: None,
            tolerances: [[Tolerance::CorrectlyRounded; 2]; 3],
            reference,
            approximations: Vec::new(),
            extended_approximations: Vec::new(),
            alternative: None,
        }
    }

    /// Adds the approximation of the next result in `half` and `float`.
    pub(super) fn with_approximation(
        self,
        approximate: impl Fn(FloatFormat, Args) -> f64 + Pure,
    ) -> Self {
        self.with_boxed_approximation(Box::new(move |[x, y, z], format, values| {
            dispatch!(for (index, value) in values.iter_mut().enumerate() {
                *value = approximate(format, [x[index], y[index], z[index]]);
            })
        }))
    }

    #[inline(never)]
    fn with_boxed_approximation(mut self, approximation: Box<Approximation>) -> Self {
        self.approximations.push(approximation);
        self
    }

    pub(super) fn with_unary(self, approximate: impl Fn(f64) -> f64 + Pure) -> Self {
        self.with_approximation(
            #[inline(always)]
            move |_, [x, ..]| approximate(x),
        )
    }

    pub(super) fn with_binary(self, approximate: impl Fn(f64, f64) -> f64 + Pure) -> Self {
        self.with_approximation(
            #[inline(always)]
            move |_, [x, y, _]| approximate(x, y),
        )
    }

    /// Adds the approximation of the next result in `double`.
    #[inline(never)]
    pub(super) fn with_extended(mut self, approximation: ExtendedApproximation) -> Self {
        self.extended_approximations.push(approximation);
        self
    }

    /// Adds an approximation for all formats, which is correctly rounded even as a `double`.
    pub(super) fn with_exact_unary(self, compute: impl Fn(f64) -> f64 + Pure) -> Self {
        self.with_unary(compute).with_extended(ExtendedApproximation::Same)
    }

    pub(super) fn with_exact_binary(self, compute: impl Fn(f64, f64) -> f64 + Pure) -> Self {
        self.with_binary(compute).with_extended(ExtendedApproximation::Same)
    }

    /// Sets the tolerances. `half` and `float` have one for the full and one for the embedded
    /// profile. Zero stands for correct rounding.
    #[inline(never)]
    pub(super) fn with_ulps(self, half: [f64; 2], float: [f64; 2], double: f64) -> Self {
        let to_tolerance =
            |ulps| if ulps == 0.0 { Tolerance::CorrectlyRounded } else { Tolerance::Ulps(ulps) };
        Self { tolerances: [half, float, [double; 2]].map(|pair| pair.map(to_tolerance)), ..self }
    }

    /// Sets one tolerance for every format and profile.
    #[inline(never)]
    pub(super) fn with_tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerances: [[tolerance; 2]; 3], ..self }
    }

    #[inline(never)]
    pub(super) fn with_relaxed(self, compute: fn(Args, f64, bool) -> Tolerance) -> Self {
        Self { relaxed_tolerance: Some(Tolerance::PerCall(compute)), ..self }
    }

    #[inline(never)]
    pub(super) fn with_sampling(self, sampling_hint: SamplingHint) -> Self {
        Self { sampling_hint, ..self }
    }

    #[inline(never)]
    pub(super) fn with_scalar_args(self, scalar_args: ScalarArgs) -> Self {
        Self { scalar_args, ..self }
    }

    #[inline(never)]
    pub(super) fn with_operator(self, expression: &str) -> Self {
        Self { expression: expression.into(), is_operator: true, ..self }
    }
}
