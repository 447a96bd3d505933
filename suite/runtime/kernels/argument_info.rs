//! The results of `clGetKernelArgInfo` for each way to declare an argument.

use clvet_cl::format::{Enum, TypeQualifier};
use clvet_cl::query;
use clvet_framework::platform::{InfoParam, param};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::runtime::{compile_object, link_programs};

rules! {
    /// A kernel that is built from source with `-cl-kernel-arg-info` has argument information, and
    /// any other has it or returns `CL_KERNEL_ARG_INFO_NOT_AVAILABLE`.
    KERNEL_ARG_INFO_AVAILABLE: api("clGetKernelArgInfo", V1_2).query();
    /// A kernel has argument information if its program was linked from an object that was compiled
    /// with `-cl-kernel-arg-info`.
    KERNEL_ARG_INFO_AFTER_LINK: api("clGetKernelArgInfo", V1_2).query().open(
        "The text names the option for clCompileProgram, but promises the information only for \
         a program that clCreateProgramWithSource created.",
    );
    /// An argument reports its declared name, and its declared type without white space or
    /// qualifiers and with `uint` and its like for the unsigned types.
    KERNEL_ARG_INFO_NAMES: api("CL_KERNEL_ARG_TYPE_NAME", V1_2).query();
    /// An image or a pipe reports its access qualifier, which is read-only by default, and any
    /// other argument reports none.
    KERNEL_ARG_INFO_ACCESS: api("CL_KERNEL_ARG_ACCESS_QUALIFIER", V1_2).query();
    /// A pointer argument reports the address space that it points to, and a by-value argument
    /// reports private.
    KERNEL_ARG_INFO_ADDRESS_SPACE: api("CL_KERNEL_ARG_ADDRESS_QUALIFIER", V1_2).query();
    /// The type qualifiers of an argument are `const` and `volatile` of what it points to, `const`
    /// for the constant address space, `restrict` and `pipe`, and no others.
    KERNEL_ARG_INFO_QUALIFIERS: api("CL_KERNEL_ARG_TYPE_QUALIFIER", V1_2).query();
    /// A by-value argument reports `CL_KERNEL_ARG_TYPE_NONE` even if it is `const` or `volatile`.
    KERNEL_ARG_INFO_VALUE_QUALIFIERS: api("CL_KERNEL_ARG_TYPE_QUALIFIER", V2_2).query();
}

const GLOBAL: u32 = CL_KERNEL_ARG_ADDRESS_GLOBAL;
const CONSTANT: u32 = CL_KERNEL_ARG_ADDRESS_CONSTANT;
const LOCAL: u32 = CL_KERNEL_ARG_ADDRESS_LOCAL;
const PRIVATE: u32 = CL_KERNEL_ARG_ADDRESS_PRIVATE;
const CONST: u64 = CL_KERNEL_ARG_TYPE_CONST as u64;
const RESTRICT: u64 = CL_KERNEL_ARG_TYPE_RESTRICT as u64;
const PIPE: u64 = CL_KERNEL_ARG_TYPE_PIPE as u64;
const VOLATILE: u64 = CL_KERNEL_ARG_TYPE_VOLATILE as u64;

/// An argument's name, the declaration in front of it, and its type name, address space and
/// qualifiers.
type PlainArgument = (&'static str, &'static str, &'static str, u32, u64);

const PLAIN: [PlainArgument; 19] = [
    ("by_value", "int", "int", PRIVATE, 0),
    ("const_value", "const float", "float", PRIVATE, 0),
    ("volatile_value", "volatile short", "short", PRIVATE, 0),
    ("unsigned_value", "unsigned int", "uint", PRIVATE, 0),
    ("vector_value", "uchar4", "uchar4", PRIVATE, 0),
    ("three_vector", "float3", "float3", PRIVATE, 0),
    ("typedef_value", "count", "count", PRIVATE, 0),
    ("struct_value", "pair", "pair", PRIVATE, 0),
    ("global_pointer", "global  float  *", "float*", GLOBAL, 0),
    ("void_pointer", "global void *", "void*", GLOBAL, 0),
    ("unsigned_pointer", "global unsigned char *", "uchar*", GLOBAL, 0),
    ("typedef_pointer", "global pair *", "pair*", GLOBAL, 0),
    ("local_pointer", "local int16 *", "int16*", LOCAL, 0),
    ("constant_pointer", "constant int *", "int*", CONSTANT, CONST),
    ("to_const", "global int const *", "int*", GLOBAL, CONST),
    ("const_pointer", "global int *const", "int*", GLOBAL, 0),
    ("to_volatile", "local volatile int *", "int*", LOCAL, VOLATILE),
    ("volatile_pointer", "global int *volatile", "int*", GLOBAL, 0),
    (
        "all_qualifiers",
        "global const volatile int *restrict",
        "int*",
        GLOBAL,
        CONST | VOLATILE | RESTRICT,
    ),
];

/// An argument's name, the declaration in front of it, and its type name and access qualifier.
type OpaqueArgument = (&'static str, &'static str, &'static str, u32);

const IMAGES: [OpaqueArgument; 5] = [
    ("default_access", "image2d_t", "image2d_t", CL_KERNEL_ARG_ACCESS_READ_ONLY),
    ("read_image", "read_only image3d_t", "image3d_t", CL_KERNEL_ARG_ACCESS_READ_ONLY),
    (
        "write_image",
        "write_only image1d_array_t",
        "image1d_array_t",
        CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
    ),
    (
        "image_buffer",
        "read_only image1d_buffer_t",
        "image1d_buffer_t",
        CL_KERNEL_ARG_ACCESS_READ_ONLY,
    ),
    ("sampler", "sampler_t", "sampler_t", CL_KERNEL_ARG_ACCESS_NONE),
];

const OPTION: &str = "-cl-kernel-arg-info";

/// The kernel `k`, which uses none of its arguments.
fn format_source<'a>(arguments: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let list: Vec<_> =
        arguments.into_iter().map(|(name, declaration)| format!("{declaration} {name}")).collect();
    format!(
        "typedef int count;\ntypedef struct {{ int a, b; }} pair;\nkernel void k({}) {{}}\n",
        list.join(",\n  ")
    )
}

fn query_argument(
    kernel: &Kernel,
    index: usize,
    param: cl_kernel_arg_info,
) -> clvet_cl::info::Query<'_> {
    // SAFETY: the kernel is live.
    unsafe { query!(clGetKernelArgInfo(kernel.raw(), index as cl_uint, param)) }
}

fn expect_names(
    t: &Test,
    kernel: &Kernel,
    index: usize,
    name: &str,
    type_name: &str,
) -> TestResult {
    let params = [(param!(CL_KERNEL_ARG_NAME), name), (param!(CL_KERNEL_ARG_TYPE_NAME), type_name)];
    t.check_rule(KERNEL_ARG_INFO_NAMES, || {
        params.into_iter().try_for_each(|(param, expected)| {
            let actual = t.query_string(param.name, query_argument(kernel, index, param.id))?;
            t.expect_value(param.name, &*actual, expected)
        })
    })
}

fn expect_access(t: &Test, kernel: &Kernel, index: usize, access: u32) -> TestResult {
    t.check_rule(KERNEL_ARG_INFO_ACCESS, || {
        t.expect_query_value(
            "CL_KERNEL_ARG_ACCESS_QUALIFIER",
            query_argument(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            Enum(access),
        )
    })
}

fn expect_type_qualifiers(t: &Test, kernel: &Kernel, index: usize, expected: u64) -> TestResult {
    let InfoParam { name, id } = param!(CL_KERNEL_ARG_TYPE_QUALIFIER);
    t.expect_query_value(name, query_argument(kernel, index, id), TypeQualifier(expected))
}

fn expect_plain(t: &Test, kernel: &Kernel, index: usize) -> TestResult {
    let (name, _, type_name, address_space, qualifiers) = PLAIN[index];
    expect_names(t, kernel, index, name, type_name)?;
    expect_access(t, kernel, index, CL_KERNEL_ARG_ACCESS_NONE)?;
    t.check_rule(KERNEL_ARG_INFO_ADDRESS_SPACE, || {
        t.expect_query_value(
            "CL_KERNEL_ARG_ADDRESS_QUALIFIER",
            query_argument(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            Enum(address_space),
        )
    })?;
    let is_qualified_value = matches!(name, "const_value" | "volatile_value");
    let rule = if is_qualified_value {
        KERNEL_ARG_INFO_VALUE_QUALIFIERS
    } else {
        KERNEL_ARG_INFO_QUALIFIERS
    };
    t.check_rule(rule, || expect_type_qualifiers(t, kernel, index, qualifiers))
}

fn format_plain_source() -> String {
    format_source(PLAIN.map(|(name, declaration, ..)| (name, declaration)))
}

fn plain(t: &mut Test, index: usize) -> TestResult {
    expect_plain(t, &t.build_program(&format_plain_source(), OPTION)?.create_kernel("k")?, index)
}
register!(
    plain,
    rule: KERNEL_ARG_INFO_AVAILABLE,
    requires: [requirement::compiler()],
    subcases: labelled(0..PLAIN.len(), |&index| PLAIN[index].0.into()),
);

fn after_linking(t: &mut Test) -> TestResult {
    let object = compile_object(t, &format_plain_source(), OPTION)?;
    let kernel = link_programs(t, &[&object], "")?.create_kernel("k")?;
    // Only the availability is open: information that is returned must be correct.
    t.query_string("CL_KERNEL_ARG_NAME", query_argument(&kernel, 0, CL_KERNEL_ARG_NAME))?;
    expect_plain(t, &kernel, 0)
}
register!(after_linking, rule: KERNEL_ARG_INFO_AFTER_LINK, requires: [linker()]);

fn images(t: &mut Test, index: usize) -> TestResult {
    let source = format_source(IMAGES.map(|(name, declaration, ..)| (name, declaration)));
    let (kernel, (name, _, type_name, access)) =
        (t.build_program(&source, OPTION)?.create_kernel("k")?, IMAGES[index]);
    expect_names(t, &kernel, index, name, type_name)?;
    expect_access(t, &kernel, index, access)
}
register!(
    images,
    rule: KERNEL_ARG_INFO_AVAILABLE,
    requires: [requirement::compiler(), requirement::images()],
    subcases: labelled(0..IMAGES.len(), |&index| IMAGES[index].0.into()),
);

/// Declarations with their access and type qualifiers.
fn list_opencl_c_2_arguments() -> ParamSet<(&'static str, u32, u64)> {
    let image = ("read_write image2d_t", CL_KERNEL_ARG_ACCESS_READ_WRITE, 0);
    let pipes = named([
        ("read_pipe", ("read_only pipe int", CL_KERNEL_ARG_ACCESS_READ_ONLY, PIPE)),
        ("write_pipe", ("write_only pipe int", CL_KERNEL_ARG_ACCESS_WRITE_ONLY, PIPE)),
    ]);
    named([("read_write_image", image)])
        .with_requirements(|_| {
            [requirement::images(), requirement::c2_feature("__opencl_c_read_write_images")]
        })
        .chain(pipes.with_requirements(|_| [requirement::c2_feature("__opencl_c_pipes")]))
}

fn newer_types(t: &mut Test, (declaration, access, qualifiers): (&str, u32, u64)) -> TestResult {
    let options = format!("{OPTION} {}", t.device().format_newest_c_option());
    let kernel =
        t.build_program(&format_source([("it", declaration)]), &options)?.create_kernel("k")?;
    expect_access(t, &kernel, 0, access)?;
    t.check_rule(KERNEL_ARG_INFO_QUALIFIERS, || expect_type_qualifiers(t, &kernel, 0, qualifiers))
}
register!(
    newer_types,
    rule: KERNEL_ARG_INFO_AVAILABLE,
    requires: [requirement::compiler()],
    subcases: list_opencl_c_2_arguments(),
);

fn without_the_option(t: &mut Test, through_binary: bool) -> TestResult {
    let mut program = t.build_program(&format_plain_source(), "")?;
    if through_binary {
        program = Program::from_binary(t.context(), &program.get_binary()?, "")?;
    }
    let kernel = program.create_kernel("k")?;
    match query_argument(&kernel, 0, CL_KERNEL_ARG_NAME).call_unchecked(None, Some(&mut 0)) {
        CL_SUCCESS => expect_plain(t, &kernel, 0),
        code => t.expect_code("clGetKernelArgInfo", code, &[CL_KERNEL_ARG_INFO_NOT_AVAILABLE]),
    }
}
register!(
    without_the_option,
    rule: KERNEL_ARG_INFO_AVAILABLE,
    requires: [requirement::compiler()],
    subcases: named([("source", false), ("binary", true)]),
);

// Only a program from source must have argument information.
register_table!(|registry| registry.keep_as_source(module_path!()));
