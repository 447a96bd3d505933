//! Loads from halves and stores to them, in each rounding mode. These require no extension.

use super::accesses::{list_loads, list_stores};
use super::half_values::{self, Class, decode_magnitude};
use super::{TEMPLATE, declare_case};
use Scalar::{F16, F32, F64};
use clvet_framework::failure_info::{self, Mismatch};
use clvet_framework::language::load_store::{
    Access, Direction, Family, LoadStoreRunner, Reference, format_rounding_suffix,
};
use clvet_framework::prelude::*;
use clvet_framework::source::{format_kernel, format_lines, format_pragmas};
use clvet_oracle::float::{FloatFormat, Rounding};
use half::f16;

rules! {
    /// `vload_half` and `vloada_half` return the halves at `p + offset * n` as floats of the same
    /// values, where n is 4 for `vloada_half3`.
    VLOAD_HALF_CONVERTS: c("table-vector-loadstore", V1_0);
    /// `vload_half` and `vloada_half` keep zeros, infinities and NaNs, and outside the embedded
    /// profile subnormal halves too.
    VLOAD_HALF_EDGES: c("the-half-data-type", V1_0);
    /// `vstore_half` and `vstorea_half` round each value once, in the mode of their suffix or else
    /// the default mode, and write only the halves at `p + offset * n`, where n is 4 for
    /// `vstorea_half3`.
    VSTORE_HALF_ROUNDS: c("table-vector-loadstore", V1_0);
    /// `vstore_half` and `vstorea_half` keep zeros, infinities and NaNs, and write only their
    /// halves, correctly rounded also where those overflow or, outside the embedded profile, are
    /// subnormal.
    VSTORE_HALF_EDGES: c("the-half-data-type", V1_0);
}

fn vload_half(t: &mut Test, subcases: &[Subcase<(Access, Class)>]) -> TestResult {
    let family = Family { direction: Direction::Load, element: F16, value: F32, rounding: None };
    let reference = Widening { may_flush: t.device().is_embedded()? };
    let runner = LoadStoreRunner { family, template: TEMPLATE, reference: &reference };
    runner.run(t, subcases, half_values::generate_halves)
}

fn vstore_half(
    t: &mut Test,
    (value, rounding): (Scalar, Option<Rounding>),
    subcases: &[Subcase<(Access, Class)>],
) -> TestResult {
    let family = Family { direction: Direction::Store, element: F16, value, rounding };
    let (depth, random) = (t.depth(), t.split_rng());
    let reference = Narrowing::new(t, value, rounding)?;
    let runner = LoadStoreRunner { family, template: TEMPLATE, reference: &reference };
    runner
        .run(t, subcases, |class| half_values::generate_floats(value, class, depth, random.clone()))
}

/// A compiler that folds a store of a literal rounds it as the device would.
fn vstore_half_literals(
    t: &mut Test,
    subcases: &[Subcase<(Scalar, Option<Rounding>)>],
) -> TestResult {
    let list_inputs = |scalar: Scalar| {
        let [zero, one, max] =
            [0, 0x3c01, 0x7bff].map(|half| half_values::list_rounding_neighbours(scalar, half));
        let positive = [zero[4], zero[5], one[2], one[3], one[4], max[3], max[4]];
        [positive, positive.map(|bits| bits | 1 << (scalar.bits() - 1))].concat()
    };
    let mut calls = Vec::new();
    for &(scalar, rounding) in subcases.iter().map(|subcase| subcase.value) {
        let suffix = format_rounding_suffix(rounding);
        for bits in list_inputs(scalar) {
            calls.push(format!(
                "vstore_half{suffix}({}, {}, p);",
                scalar.literal(bits),
                calls.len()
            ));
        }
    }
    let source = format_pragmas(subcases.iter().map(|subcase| subcase.0))
        + &format_kernel("literals", "global half *p", &format_lines(1, &calls));
    let output = t.create_output_buffer::<u16>(calls.len())?;
    t.launch(&t.build_kernel(&source, "literals")?, Range::new([1]), &[&output])?;
    let halves = output.read()?;
    t.verify_subcases(subcases, |t, subcase_index, subcase| {
        let (scalar, rounding) = **subcase;
        let (inputs, reference) = (list_inputs(scalar), Narrowing::new(t, scalar, rounding)?);
        let actual = &halves[subcase_index * inputs.len()..];
        let is_correct = |index: usize| reference.allows(inputs[index], actual[index].into());
        let label =
            format!("the halves that vstore_half{} stored", format_rounding_suffix(rounding));
        let mismatches = inputs.iter().enumerate().map(|(index, &input)| {
            let offset = (subcase_index * inputs.len() + index) * F16.bytes();
            let (hint, label) =
                (reference.compute_expected(input), format!("element {index} of {label}"));
            Mismatch::search_accepted(label, offset, F16, &[hint], |bits| {
                reference.allows(input, bits)
            })
        });
        failure_info::record_mismatches(bytemuck::cast_slice(&halves), mismatches);
        t.expect_all(&label, inputs.len(), is_correct, |index| {
            format!(
                "got {}, expected {}, from {}",
                format_value(F16, actual[index].into()),
                format_value(F16, reference.compute_expected(inputs[index])),
                format_value(scalar, inputs[index])
            )
        })
    })
}

register_table!(|registry| {
    let explicit = labelled(Rounding::ALL, |rounding| rounding.suffix().into()).map(Some);
    let modes = named([("default", None)]).chain(explicit);
    let stores = scalars([F32, F64]).cross(modes);
    declare_case("vload_half", VLOAD_HALF_CONVERTS)
        .batch(list_subcases(list_loads(), &[Class::Exact, Class::Edges], VLOAD_HALF_EDGES))
        .add(registry, vload_half);
    declare_case("vstore_half", VSTORE_HALF_ROUNDS)
        .cost(1500)
        .params(stores.clone())
        .batch(list_subcases(
            list_stores(),
            &[Class::Exact, Class::Rounded, Class::Edges],
            VSTORE_HALF_EDGES,
        ))
        .add(registry, vstore_half);
    declare_case("vstore_half::literals", VSTORE_HALF_ROUNDS)
        .batch(stores)
        .add(registry, vstore_half_literals);
});

fn list_subcases(
    accesses: ParamSet<Access>,
    classes: &[Class],
    edges_rule: Rule,
) -> ParamSet<(Access, Class)> {
    named([("packed", false), ("aligned", true)])
        .cross(accesses)
        .map(|(is_aligned, access)| Access { is_aligned, ..access })
        .filter(|access| !access.is_aligned || access.width > 1)
        .cross(variants(classes.iter().copied()).with_rule(&["edges"], edges_rule))
}

struct Widening {
    /// The embedded profile may flush subnormal halves.
    may_flush: bool,
}

impl Reference for Widening {
    fn compute_expected(&self, half: u64) -> u64 {
        FloatFormat::of(F32).convert(FloatFormat::of(F16), half, Rounding::NearestEven)
    }

    fn allows_alternative(&self, half: u64, result: u64) -> bool {
        let (input_magnitude, result) =
            (decode_magnitude(F16, half), decode_magnitude(F32, result));
        result.is_nan() && input_magnitude.is_nan()
            || result == 0.0 && self.may_flush && input_magnitude < f16::MIN_POSITIVE.to_f64()
    }
}

struct Narrowing {
    source_type: Scalar,
    rounding: Rounding,
    /// The device's default may be to round toward zero.
    may_truncate: bool,
    /// Smaller values may be stored as a zero.
    flush_threshold: f64,
}

impl Narrowing {
    fn new(t: &Test, source_type: Scalar, rounding: Option<Rounding>) -> Result<Self, TestError> {
        let lacks_flag = |param, flag| {
            t.device().get_info(param).read_value::<u64>().map(|config| config & flag == 0)
        };
        let truncates = lacks_flag(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST)?
            || t.is_supported(requirement::fp16())?
                && lacks_flag(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_NEAREST)?;
        let flush_threshold = if t.device().is_embedded()? {
            f16::MIN_POSITIVE.to_f64()
        } else if source_type == F32 && lacks_flag(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM)? {
            f32::MIN_POSITIVE.into()
        } else {
            0.0
        };
        let may_truncate = truncates && rounding.is_none();
        let rounding = rounding.unwrap_or(Rounding::NearestEven);
        Ok(Self { source_type, rounding, may_truncate, flush_threshold })
    }

    fn convert_to_half(&self, input: u64, rounding: Rounding) -> u64 {
        FloatFormat::of(F16).convert(FloatFormat::of(self.source_type), input, rounding)
    }
}

impl Reference for Narrowing {
    fn compute_expected(&self, input: u64) -> u64 {
        self.convert_to_half(input, self.rounding)
    }

    fn allows_alternative(&self, input: u64, half: u64) -> bool {
        let (input_magnitude, result) =
            (decode_magnitude(self.source_type, input), decode_magnitude(F16, half));
        result.is_nan() && input_magnitude.is_nan()
            || result == 0.0 && input_magnitude < self.flush_threshold
            || self.may_truncate && half == self.convert_to_half(input, Rounding::TowardZero)
    }
}
