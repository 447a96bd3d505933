//! Operators on scalars, and special cases of those on vectors.

use super::declare_core_case;
use crate::language::{
    LANGUAGE_COMPONENT_READ, LANGUAGE_COMPONENT_WRITE, LANGUAGE_COMPOUND_ASSIGNMENT,
    LANGUAGE_INCREMENT, LANGUAGE_SCALAR_WIDENING, LANGUAGE_SHIFT, LANGUAGE_VECTOR_LITERAL,
};
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// Operators have the precedence and associativity of C99, and each yields the value and type
    /// that OpenCL C defines for it.
    LANGUAGE_OPERATORS: c("operators", V1_0);
    /// Integer division truncates toward zero in each component, and the remainder has the sign of
    /// the dividend.
    LANGUAGE_INTEGER_DIVISION: c("operators-arithmetic", V1_0);
    /// An integer division by zero, or one whose quotient overflows, yields some value and raises
    /// no exception.
    LANGUAGE_DIVISION_DOES_NOT_TRAP: c("operators-arithmetic", V1_0);
    /// On scalars, comparisons and logical operators yield the `int` 0 or 1, and `&&`, `||` and
    /// `?:` evaluate only the operands that decide the result.
    LANGUAGE_SCALAR_LOGIC: c("operators-logical", V1_0);
    /// With a scalar condition, `?:` evaluates only the selected operand, also where the operands
    /// are vectors.
    LANGUAGE_SCALAR_CONDITION: c("operators-ternary-selection", V1_0);
    /// A comparison with a NaN is false except for `!=`, so a NaN is logically true, and negative
    /// zero equals zero and is its negation.
    LANGUAGE_NAN_COMPARISON: c("operators-equality", V1_0);
    /// An assignment converts its right operand to the type of the left one, and yields the stored
    /// value.
    LANGUAGE_ASSIGNMENT: c("operators-assignment", V1_0);
    /// `sizeof` yields the size in bytes of its operand's type, and does not evaluate the operand.
    LANGUAGE_SIZEOF: c("operators-sizeof", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/operators.cl"))
        .with_rule(
            &["division_truncates", "unused_fourth_component_divides_nothing"],
            LANGUAGE_INTEGER_DIVISION,
        )
        .with_rule(&["division_by_zero_does_not_trap"], LANGUAGE_DIVISION_DOES_NOT_TRAP)
        .with_rule(&["truth_is_an_int_of_one", "scalars_short_circuit"], LANGUAGE_SCALAR_LOGIC)
        .with_rule(&["scalar_condition_evaluates_one_vector"], LANGUAGE_SCALAR_CONDITION)
        .with_rule(&["nan_and_negative_zero"], LANGUAGE_NAN_COMPARISON)
        .with_rule(&["chained_assignment"], LANGUAGE_ASSIGNMENT)
        .with_rule(&["sizeof_evaluates_nothing"], LANGUAGE_SIZEOF)
        .with_rule(&["scalar_shifts_promote_and_wrap", "long_shifts_wrap"], LANGUAGE_SHIFT)
        .with_rule(&["increments"], LANGUAGE_INCREMENT)
        .with_rule(
            &["compound_assignment_converts_afterwards", "compound_assignment_evaluates_once"],
            LANGUAGE_COMPOUND_ASSIGNMENT,
        )
        .with_rule(&["components_swap_in_one_assignment"], LANGUAGE_COMPONENT_WRITE)
        .with_rule(&["components_of_expressions"], LANGUAGE_COMPONENT_READ)
        .with_rule(&["comma_inside_a_literal"], LANGUAGE_VECTOR_LITERAL)
        .with_rule(
            &["narrow_vectors_do_not_promote", "int_widens_to_higher_ranks"],
            LANGUAGE_SCALAR_WIDENING,
        );
    declare_core_case(
        registry,
        "operators",
        LANGUAGE_OPERATORS,
        &[Optimized, Folded, Unoptimized],
        probes,
    );
}
register_table!(declare_cases);
