//! Every math function and operator, with the tolerances of "Relative Error as ULPs".

use super::OperandType::{Float, Integer};
use super::Reference::{Any, Exactly};
use super::function::ExtendedApproximation::{Binary, Same, Ternary, Unary};
use super::function::Pure;
use super::function::SamplingHint::{
    Exponential, Fused, Gamma, Gaussian, Multiples, Periodic, Power, Range, Scaling,
};
use super::reference::{arithmetic, exact, exponential, special, trigonometric};
use super::{Function, Reference, ScalarArgs, approximate, basic, extended, relaxed};
use crate::float::{FloatFormat, Tolerance};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2};
use std::sync::LazyLock;

pub fn list_functions() -> &'static [Function] {
    static ALL: LazyLock<Vec<Function>> = LazyLock::new(|| {
        let base = || {
            let families = [
                ("arithmetic", list_operators()),
                ("arithmetic", list_roots()),
                ("parts", list_exact_functions()),
                ("circular", list_trigonometric_functions()),
                ("exponential", list_exponentials()),
                ("powers", list_powers()),
                ("special", list_special_functions()),
            ];
            families.into_iter().flat_map(|(family, rows)| {
                rows.into_iter().map(move |row| Function { family: Some(family), ..row })
            })
        };
        let variants = [create_half_variant, create_native_variant, create_rounded_variant];
        base().chain(variants.into_iter().flat_map(|variant| base().filter_map(variant))).collect()
    });
    &ALL
}

#[inline(never)]
fn create_unary_row(name: &str, reference: fn(f64) -> Reference) -> Function {
    Function::new(name, &[Float], &[Float], Box::new(move |[x, ..], _| [reference(x), Any]))
}

#[inline(never)]
fn create_binary_row(name: &str, reference: fn(f64, f64) -> Reference) -> Function {
    Function::new(
        name,
        &[Float, Float],
        &[Float],
        Box::new(move |[x, y, _], _| [reference(x, y), Any]),
    )
}

fn create_integer_arg_row(name: &str, reference: fn(f64, f64) -> Reference) -> Function {
    Function { args: &[Float, Integer], ..create_binary_row(name, reference) }
}

/// A function that IEEE 754 defines exactly, so that one `f64` computation serves all formats.
#[inline(never)]
fn create_exact_row(name: &str, value: impl Fn(f64) -> f64 + Pure) -> Function {
    Function::new(name, &[Float], &[Float], Box::new(move |[x, ..], _| [Exactly(value(x)), Any]))
        .with_exact_unary(value)
}

#[inline(never)]
fn create_multiply_add_row(name: &str, may_fuse: bool) -> Function {
    let reference = move |args, spec: &_| [arithmetic::multiply_add(args, may_fuse, spec), Any];
    let row = Function::new(name, &[Float; 3], &[Float], Box::new(reference));
    if may_fuse {
        Function {
            alternative: Some(Box::new(create_multiply_add_row(name, false))),
            ..with_fma_approximations(row)
        }
    } else {
        row.with_approximation(basic::unfused_multiply_add)
            .with_sampling(Fused)
            .with_extended(Ternary(extended::unfused_multiply_add))
    }
}

/// Adds the approximations of `fma` to `row`.
fn with_fma_approximations(row: Function) -> Function {
    row.with_approximation(basic::fma).with_extended(Ternary(extended::fma)).with_sampling(Fused)
}

#[inline(never)]
fn list_operators() -> Vec<Function> {
    use arithmetic::*;
    let infix = |name, symbol: &str, reference| {
        create_binary_row(name, reference)
            .with_operator(&format!("$0 {symbol} $1"))
            .with_scalar_args(ScalarArgs::Either)
    };
    let fused =
        Function::new("fma", &[Float; 3], &[Float], Box::new(|[x, y, z], _| [fma(x, y, z), Any]));
    let unfused = create_multiply_add_row("contract_off", false).with_operator("$0 * $1 + $2");
    let contracted = create_multiply_add_row("contract_on", true).with_operator("$0 * $1 + $2");
    let unbounded = [Tolerance::Unbounded; 2];
    vec![
        infix("add", "+", add as fn(_, _) -> _).with_exact_binary(|x, y| x + y),
        infix("subtract", "-", subtract).with_exact_binary(|x, y| x - y),
        infix("multiply", "*", multiply).with_exact_binary(|x, y| x * y),
        infix("divide", "/", divide)
            .with_exact_binary(|x, y| x / y)
            .with_ulps([1.0, 1.0], [2.5, 3.0], 0.0)
            .with_relaxed(relaxed::divide),
        create_unary_row("recip", reciprocal)
            .with_operator("1 / $0")
            .with_exact_unary(|x| 1.0 / x)
            .with_ulps([1.0, 1.0], [2.5, 3.0], 0.0)
            .with_relaxed(relaxed::reciprocal),
        create_exact_row("negate", |x| -x).with_operator("-$0"),
        create_binary_row("fdim", fdim).with_exact_binary(|x, y| if x > y { x - y } else { 0.0 }),
        with_fma_approximations(fused),
        Function {
            tolerances: [unbounded, [Tolerance::CorrectlyRounded, Tolerance::Unbounded], unbounded],
            ..create_multiply_add_row("mad", true)
        },
        Function { pragma: "#pragma OPENCL FP_CONTRACT OFF", ..unfused },
        Function { relaxed_tolerance: Some(Tolerance::CorrectlyRounded), ..contracted },
    ]
}

#[inline(never)]
fn list_roots() -> Vec<Function> {
    vec![
        create_unary_row("sqrt", arithmetic::sqrt).with_exact_unary(f64::sqrt).with_ulps(
            [1.5, 1.5],
            [3.0, 4.0],
            0.0,
        ),
        create_unary_row("rsqrt", arithmetic::rsqrt)
            .with_unary(|x| 1.0 / x.sqrt())
            .with_extended(Unary(extended::rsqrt))
            .with_ulps([1.0, 1.0], [2.0, 4.0], 2.0),
        create_unary_row("cbrt", exponential::cbrt)
            .with_unary(approximate::cbrt)
            .with_extended(Unary(extended::cbrt))
            .with_ulps([2.0, 2.0], [2.0, 4.0], 2.0)
            .with_relaxed(relaxed::default),
        create_binary_row("hypot", arithmetic::hypot)
            .with_binary(|x, y| (x * x + y * y).sqrt())
            .with_extended(Binary(extended::hypot))
            .with_ulps([2.0, 3.0], [4.0, 4.0], 4.0),
    ]
}

#[inline(never)]
fn list_exact_functions() -> Vec<Function> {
    use exact::*;
    vec![
        create_exact_row("fabs", f64::abs),
        create_exact_row("ceil", f64::ceil).with_sampling(Periodic(0.5)),
        create_exact_row("floor", f64::floor).with_sampling(Periodic(0.5)),
        create_exact_row("trunc", f64::trunc).with_sampling(Periodic(0.5)),
        create_exact_row("rint", f64::round_ties_even).with_sampling(Periodic(0.5)),
        create_exact_row("round", f64::round).with_sampling(Periodic(0.5)),
        create_binary_row("copysign", copysign).with_exact_binary(f64::copysign),
        create_binary_row("fmax", fmax)
            .with_exact_binary(f64::max)
            .with_scalar_args(ScalarArgs::Second),
        create_binary_row("fmin", fmin)
            .with_exact_binary(f64::min)
            .with_scalar_args(ScalarArgs::Second),
        create_binary_row("maxmag", maxmag).with_exact_binary(basic::maxmag),
        create_binary_row("minmag", minmag).with_exact_binary(basic::minmag),
        create_binary_row("fmod", fmod).with_exact_binary(basic::fmod).with_sampling(Multiples),
        create_binary_row("remainder", remainder)
            .with_exact_binary(basic::remainder)
            .with_sampling(Multiples),
        Function::new(
            "remquo",
            &[Float; 2],
            &[Float, Integer],
            Box::new(|[x, y, _], _| remquo(x, y)),
        )
        .with_exact_binary(basic::remainder)
        .with_exact_binary(basic::remquo_quotient)
        .with_sampling(Multiples),
        Function::new(
            "nextafter",
            &[Float; 2],
            &[Float],
            Box::new(|[x, y, _], spec| [nextafter(x, y, spec), Any]),
        )
        .with_approximation(basic::nextafter)
        .with_extended(Same),
        Function::new("fract", &[Float], &[Float, Float], Box::new(|[x, ..], spec| fract(x, spec)))
            .with_approximation(basic::fract)
            .with_extended(Same)
            .with_exact_unary(f64::floor)
            .with_sampling(Periodic(0.5)),
        Function::new("modf", &[Float], &[Float, Float], Box::new(|[x, ..], _| modf(x)))
            .with_exact_unary(|x| (x - x.trunc()).copysign(x))
            .with_exact_unary(f64::trunc)
            .with_sampling(Periodic(0.5)),
        Function::new("frexp", &[Float], &[Float, Integer], Box::new(|[x, ..], _| frexp(x)))
            .with_exact_unary(basic::frexp_mantissa)
            .with_exact_unary(|x| basic::logb(x) + 1.0),
        create_unary_row("logb", logb).with_exact_unary(basic::logb),
        Function { results: &[Integer], ..create_unary_row("ilogb", ilogb) }
            .with_exact_unary(basic::logb),
        Function::new(
            "ldexp",
            &[Float, Integer],
            &[Float],
            Box::new(|[x, k, _], spec| [ldexp(x, k, spec), Any]),
        )
        .with_exact_binary(basic::ldexp)
        .with_scalar_args(ScalarArgs::Second)
        .with_sampling(Scaling),
    ]
}

/// Wraps an approximation so that it is inlined into its loop, however long it is. One that is
/// passed by name may not be.
macro_rules! inlined {
    ($name:ident) => {
        std::convert::identity(
            #[inline(always)]
            |x| approximate::$name(x),
        )
    };
}

/// The row of a unary function that has the same name in every module.
macro_rules! row {
    ($module:ident::$name:ident) => {
        create_unary_row(stringify!($name), $module::$name)
            .with_unary(inlined!($name))
            .with_extended(Unary(extended::$name))
    };
}

#[inline(never)]
fn list_trigonometric_functions() -> Vec<Function> {
    use trigonometric as reference;
    let (radians, half_turns) = (Periodic(FRAC_PI_2), Periodic(0.5));
    let sincos = Function::new(
        "sincos",
        &[Float],
        &[Float; 2],
        Box::new(|[x, ..], _| [reference::sin(x), reference::cos(x)]),
    );
    let with_sine_ulps = |row: Function| row.with_ulps([2.0, 2.0], [4.0, 4.0], 4.0);
    let with_inverse_ulps = |row: Function, ulps| row.with_ulps([2.0, 3.0], [ulps, ulps], ulps);
    vec![
        with_sine_ulps(row!(reference::sin)).with_sampling(radians).with_relaxed(relaxed::sine),
        with_sine_ulps(row!(reference::cos)).with_sampling(radians).with_relaxed(relaxed::sine),
        with_sine_ulps(
            sincos
                .with_unary(inlined!(sin))
                .with_extended(Unary(extended::sin))
                .with_unary(inlined!(cos))
                .with_extended(Unary(extended::cos)),
        )
        .with_sampling(radians)
        .with_relaxed(relaxed::sine),
        with_sine_ulps(row!(reference::sinpi))
            .with_sampling(half_turns)
            .with_relaxed(relaxed::sine_pi),
        with_sine_ulps(row!(reference::cospi))
            .with_sampling(half_turns)
            .with_relaxed(relaxed::sine_pi),
        row!(reference::tan)
            .with_ulps([2.5, 3.0], [5.0, 5.0], 5.0)
            .with_sampling(radians)
            .with_relaxed(relaxed::tan),
        row!(reference::tanpi)
            .with_ulps([2.0, 3.0], [6.0, 6.0], 6.0)
            .with_sampling(half_turns)
            .with_relaxed(relaxed::tanpi),
        with_inverse_ulps(row!(reference::asin), 4.0)
            .with_sampling(Range(1.0))
            .with_relaxed(relaxed::inverse_trigonometric),
        with_inverse_ulps(row!(reference::acos), 4.0)
            .with_sampling(Range(1.0))
            .with_relaxed(relaxed::inverse_trigonometric),
        with_inverse_ulps(row!(reference::atan), 5.0).with_relaxed(relaxed::inverse_trigonometric),
        with_inverse_ulps(
            row!(reference::asinpi).with_relaxed(relaxed::inverse_trigonometric_pi),
            5.0,
        )
        .with_sampling(Range(1.0)),
        with_inverse_ulps(
            row!(reference::acospi).with_relaxed(relaxed::inverse_trigonometric_pi),
            5.0,
        )
        .with_sampling(Range(1.0)),
        with_inverse_ulps(
            row!(reference::atanpi).with_relaxed(relaxed::inverse_trigonometric_pi),
            5.0,
        ),
        with_inverse_ulps(create_binary_row("atan2", reference::atan2), 6.0)
            .with_binary(approximate::atan2)
            .with_extended(Binary(extended::atan2))
            .with_relaxed(relaxed::atan2),
        with_inverse_ulps(create_binary_row("atan2pi", reference::atan2pi), 6.0)
            .with_binary(approximate::atan2pi)
            .with_extended(Binary(extended::atan2pi))
            .with_relaxed(relaxed::atan2pi),
    ]
}

#[inline(never)]
fn list_exponentials() -> Vec<Function> {
    use exponential as reference;
    let with_default_ulps = |row: Function| row.with_ulps([2.0, 3.0], [3.0, 4.0], 3.0);
    let with_hyperbolic_ulps = |row: Function, ulps| row.with_ulps([2.0, 3.0], [ulps, ulps], ulps);
    vec![
        with_default_ulps(row!(reference::exp))
            .with_sampling(Exponential(LN_2))
            .with_relaxed(relaxed::exp),
        with_default_ulps(row!(reference::exp2))
            .with_sampling(Exponential(1.0))
            .with_relaxed(relaxed::exp),
        with_default_ulps(row!(reference::exp10))
            .with_sampling(Exponential(LOG10_2))
            .with_relaxed(relaxed::default),
        with_default_ulps(row!(reference::expm1))
            .with_sampling(Exponential(LN_2))
            .with_relaxed(relaxed::expm1),
        with_default_ulps(row!(reference::log)).with_relaxed(relaxed::log),
        with_default_ulps(row!(reference::log2)).with_relaxed(relaxed::log),
        with_default_ulps(row!(reference::log10)).with_relaxed(relaxed::log),
        row!(reference::log1p)
            .with_ulps([2.0, 3.0], [2.0, 4.0], 2.0)
            .with_sampling(Range(1.0))
            .with_relaxed(relaxed::log1p),
        with_hyperbolic_ulps(row!(reference::sinh), 4.0)
            .with_sampling(Exponential(LN_2))
            .with_relaxed(relaxed::hyperbolic),
        with_hyperbolic_ulps(row!(reference::cosh), 4.0)
            .with_sampling(Exponential(LN_2))
            .with_relaxed(relaxed::hyperbolic),
        with_hyperbolic_ulps(row!(reference::tanh), 5.0)
            .with_sampling(Range(20.0))
            .with_relaxed(relaxed::tanh),
        with_hyperbolic_ulps(row!(reference::asinh), 4.0).with_relaxed(relaxed::asinh),
        with_hyperbolic_ulps(row!(reference::acosh), 4.0).with_relaxed(relaxed::acosh),
        with_hyperbolic_ulps(row!(reference::atanh), 5.0)
            .with_sampling(Range(1.0))
            .with_relaxed(relaxed::atanh),
    ]
}

#[inline(never)]
fn list_powers() -> Vec<Function> {
    use exponential::*;
    let rows = [
        create_binary_row("pow", pow)
            .with_binary(approximate::pow)
            .with_extended(Binary(extended::pow))
            .with_sampling(Power)
            .with_relaxed(relaxed::pow),
        create_binary_row("powr", powr)
            .with_binary(approximate::powr)
            .with_extended(Binary(extended::powr))
            .with_sampling(Power)
            .with_relaxed(relaxed::pow),
        create_integer_arg_row("pown", pown)
            .with_binary(approximate::pow)
            .with_extended(Binary(extended::pow))
            .with_sampling(Power)
            .with_relaxed(relaxed::pow),
        create_integer_arg_row("rootn", rootn)
            .with_binary(approximate::rootn)
            .with_extended(Binary(extended::rootn))
            .with_relaxed(relaxed::default),
    ];
    rows.map(|row| row.with_ulps([4.0, 5.0], [16.0, 16.0], 16.0)).into()
}

#[inline(never)]
fn list_special_functions() -> Vec<Function> {
    let with_special_ulps = |row: Function| row.with_ulps([4.0, 4.0], [16.0, 16.0], 16.0);
    let lgamma = |name, results| {
        Function::new(name, &[Float], results, Box::new(|[x, ..], spec| special::lgamma_r(x, spec)))
            .with_unary(inlined!(lgamma))
            .with_extended(Unary(extended::lgamma))
            .with_tolerance(Tolerance::EdgeCasesOnly)
            .with_sampling(Gamma)
    };
    vec![
        with_special_ulps(row!(special::erf)).with_sampling(Range(6.0)),
        with_special_ulps(row!(special::erfc)).with_sampling(Gaussian),
        with_special_ulps(row!(special::tgamma)).with_sampling(Gamma),
        lgamma("lgamma", &[Float][..]),
        lgamma("lgamma_r", &[Float, Integer]).with_exact_unary(approximate::gamma_sign),
    ]
}

/// The `float` function whose name is `prefix` and the name of `base`, if it exists.
fn create_prefixed_variant(prefix: &str, base: Function, tolerance: Tolerance) -> Option<Function> {
    const NAMES: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";
    NAMES.split(' ').find(|name| *name == base.name)?;
    let name = format!("{prefix}_{}", base.name);
    let call =
        Function::new(&name, base.args, base.results, base.reference).with_tolerance(tolerance);
    let (approximations, sampling_hint) = (base.approximations, base.sampling_hint);
    Some(Function {
        formats: &[FloatFormat::FLOAT],
        may_flush: true,
        approximations,
        sampling_hint,
        ..call
    })
}

fn create_half_variant(base: Function) -> Option<Function> {
    let mut half = create_prefixed_variant("half", base, Tolerance::Ulps(8192.0))?;
    if let Periodic(_) = half.sampling_hint {
        half.max_magnitude = 65536.0;
    }
    Some(half)
}

fn create_native_variant(base: Function) -> Option<Function> {
    create_prefixed_variant("native", base, Tolerance::Unbounded)
}

fn create_rounded_variant(base: Function) -> Option<Function> {
    ["divide", "recip", "sqrt"].contains(&base.name.as_str()).then(|| Function {
        name: format!("correctly_rounded_{}", base.name),
        formats: &[FloatFormat::FLOAT],
        requires_rounding_option: true,
        family: None,
        relaxed_tolerance: None,
        ..base.with_tolerance(Tolerance::CorrectlyRounded)
    })
}
