//! The common functions.

use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::{
    map_to_unit_interval, order_float_bounds, order_smoothstep_edges,
};
use clvet_elementwise::tables::{self, BuiltinSignature, FloatSemantics, TypeRole};
use clvet_framework::prelude::*;
use clvet_oracle::common as oracle;

rules! {
    /// `clamp` on floating-point values equals `fmin(fmax(x, minval), maxval)`, also where an
    /// argument is a NaN.
    COMMON_CLAMP: c("table-builtin-common", V1_0);
    /// `degrees` multiplies its argument by 180 / pi.
    COMMON_DEGREES: c("table-builtin-common", V1_0);
    /// `radians` multiplies its argument by pi / 180.
    COMMON_RADIANS: c("table-builtin-common", V1_0);
    /// `degrees` and `radians` are within 2 ulp of the exact result.
    COMMON_ANGLE_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `max` returns the greater of two finite floating-point values.
    COMMON_MAX: c("table-builtin-common", V1_0);
    /// `min` returns the lesser of two finite floating-point values.
    COMMON_MIN: c("table-builtin-common", V1_0);
    /// `mix` computes `x + (y - x) * a` for `a` from 0 to 1.
    COMMON_MIX: c("table-builtin-common", V1_0);
    /// `mix` on `float` is within 1e-3 of the exact result, or within the rounding error of its
    /// formula if that is larger.
    COMMON_MIX_ACCURACY: c("table-ulp-float-math", V2_2);
    /// `smoothstep` computes `t * t * (3 - 2 * t)`, where `t` is the position of `x` between the
    /// edges, clamped to the range from 0 to 1.
    COMMON_SMOOTHSTEP: c("table-builtin-common", V1_0);
    /// `smoothstep` on `float` is within 1e-5 of the exact result.
    COMMON_SMOOTHSTEP_ACCURACY: c("table-ulp-float-math", V2_2);
    /// `mix` and `smoothstep` on `half` build, and follow their formulas to within 1/32, or within
    /// the rounding error of the formula if that is larger.
    COMMON_INTERPOLATION_HALF: c("table-ulp-half-math", V1_0)
        .open("The accuracy of mix and smoothstep on half is implementation-defined, so the limit is that of this suite.");
    /// `mix` and `smoothstep` on `double` build, and follow their formulas to within the limits for
    /// `float`, 1e-3 and 1e-5.
    COMMON_INTERPOLATION_DOUBLE: c("table-ulp-double", V1_0)
        .open("The accuracy of mix and smoothstep on double is implementation-defined, so the limit is that of this suite.");
    /// `sign` returns 1 for a positive argument, -1 for a negative one, a zero with its sign
    /// unchanged, and 0 for a NaN.
    COMMON_SIGN: c("table-builtin-common", V1_0);
    /// `step` returns 0 where `x < edge` and 1 otherwise, also where an argument is a NaN.
    COMMON_STEP: c("table-builtin-common", V1_0);
}

/// The embedded profile leaves the accuracy of some functions to the implementation.
pub fn require_full_profile() -> Requirement {
    Requirement::new("the full profile", |device| Ok(!device.is_embedded()?))
}

/// The name, the arguments, the semantics, the rule, and the rule that limits the error. An
/// `Element` is a scalar in one overload and a vector in another.
type Row = (&'static str, &'static [TypeRole], FloatSemantics, Rule, Option<Rule>);

/// The rule of `mix` and `smoothstep` in a type for which they have no limit.
fn get_interpolation_rule(scalar: Scalar) -> Option<Rule> {
    match scalar {
        Scalar::F16 => Some(COMMON_INTERPOLATION_HALF),
        Scalar::F64 => Some(COMMON_INTERPOLATION_DOUBLE),
        _ => None,
    }
}

fn declare_functions(registry: &mut Registry) {
    let clamp = FloatSemantics::from_reference(oracle::clamp)
        .with_domain(order_float_bounds)
        .with_nan_subcase();
    let mix = FloatSemantics::from_reference(oracle::mix)
        .with_domain(|[x, y, a]| [x, y, map_to_unit_interval(a)]);
    let smoothstep =
        FloatSemantics::from_reference(oracle::smoothstep).with_domain(order_smoothstep_edges);
    let step = FloatSemantics::from_reference(oracle::step).with_nan_subcase();
    let from_reference = FloatSemantics::from_reference;
    let rows: [Row; 9] = [
        ("clamp", &[Same, Element, Element], clamp, COMMON_CLAMP, None),
        (
            "degrees",
            &[Same],
            from_reference(oracle::degrees),
            COMMON_DEGREES,
            Some(COMMON_ANGLE_ACCURACY),
        ),
        ("max", &[Same, Element], from_reference(oracle::max), COMMON_MAX, None),
        ("min", &[Same, Element], from_reference(oracle::min), COMMON_MIN, None),
        ("mix", &[Same, Same, Element], mix, COMMON_MIX, Some(COMMON_MIX_ACCURACY)),
        (
            "radians",
            &[Same],
            from_reference(oracle::radians),
            COMMON_RADIANS,
            Some(COMMON_ANGLE_ACCURACY),
        ),
        ("sign", &[Same], from_reference(oracle::sign), COMMON_SIGN, None),
        (
            "smoothstep",
            &[Element, Element, Same],
            smoothstep,
            COMMON_SMOOTHSTEP,
            Some(COMMON_SMOOTHSTEP_ACCURACY),
        ),
        ("step", &[Element, Same], step, COMMON_STEP, None),
    ];
    for (name, args, semantics, rule, accuracy_rule) in rows {
        let is_interpolation = matches!(name, "mix" | "smoothstep");
        let signature = |args| {
            BuiltinSignature::call(&Scalar::FLOATS, name, args, Same, semantics)
                .with_rules(move |scalar, _| {
                    get_interpolation_rule(scalar).filter(|_| is_interpolation)
                })
                .with_secondary_rule(accuracy_rule.clone())
        };
        let mut signatures = vec![signature(&[Same; 3][..args.len()])];
        signatures.extend(args.contains(&Element).then(|| signature(args).with_label("scalar")));
        let case = Declare::new(module_path!(), name, rule)
            .requires(is_interpolation.then(require_full_profile));
        tables::declare_case(registry, case, signatures);
    }
}
register_table!(declare_functions);
