//! The geometric functions.

use super::common::require_full_profile;
use clvet_elementwise::tables::InputClass::{self, *};
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::{self, BuiltinSignature, GeometricSemantics, TypeRole};
use clvet_framework::prelude::*;
use clvet_oracle::geometric::{self as oracle, Function};

rules! {
    /// `cross` returns the cross product of the first three components, and 0 in a fourth.
    GEOMETRIC_CROSS: c("table-builtin-geometric", V1_0);
    /// Each component of `cross` is within `3 * max * max * epsilon` of the exact result, where
    /// `max` is the largest magnitude in the arguments and `epsilon` is `HALF_EPSILON` for `half`
    /// and otherwise `FLT_EPSILON`.
    GEOMETRIC_CROSS_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `dot` returns the sum of the products of corresponding components.
    GEOMETRIC_DOT: c("table-builtin-geometric", V1_0);
    /// `dot` of n components is within `(2n - 1) * max * max * epsilon` of the exact result, where
    /// `max` is the largest magnitude in the arguments and `epsilon` is `HALF_EPSILON` for `half`
    /// and otherwise `FLT_EPSILON`.
    GEOMETRIC_DOT_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `distance` returns the square root of the sum of the squared differences of the components,
    /// which is a NaN if a difference is one.
    GEOMETRIC_DISTANCE: c("table-builtin-geometric", V1_0);
    /// `distance` of n components is within 2n ulp for `half`, 2.5 + 2n ulp for `float` and 5.5 +
    /// 2n ulp for `double`.
    GEOMETRIC_DISTANCE_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `length` returns the square root of the sum of the squared components, which is a NaN if a
    /// component is one.
    GEOMETRIC_LENGTH: c("table-builtin-geometric", V1_0);
    /// `length` of n components is within 0.25 + 0.5n ulp for `half`, 2.75 + 0.5n ulp for `float`
    /// and 5.5 + n ulp for `double`.
    GEOMETRIC_LENGTH_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `normalize` returns the vector of length 1 that has the direction of its argument.
    GEOMETRIC_NORMALIZE: c("table-builtin-geometric", V1_0);
    /// Each of the n components of `normalize` is within 1 + n ulp for `half`, 2 + n ulp for
    /// `float` and 4.5 + n ulp for `double`.
    GEOMETRIC_NORMALIZE_ACCURACY: c("relative-error-as-ulps", V2_2);
    /// `fast_distance` returns `half_sqrt` of the sum of the squared differences of the components.
    GEOMETRIC_FAST_DISTANCE: c("table-builtin-geometric", V1_0);
    /// `fast_distance` of n components is within 8191.5 + 2n ulp.
    GEOMETRIC_FAST_DISTANCE_ACCURACY: c("table-ulp-float-math", V2_2);
    /// `fast_length` returns `half_sqrt` of the sum of the squared components.
    GEOMETRIC_FAST_LENGTH: c("table-builtin-geometric", V1_0);
    /// `fast_length` of n components is within 8191.5 + n ulp.
    GEOMETRIC_FAST_LENGTH_ACCURACY: c("table-ulp-float-math", V2_2);
    /// `fast_normalize` returns the vector of length 1 that has the direction of its argument, and
    /// zeros for a vector of zeros.
    GEOMETRIC_FAST_NORMALIZE: c("table-builtin-geometric", V1_0);
    /// Each of the n components of `fast_normalize` is within 8192 + n ulp.
    GEOMETRIC_FAST_NORMALIZE_ACCURACY: c("table-ulp-float-math", V1_0);
    /// `length`, `distance` and `normalize` give their result also for vectors whose squared
    /// components overflow or underflow.
    GEOMETRIC_EXTREME_MAGNITUDES: c("additional-requirements-beyond-c99-tc2", V1_0);
    /// `normalize` returns a vector of zeros unchanged, signs included, and any other vector scaled
    /// to length 1.
    GEOMETRIC_NORMALIZE_ZEROS: c("additional-requirements-beyond-c99-tc2", V1_0);
    /// `normalize` of a vector with an infinity treats each infinity as 1 with its sign, and each
    /// other component as zero.
    GEOMETRIC_NORMALIZE_INFINITY: c("additional-requirements-beyond-c99-tc2", V1_0);
    /// `normalize` of a vector with a NaN returns a NaN in every component.
    GEOMETRIC_NORMALIZE_NAN: c("additional-requirements-beyond-c99-tc2", V1_0);
}

const FLOATS: &[Scalar] = &Scalar::FLOATS;
const SINGLE: &[Scalar] = &[Scalar::F32];
/// For functions whose error is bounded in ulps of the exact result, for any vector.
const ALL_CLASSES: &[InputClass] = &[Main, Zero, Huge, Tiny, Infinite, Nan];
const IN_RANGE_CLASSES: &[InputClass] = &[Main, Zero];

/// The name, the types, the number of arguments, the result, the reference, the input classes, and
/// the rules for the value and for its accuracy.
type Row =
    (&'static str, &'static [Scalar], usize, TypeRole, Function, &'static [InputClass], [Rule; 2]);

const ROWS: [Row; 8] = [
    (
        "cross",
        FLOATS,
        2,
        Same,
        oracle::cross,
        IN_RANGE_CLASSES,
        [GEOMETRIC_CROSS, GEOMETRIC_CROSS_ACCURACY],
    ),
    (
        "dot",
        FLOATS,
        2,
        Element,
        oracle::dot,
        IN_RANGE_CLASSES,
        [GEOMETRIC_DOT, GEOMETRIC_DOT_ACCURACY],
    ),
    (
        "distance",
        FLOATS,
        2,
        Element,
        oracle::distance,
        ALL_CLASSES,
        [GEOMETRIC_DISTANCE, GEOMETRIC_DISTANCE_ACCURACY],
    ),
    (
        "length",
        FLOATS,
        1,
        Element,
        oracle::length,
        ALL_CLASSES,
        [GEOMETRIC_LENGTH, GEOMETRIC_LENGTH_ACCURACY],
    ),
    (
        "normalize",
        FLOATS,
        1,
        Same,
        oracle::normalize,
        ALL_CLASSES,
        [GEOMETRIC_NORMALIZE, GEOMETRIC_NORMALIZE_ACCURACY],
    ),
    (
        "fast_distance",
        SINGLE,
        2,
        Element,
        oracle::fast_distance,
        IN_RANGE_CLASSES,
        [GEOMETRIC_FAST_DISTANCE, GEOMETRIC_FAST_DISTANCE_ACCURACY],
    ),
    (
        "fast_length",
        SINGLE,
        1,
        Element,
        oracle::fast_length,
        IN_RANGE_CLASSES,
        [GEOMETRIC_FAST_LENGTH, GEOMETRIC_FAST_LENGTH_ACCURACY],
    ),
    (
        "fast_normalize",
        SINGLE,
        1,
        Same,
        oracle::fast_normalize,
        IN_RANGE_CLASSES,
        [GEOMETRIC_FAST_NORMALIZE, GEOMETRIC_FAST_NORMALIZE_ACCURACY],
    ),
];

/// The rule of `name` for `input_class`, where that is not the rule of its case.
fn get_edge_case_rule(name: &str, input_class: InputClass) -> Option<Rule> {
    match (name, input_class) {
        (_, Huge | Tiny) => Some(GEOMETRIC_EXTREME_MAGNITUDES),
        ("normalize", Zero) => Some(GEOMETRIC_NORMALIZE_ZEROS),
        ("normalize", Infinite) => Some(GEOMETRIC_NORMALIZE_INFINITY),
        ("normalize", Nan) => Some(GEOMETRIC_NORMALIZE_NAN),
        _ => None,
    }
}

fn declare_functions(registry: &mut Registry) {
    for (name, types, arg_count, result, function, input_classes, [rule, accuracy_rule]) in ROWS {
        let signature = BuiltinSignature::call(
            types,
            name,
            &[Same; 2][..arg_count],
            result,
            GeometricSemantics(function, input_classes),
        );
        let widths = if name == "cross" { &[3, 4][..] } else { &[1, 2, 3, 4] };
        let case = Declare::new(module_path!(), name, rule);
        let signature = signature
            .with_widths(widths)
            .with_folded_width(Some(4))
            .with_rules(move |_, input_class| get_edge_case_rule(name, input_class))
            .with_secondary_rule(accuracy_rule);
        tables::declare_case(registry, case.requires([require_full_profile()]), [signature]);
    }
}
register_table!(declare_functions);
