//! The macros that describe the language version and the device, in each version of OpenCL C.

use clvet_framework::prelude::*;
use clvet_framework::probe::sections::{list_probes, min_c_version};
use clvet_framework::probe::{BuildMode, Probe, ProbeBuilder, ProbeRunner, create_probe};

rules! {
    /// `__OPENCL_C_VERSION__` is the version that `-cl-std` selects, or without that option the
    /// highest 1.x version that the device supports.
    MACRO_C_VERSION: c("preprocessor-directives-and-macros", V1_2);
    /// `CL_VERSION_x_y` is 100 x + 10 y for each version of OpenCL C up to the selected one.
    MACRO_VERSION_CONSTANTS: c("preprocessor-directives-and-macros", V1_1);
    /// Whatever `-cl-std` selects, `__OPENCL_VERSION__` is the device's version up to OpenCL 2.0,
    /// and is greater than 200 on a later device.
    MACRO_DEVICE_VERSION: c("preprocessor-directives-and-macros", V1_0);
    /// `__ENDIAN_LITTLE__` is 1 if `CL_DEVICE_ENDIAN_LITTLE` is true, and is undefined otherwise.
    MACRO_ENDIAN_LITTLE: c("preprocessor-directives-and-macros", V1_0);
    /// `__IMAGE_SUPPORT__` is 1 if `CL_DEVICE_IMAGE_SUPPORT` is true, and is undefined otherwise.
    MACRO_IMAGE_SUPPORT: c("preprocessor-directives-and-macros", V1_0);
    /// `__FAST_RELAXED_MATH__` is 1 with `-cl-fast-relaxed-math`, and is undefined otherwise.
    MACRO_FAST_RELAXED_MATH: c("preprocessor-directives-and-macros", V1_0);
    /// `size_t`, `ptrdiff_t`, `intptr_t` and `uintptr_t` have `CL_DEVICE_ADDRESS_BITS` bits.
    LANGUAGE_ADDRESS_WIDTH: c("table-builtin-scalar-types", V1_0);
    /// A feature macro is 1 if `CL_DEVICE_OPENCL_C_FEATURES` lists the feature, and is undefined
    /// otherwise.
    MACRO_FEATURES: c("features", V3_0);
    /// The macro of an extension of the language is defined exactly if the device lists the
    /// extension.
    MACRO_EXTENSIONS: c("preprocessor-directives-for-optional-extensions", V1_0);
    /// Each version of OpenCL C that the device supports can be selected with `-cl-std`, and has
    /// the types, address spaces and builtins of that version.
    LANGUAGE_VERSION_SELECTABLE: c("unified-spec", V1_1);
    /// From OpenCL C 1.2 on, functions and `constant` variables can be `static` or `extern`.
    LANGUAGE_STORAGE_CLASSES: c("storage-class-specifiers", V1_2);
    /// From OpenCL C 1.2 on, `__func__` is the name of the enclosing function.
    LANGUAGE_FUNCTION_NAME: c("preprocessor-directives-and-macros", V1_2);
    /// From OpenCL C 2.0 on, `NULL` is a null pointer constant.
    LANGUAGE_NULL_MACRO: c("preprocessor-directives-and-macros", V2_0);
    /// From OpenCL C 2.0 on, `opencl_unroll_hint` is accepted before each kind of loop, and does
    /// not change its result.
    LANGUAGE_UNROLL_HINT: c("specifying-attribute-for-unrolling-loops", V2_0);
    /// From OpenCL C 2.0 on, `nosvm` is accepted on a pointer variable, and does not change its
    /// accesses.
    LANGUAGE_NOSVM: c("specifying-attributes-of-variables", V2_0);
    /// From OpenCL C 2.0 on, any function can declare a `static constant` variable.
    LANGUAGE_STATIC_IN_FUNCTION: c("storage-class-specifiers", V2_0);
    /// From OpenCL C 3.0 on, `.rgba` selects the same components as `.xyzw`.
    LANGUAGE_RGBA_COMPONENTS: c("vector-components", V3_0);
    /// From OpenCL C 3.0 on, variadic macros expand as in C99.
    LANGUAGE_VARIADIC_MACROS: c("restrictions", V3_0);
    /// In OpenCL C 3.1, the extended bit operations, integer dot products, and sub-group shuffles,
    /// rotations and extended types work without an extension.
    LANGUAGE_PROMOTED_IN_3_1: c("_summary_of_changes_from_opencl_3_0_to_opencl_3_1", V3_1);
}

/// The values of `-cl-std`.
const STANDARDS: [Version; 5] =
    [Version(1, 1), Version(1, 2), Version(2, 0), Version(3, 0), Version(3, 1)];

const FEATURES: &str = "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst
    atomic_scope_device atomic_scope_all_devices device_enqueue generic_address_space fp64 images
    int64 pipes program_scope_global_variables read_write_images subgroups
    work_group_collective_functions integer_dot_product_input_4x8bit
    integer_dot_product_input_4x8bit_packed kernel_clock_scope_device
    kernel_clock_scope_work_group kernel_clock_scope_sub_group";

/// The extensions that add to the language.
const EXTENSIONS: &str = "3d_image_writes async_work_group_copy_fence byte_addressable_store
    depth_images device_enqueue_local_arg_types extended_async_copies extended_bit_ops fp16 fp64
    gl_msaa_sharing global_int32_base_atomics global_int32_extended_atomics int64_base_atomics
    int64_extended_atomics integer_dot_product kernel_clock local_int32_base_atomics
    local_int32_extended_atomics mipmap_image mipmap_image_writes srgb_image_writes subgroups
    subgroup_ballot subgroup_clustered_reduce subgroup_extended_types
    subgroup_non_uniform_arithmetic subgroup_non_uniform_vote subgroup_rotate subgroup_shuffle
    subgroup_shuffle_relative work_group_uniform_arithmetic";

fn to_macro_value(Version(major, minor): Version) -> usize {
    (100 * major + 10 * minor) as usize
}

/// Expects the macro to be defined or not, and to have `value` if there is one to check.
fn expect_macro(builder: &mut ProbeBuilder, name: &str, is_defined: bool, value: Option<usize>) {
    builder.add_line(format_args!("#ifdef {name}\n  int defined_{name} = 1;"));
    builder.add_line(format_args!("#else\n  int defined_{name} = 0;\n  #endif"));
    builder.expect_int(format_args!("defined_{name}"), is_defined.into());
    if let Some(value) = value.filter(|_| is_defined) {
        builder.add_line(format_args!("#ifdef {name}"));
        builder.expect_int(name, value);
        builder.add_line("#endif");
    }
}

fn expect_device_flag_macro(builder: &mut ProbeBuilder, name: &str, param: cl_device_info) {
    let flag = builder
        .device()
        .get_info(param)
        .read_value::<cl_bool>()
        .expect("every device supports this query");
    expect_macro(builder, name, flag != CL_FALSE, Some(1));
}

/// The macros of a program that was built as `standard`, or with no `-cl-std`.
fn list_version_macros(standard: Option<Version>) -> ParamSet<Probe> {
    let get_active_version = move |builder: &ProbeBuilder| {
        let newest_1_x = builder.device().c_versions().range(..Version(2, 0)).next_back().copied();
        standard.or(newest_1_x).unwrap_or(Version(1, 2))
    };
    let c_version = create_probe(move |builder| {
        expect_macro(
            builder,
            "__OPENCL_C_VERSION__",
            true,
            Some(to_macro_value(get_active_version(builder))),
        );
    });
    let constants = create_probe(move |builder| {
        let active_version = get_active_version(builder);
        for version in [Version(1, 0)].into_iter().chain(STANDARDS).filter(|&v| v <= active_version)
        {
            let name = format!("CL_VERSION_{}_{}", version.0, version.1);
            expect_macro(builder, &name, true, Some(to_macro_value(version)));
        }
    });
    let device_version = create_probe(|builder| {
        let (version, int) = (builder.device().version(), Scalar::I32.times(1));
        let exact = to_macro_value(version) as u64;
        let range = if version > Version(2, 0) { 201..=i32::MAX as u64 } else { exact..=exact };
        builder.expect_bits(int, "__OPENCL_VERSION__", vec![range]);
    });
    let has_c_version = standard != Some(Version(1, 1));
    named([("c_version", c_version)])
        .with_rules(|_| MACRO_C_VERSION)
        .with_requirements(|_| [min_c_version(1, 2)])
        .filter(|_| has_c_version)
        .chain(named([
            ("version_constants", constants),
            ("device_version", device_version),
            (
                "endian_little",
                create_probe(|builder| {
                    expect_device_flag_macro(builder, "__ENDIAN_LITTLE__", CL_DEVICE_ENDIAN_LITTLE)
                }),
            ),
            (
                "image_support",
                create_probe(|builder| {
                    expect_device_flag_macro(builder, "__IMAGE_SUPPORT__", CL_DEVICE_IMAGE_SUPPORT)
                }),
            ),
            (
                "strict_math",
                create_probe(|builder| expect_macro(builder, "__FAST_RELAXED_MATH__", false, None)),
            ),
            ("address_bits", create_probe(expect_address_size)),
        ]))
        .with_rule(&["version_constants"], MACRO_VERSION_CONSTANTS)
        .with_rule(&["device_version"], MACRO_DEVICE_VERSION)
        .with_rule(&["endian_little"], MACRO_ENDIAN_LITTLE)
        .with_rule(&["image_support"], MACRO_IMAGE_SUPPORT)
        .with_rule(&["strict_math"], MACRO_FAST_RELAXED_MATH)
        .with_rule(&["address_bits"], LANGUAGE_ADDRESS_WIDTH)
}

fn expect_address_size(builder: &mut ProbeBuilder) {
    let bits = builder.device().get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>();
    let bytes = bits.expect("every device supports this query") as usize / 8;
    for ty in ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"] {
        builder.expect_int(format_args!("sizeof({ty})"), bytes);
    }
}

/// The probes of what each version of OpenCL C adds.
fn list_additions() -> [(Version, ParamSet<Probe>); 5] {
    let in_1_2 = list_probes(kernel_file!("language/since_1_2.cl"))
        .with_rule(&["static_and_extern"], LANGUAGE_STORAGE_CLASSES)
        .with_rule(&["function_name"], LANGUAGE_FUNCTION_NAME);
    let in_2_0 = list_probes(kernel_file!("language/since_2_0.cl"))
        .with_rule(&["null_macro"], LANGUAGE_NULL_MACRO)
        .with_rule(&["unroll_hints"], LANGUAGE_UNROLL_HINT)
        .with_rule(&["nosvm_attribute"], LANGUAGE_NOSVM)
        .with_rule(&["static_constant_in_a_function"], LANGUAGE_STATIC_IN_FUNCTION);
    let in_3_0 = list_probes(kernel_file!("language/since_3_0.cl"))
        .with_rule(&["rgba_components"], LANGUAGE_RGBA_COMPONENTS)
        .with_rule(&["variadic_macros"], LANGUAGE_VARIADIC_MACROS);
    let in_3_1 =
        list_probes(kernel_file!("language/since_3_1.cl")).with_rules(|_| LANGUAGE_PROMOTED_IN_3_1);
    [
        (Version(1, 1), list_probes(kernel_file!("language/since_1_1.cl"))),
        (Version(1, 2), in_1_2),
        (Version(2, 0), in_2_0),
        (Version(3, 0), in_3_0),
        (Version(3, 1), in_3_1),
    ]
}

fn declare_cases(registry: &mut Registry) {
    for standard in STANDARDS.map(Some).into_iter().chain([None]) {
        let name = standard.map_or("default".into(), |Version(x, y)| format!("cl{x}_{y}"));
        let option = standard.map_or(String::new(), |version| format!("-cl-std=CL{version}"));
        let newest = standard.unwrap_or(Version(1, 2));
        let additions = list_additions().into_iter();
        let language =
            additions.filter_map(|(version, probes)| (version <= newest).then_some(probes));
        Declare::new(module_path!(), &name, LANGUAGE_VERSION_SELECTABLE)
            .requires([requirement::compiler()])
            .requires(standard.map(|Version(major, minor)| requirement::c_version(major, minor)))
            .batch(language.fold(list_version_macros(standard), ParamSet::chain))
            .add(registry, move |t, subcases| {
                ProbeRunner::new(t, BuildMode::Optimized).with_option(&option).run(t, subcases)
            });
    }
}
register_table!(declare_cases);

fn relaxed_math(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    ProbeRunner::new(t, BuildMode::Optimized).with_option("-cl-fast-relaxed-math").run(t, subcases)
}
register!(
    relaxed_math,
    rule: MACRO_FAST_RELAXED_MATH,
    requires: [requirement::compiler()],
    batch: named([("macro", create_probe(|builder| expect_macro(builder, "__FAST_RELAXED_MATH__", true, Some(1))))]),
);

fn features(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    ProbeRunner::new(t, BuildMode::NewestC).run(t, subcases)
}
register!(
    features,
    rule: MACRO_FEATURES,
    requires: [requirement::compiler(), min_c_version(3, 0)],
    batch: split_names(FEATURES).map(create_feature_probe),
);

fn create_feature_probe(suffix: &'static str) -> Probe {
    let name = format!("__opencl_c_{suffix}");
    create_probe(move |builder| {
        expect_macro(builder, &name, builder.device().features().contains(&name), Some(1))
    })
}

fn extensions(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    ProbeRunner::new(t, BuildMode::NewestC).run(t, subcases)
}
register!(
    extensions,
    rule: MACRO_EXTENSIONS,
    requires: [requirement::compiler()],
    batch: split_names(EXTENSIONS).map(create_extension_probe),
);

fn create_extension_probe(suffix: &'static str) -> Probe {
    let name = format!("cl_khr_{suffix}");
    create_probe(move |builder| {
        expect_macro(builder, &name, builder.device().has_extension(&name), None)
    })
}

fn split_names(list: &'static str) -> ParamSet<&'static str> {
    labelled(list.split_whitespace(), |suffix| suffix.to_string())
}

// The macros of another compiler are no evidence about the driver's.
register_table!(|registry| registry.keep_as_source(module_path!()));
