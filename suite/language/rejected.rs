//! Programs that the specification calls illegal or an error, each with a valid control program.
//!
//! In a section of their files, the lines that end in `// bad` belong to the first program only,
//! and those that end in `// good` to the second. `KERNEL` starts a kernel.

use clvet_framework::prelude::*;
use clvet_framework::probe::sections::{Section, list_sections};

rules! {
    /// A valid program builds; this one is the legal counterpart of a program that must be
    /// rejected.
    LANGUAGE_CONTROL_PROGRAM_BUILDS: c("the-opencl-c-programming-language", V1_0);
    /// A program fails to build if it selects a component that the vector lacks, selects a number
    /// of components that no type has, or mixes letters with numeric indices.
    ILLEGAL_COMPONENT_SELECTION: c("vector-components", V1_0).validation();
    /// A program fails to build if a vector literal has neither one scalar nor exactly the
    /// components of its type.
    ILLEGAL_VECTOR_LITERAL: c("vector-literals", V1_0).validation();
    /// A program fails to build if it assigns to a selection that repeats a component, or whose
    /// width differs from that of the value.
    ILLEGAL_COMPONENT_ASSIGNMENT: c("vector-components", V1_0).validation();
    /// A program fails to build if it takes the address of components of a vector.
    ILLEGAL_COMPONENT_ADDRESS: c("vector-components", V1_1).validation();
    /// A program fails to build if it needs an implicit conversion between two vector types.
    ILLEGAL_VECTOR_CONVERSION: c("usual-arithmetic-conversions", V1_0).validation();
    /// A program fails to build if it casts a vector to another vector type.
    ILLEGAL_VECTOR_CAST: c("explicit-casts", V1_0).validation();
    /// A program fails to build if a scalar operand has a higher rank than the elements of the
    /// vector operand.
    ILLEGAL_SCALAR_RANK: c("usual-arithmetic-conversions", V1_1).validation();
    /// A program fails to build if it applies `as_type` to an operand of another size.
    ILLEGAL_REINTERPRETED_SIZE: c("reinterpreting-types-using-as_type-and-as_typen", V1_0)
        .validation();
    /// A program fails to build if it assigns or casts a pointer to a disjoint address space, or
    /// assigns a generic pointer to a named address space without a cast.
    ILLEGAL_POINTER_CONVERSION: c("addr-spaces-conversions", V1_0).validation();
    /// A program fails to build if a return type has an address space, or if one type has two.
    ILLEGAL_SPACE_QUALIFIER: c("address-space-qualifiers", V3_0).validation();
    /// A program fails to build if it writes to a `constant` variable.
    ILLEGAL_CONSTANT_WRITE: c("constant-or-constant", V1_0).validation();
    /// A program fails to build if it declares a `local` variable in a nested block of a kernel.
    ILLEGAL_LOCAL_SCOPE: c("_usage_for_declaration_scopes_and_variable_types", V1_1).validation();
    /// A program fails to build if a function declares a `global` variable that is neither `static`
    /// nor `extern`.
    ILLEGAL_AUTOMATIC_GLOBAL: c("storage-class-specifiers", V2_0).validation();
    /// A program fails to build if a pointer parameter of a kernel points to none of `global`,
    /// `local` and `constant`.
    ILLEGAL_KERNEL_POINTER: c("_usage_for_declaration_scopes_and_variable_types", V1_0)
        .validation();
    /// A program fails to build if a `local` variable has an initializer, or if a `constant`
    /// variable lacks one that is a compile-time constant.
    ILLEGAL_INITIALIZATION: c("_initialization", V1_1).validation();
    /// A program fails to build if pointers to disjoint address spaces are compared, or are the
    /// alternatives of `?:`.
    ILLEGAL_DISJOINT_OPERANDS: c("addr-spaces-conversions", V2_0).validation();
    /// A program fails to build if it implicitly converts a pointer to a pointer so that the inner
    /// address space changes.
    ILLEGAL_NESTED_POINTER_CONVERSION: c("addr-spaces-conversions", V3_0).validation();
    /// A program fails to build if it reads a `read_write` image with a sampler.
    ILLEGAL_ACCESS_QUALIFIER: c("access-qualifiers", V2_0).validation();
    /// A program fails to build if it declares a pipe as `read_write`.
    ILLEGAL_READ_WRITE_PIPE: c("pipe-functions", V2_0).validation();
    /// A program fails to build if a block variable is reassigned, has no initializer, or is
    /// `extern`.
    ILLEGAL_BLOCK_VARIABLE: c("restrictions-1", V2_0).validation();
    /// A program fails to build if a block captures another block variable.
    ILLEGAL_BLOCK_CAPTURE: c("restrictions-1", V2_2).validation();
    /// A program fails to build if `#pragma OPENCL EXTENSION` enables `all` or an unsupported
    /// extension.
    ILLEGAL_EXTENSION_PRAGMA: c("preprocessor-directives-for-optional-extensions", V1_0)
        .validation();
    /// A program fails to build if it has an `#error` directive that is not skipped.
    ILLEGAL_ERROR_DIRECTIVE: c("preprocessor-directives-and-macros", V1_0).validation();
}

/// The source of `section` without the lines that end in `marker`.
fn remove_marked_lines(section: &Section, marker: &str) -> String {
    let lines = section.text.lines().filter(|line| !line.ends_with(marker));
    let kernel = format!("kernel void k_{}(global int *out)", section.label);
    lines.map(|line| line.replace("KERNEL", &kernel) + "\n").collect()
}

/// The controls build, all in one program, and then each illegal program fails to build.
fn rejected(t: &mut Test, subcases: &[Subcase<Section>]) -> TestResult {
    let (options, shared) = (t.device().format_newest_c_option(), subcases[0].shared);
    let controls: String =
        subcases.iter().map(|subcase| remove_marked_lines(subcase, "// bad")).collect();
    t.check_rule(LANGUAGE_CONTROL_PROGRAM_BUILDS, || {
        t.build_program(&format!("{shared}\n{controls}"), &options).map(drop)
    })?;
    t.run_subcases(subcases, |t, subcase| {
        let program = remove_marked_lines(subcase, "// good");
        let built = Program::create_with_source(t.context(), &format!("{shared}\n{program}"))?
            .build(&options);
        let code = built.err().and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
        t.expect_code("clBuildProgram", code, &[CL_BUILD_PROGRAM_FAILURE])
            .map_err(|error| error.append_lines(&format!("The illegal program:\n{program}")))
    })
}

fn declare_cases(registry: &mut Registry) {
    let components = list_sections(kernel_file!("language/rejected/components.cl"))
        .with_rule(&["literal_too_short"], ILLEGAL_VECTOR_LITERAL)
        .with_rule(
            &["repeated_on_the_left", "assigned_another_width"],
            ILLEGAL_COMPONENT_ASSIGNMENT,
        )
        .with_rule(&["address_of_a_component", "address_of_a_half"], ILLEGAL_COMPONENT_ADDRESS);
    let conversions = list_sections(kernel_file!("language/rejected/conversions.cl"))
        .with_rule(&["cast_to_unsigned_vector", "cast_to_float_vector"], ILLEGAL_VECTOR_CAST)
        .with_rule(
            &["float_with_int_vector", "int_with_short_vector", "unsigned_with_signed_vector"],
            ILLEGAL_SCALAR_RANK,
        )
        .with_rule(&["reinterpreted_as_another_size"], ILLEGAL_REINTERPRETED_SIZE);
    let spaces = list_sections(kernel_file!("language/rejected/spaces.cl"))
        .with_rule(&["qualified_result", "two_spaces"], ILLEGAL_SPACE_QUALIFIER)
        .with_rule(&["write_to_constant"], ILLEGAL_CONSTANT_WRITE)
        .with_rule(&["local_in_an_inner_scope"], ILLEGAL_LOCAL_SCOPE)
        .with_rule(&["global_without_static"], ILLEGAL_AUTOMATIC_GLOBAL)
        .with_rule(&["argument_without_a_space"], ILLEGAL_KERNEL_POINTER)
        .with_rule(
            &["initialized_local", "uninitialized_constant", "constant_from_a_variable"],
            ILLEGAL_INITIALIZATION,
        )
        .with_rule(
            &["disjoint_pointers_compared", "disjoint_pointers_selected"],
            ILLEGAL_DISJOINT_OPERANDS,
        )
        .with_rule(&["nested_pointer_assigned"], ILLEGAL_NESTED_POINTER_CONVERSION);
    let qualifiers = list_sections(kernel_file!("language/rejected/qualifiers.cl"))
        .with_rule(&["read_write_pipe"], ILLEGAL_READ_WRITE_PIPE);
    let blocks = list_sections(kernel_file!("language/rejected/blocks.cl"))
        .with_rule(&["captures_another_block"], ILLEGAL_BLOCK_CAPTURE);
    let directives = list_sections(kernel_file!("language/rejected/directives.cl"))
        .with_rule(&["error_directive"], ILLEGAL_ERROR_DIRECTIVE);
    for (name, rule, sections) in [
        ("components", ILLEGAL_COMPONENT_SELECTION, components),
        ("conversions", ILLEGAL_VECTOR_CONVERSION, conversions),
        ("spaces", ILLEGAL_POINTER_CONVERSION, spaces),
        ("qualifiers", ILLEGAL_ACCESS_QUALIFIER, qualifiers),
        ("blocks", ILLEGAL_BLOCK_VARIABLE, blocks),
        ("directives", ILLEGAL_EXTENSION_PRAGMA, directives),
    ] {
        Declare::new(module_path!(), name, rule)
            .requires([requirement::compiler()])
            .requires(
                (name == "blocks").then(|| requirement::c2_feature("__opencl_c_device_enqueue")),
            )
            .cost(1000)
            .batch(sections)
            .add(registry, rejected);
    }
}
register_table!(declare_cases);

// The controls must pass the compiler that rejects the others.
register_table!(|registry| registry.keep_as_source(module_path!()));
