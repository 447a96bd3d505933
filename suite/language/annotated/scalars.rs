//! The scalar types, their literals and their implicit conversions.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// Scalar types, their literals and their implicit conversions behave as in C99, with the sizes
    /// that OpenCL C fixes.
    LANGUAGE_SCALAR_TYPES: c("built-in-scalar-data-types", V1_0);
    /// A scalar converts to the `bool` 0 if it equals zero and to 1 otherwise, and a `bool` keeps
    /// that value in memory and in arithmetic.
    LANGUAGE_BOOL: c("table-builtin-scalar-types", V1_0);
    /// `char`, `short`, `int` and `long` are signed with 8, 16, 32 and 64 bits, and `unsigned T` is
    /// the same type as `uT`.
    LANGUAGE_INTEGER_TYPES: c("table-builtin-scalar-types", V1_0);
    /// `size_t` is the unsigned result type of `sizeof`, `uintptr_t` is unsigned, and `ptrdiff_t`
    /// and `intptr_t` are signed.
    LANGUAGE_SIZE_TYPES: c("table-builtin-scalar-types", V1_0);
    /// Scalar operands undergo the integer promotions and the usual arithmetic conversions of C99.
    LANGUAGE_ARITHMETIC_CONVERSIONS: c("usual-arithmetic-conversions", V1_0);
    /// An assigned scalar is converted by value: a float is truncated to an integer, an unsigned
    /// integer wraps, and a representable integer becomes that float.
    LANGUAGE_IMPLICIT_CONVERSION: c("implicit-conversions", V1_0);
    /// An integer, character or floating-point literal has the type and value that C99 gives it,
    /// and the suffix `h` makes a `half`.
    LANGUAGE_LITERALS: c("the-opencl-c-programming-language", V1_0);
    /// Without `cl_khr_fp16`, too, a pointer to `half` has a stride of 2 bytes and is a valid
    /// argument of `vstore_half`.
    LANGUAGE_HALF_STORAGE: c("the-half-data-type", V1_0);
    /// `MAXFLOAT` is the largest float, `HUGE_VALF` and `INFINITY` are infinite, `NAN` is a NaN,
    /// and `FP_ILOGB0` and `FP_ILOGBNAN` each have one of their two allowed values.
    LANGUAGE_SPECIAL_FLOAT_MACROS: c("table-builtin-half-native-math", V1_0);
    /// Enumerations, typedefs, block scopes and the qualifiers `const` and `volatile` behave as in
    /// C99.
    LANGUAGE_DECLARATIONS: c("the-opencl-c-programming-language", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/scalars.cl"))
        .with_rule(&["bool_is_zero_or_one", "bool_in_memory"], LANGUAGE_BOOL)
        .with_rule(
            &["char_is_signed", "spellings_of_unsigned", "long_has_64_bits"],
            LANGUAGE_INTEGER_TYPES,
        )
        .with_rule(&["size_types"], LANGUAGE_SIZE_TYPES)
        .with_rule(&["integer_promotion", "usual_conversions"], LANGUAGE_ARITHMETIC_CONVERSIONS)
        .with_rule(&["conversion_by_assignment"], LANGUAGE_IMPLICIT_CONVERSION)
        .with_rule(
            &[
                "integer_literals",
                "long_literals",
                "character_literals",
                "float_literals",
                "double_literals",
                "half_literals",
            ],
            LANGUAGE_LITERALS,
        )
        .with_rule(&["half_as_storage"], LANGUAGE_HALF_STORAGE)
        .with_rule(&["special_floats"], LANGUAGE_SPECIAL_FLOAT_MACROS)
        .with_rule(
            &["enumerations", "scopes_and_typedefs", "volatile_and_const"],
            LANGUAGE_DECLARATIONS,
        );
    declare_core_case(
        registry,
        "scalars",
        LANGUAGE_SCALAR_TYPES,
        &[Optimized, Folded, Unoptimized],
        probes,
    );
}
register_table!(declare_cases);
