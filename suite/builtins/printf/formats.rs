//! Tables of calls: each conversion with each flag, width, precision, length and vector form.

use super::values::{self, encode_floats, list_integers, list_typical_values};
use Scalar::*;
use clvet_framework::language::printf::Argument::{self, Literal, Loaded, Pointer, Sized, Text};
use clvet_framework::language::printf::{PrintfCall, run_printf_calls};
use clvet_framework::prelude::*;

rules! {
    /// `%d`, `%i`, `%o`, `%u`, `%x` and `%X` print an integer in their base, after converting it to
    /// the type that a length modifier names.
    PRINTF_INTEGER: c("printf-format-string", V1_2);
    /// In OpenCL C 3.1, the length modifiers `z` and `t` print a `size_t` and a `ptrdiff_t`.
    PRINTF_SIZE_MODIFIERS: c("printf-format-string", V3_0);
    /// `%f`, `%e`, `%g`, `%a` and their upper-case forms print the sign and the value of a
    /// floating-point argument in their style, rounded to the precision.
    PRINTF_FLOAT: c("printf-format-string", V1_2);
    /// A floating-point conversion prints `inf`, `infinity` or `nan`, in upper case for an
    /// upper-case specifier, with the usual sign and never padded with zeros.
    PRINTF_INFINITY_AND_NAN: c("printf-format-string", V1_2);
    /// A converted value is padded with spaces to the field width, on the right with the `-` flag
    /// and otherwise on the left, and is never truncated.
    PRINTF_WIDTH: c("printf-format-string", V1_2);
    /// The precision is the minimum number of digits of an integer, the number of significant
    /// digits for `%g`, and otherwise the number of digits after the point; a lone `.` means 0.
    PRINTF_PRECISION: c("printf-format-string", V1_2);
    /// The `+` and space flags put that character before a signed conversion that has no minus
    /// sign, `+` overrides the space, and neither affects an unsigned conversion.
    PRINTF_SIGN_FLAGS: c("printf-format-string", V1_2);
    /// The `#` flag gives `%o` a leading zero, a nonzero `%x` the prefix `0x`, each floating-point
    /// conversion a decimal point, and `%g` its trailing zeros.
    PRINTF_ALTERNATIVE_FORM: c("printf-format-string", V1_2);
    /// The `0` flag pads a number with zeros after its sign, unless the `-` flag is given or an
    /// integer conversion has a precision.
    PRINTF_ZERO_FLAG: c("printf-format-string", V1_2);
    /// Each of several flags keeps its effect in any order, together with the field width and the
    /// precision.
    PRINTF_COMBINED_FLAGS: c("printf-format-string", V1_2);
    /// A conversion with a vector specifier takes one vector argument, and prints each component as
    /// a scalar conversion would, separated by commas.
    PRINTF_VECTOR: c("printf-format-string", V1_2);
    /// `printf` copies each character of its format that is outside a conversion unchanged, and
    /// prints `%` for `%%`.
    PRINTF_TEXT: c("printf-format-string", V1_2);
    /// `%c` writes its argument as one `unsigned char`, whatever its value, padded to the field
    /// width.
    PRINTF_CHARACTER: c("printf-format-string", V1_2);
    /// `%s` writes a string literal up to its first null character, or at most as many bytes as the
    /// precision, padded to the field width.
    PRINTF_STRING: c("printf-format-string", V1_2);
    /// `%p` prints a pointer into any address space as printing characters, padded to the field
    /// width.
    PRINTF_POINTER: c("printf-format-string", V1_2);
    /// Each conversion of a format prints the next argument, with only its own flags, between the
    /// unchanged text around it, and excess arguments are ignored.
    PRINTF_ARGUMENT_ORDER: c("printf-format-string", V1_2);
}

register_table!(|registry| {
    let tables = [
        ("integers", list_integer_calls(), PRINTF_INTEGER),
        ("floats", list_float_calls(), PRINTF_FLOAT),
        ("vectors", list_vector_calls(), PRINTF_VECTOR),
        (
            "text",
            list_text_calls().chain(list_mixed_calls().with_rules(|_| PRINTF_ARGUMENT_ORDER)),
            PRINTF_TEXT,
        ),
    ];
    for (name, table, rule) in tables {
        let module = module_path!().trim_end_matches("::formats");
        Declare::new(module, name, rule)
            .requires([requirement::compiler(), requirement::c_version(1, 2)])
            .cost(1500)
            .batch(table)
            .add(registry, run_printf_calls);
    }
});

/// The flags, width and precision between `%` and the specifier, for a subcase of every numeric
/// conversion.
const OPTIONS: [(&str, &[&str]); 11] = [
    ("width", &["1", "14"]),
    ("precision", &[".1", ".3", ".12"]),
    ("precision_zero", &[".0", "."]),
    ("left", &["-", "-14"]),
    ("plus", &["+", "+14"]),
    ("space", &[" ", " 14"]),
    ("space_and_plus", &[" +", "+ "]),
    ("alternative", &["#", "#.0", "#14.4"]),
    ("zeros", &["014", "-014", "014.3"]),
    ("signs_combined", &["+016", "0 16", "-+16.4"]),
    ("alternative_combined", &["#016", "0#-16.2"]),
];

fn list_options() -> ParamSet<&'static [&'static str]> {
    named(OPTIONS)
        .with_rule(&["width", "left"], PRINTF_WIDTH)
        .with_rule(&["precision", "precision_zero"], PRINTF_PRECISION)
        .with_rule(&["plus", "space", "space_and_plus"], PRINTF_SIGN_FLAGS)
        .with_rule(&["alternative"], PRINTF_ALTERNATIVE_FORM)
        .with_rule(&["zeros"], PRINTF_ZERO_FLAG)
        .with_rule(&["signs_combined", "alternative_combined"], PRINTF_COMBINED_FLAGS)
}

/// The specifier `X` is labelled `upper_x`.
fn list_specifiers(letters: &str) -> ParamSet<char> {
    labelled(letters.chars(), |letter| match letter.is_ascii_uppercase() {
        true => format!("upper_{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    })
}

fn is_defined(options: &str, specifier: char) -> bool {
    !(options.contains('#') && "diu".contains(specifier))
}

/// A call for each of `options` that is defined for the specifier.
fn create_calls(options: &[&str], specifier: char, argument: &Argument) -> Vec<PrintfCall> {
    let call = |options| PrintfCall::new(format!("[%{options}{specifier}]\n"), [argument.clone()]);
    options.iter().filter(|options| is_defined(options, specifier)).map(call).collect()
}

fn load_typical_values(scalar: Scalar) -> Argument {
    Loaded(scalar.times(1), list_typical_values(scalar))
}

/// The type of this size that an integer specifier takes.
fn get_argument_type(specifier: char, size: Scalar) -> Scalar {
    if "di".contains(specifier) { size.signed() } else { size.unsigned() }
}

fn list_integer_calls() -> ParamSet<Vec<PrintfCall>> {
    let with_options = list_specifiers("diouxX").cross(list_options()).map(|(letter, options)| {
        create_calls(options, letter, &load_typical_values(get_argument_type(letter, I32)))
    });
    let lengths =
        named([("plain", ("", I32)), ("hh", ("hh", I8)), ("h", ("h", I16)), ("l", ("l", I64))]);
    let with_lengths = list_specifiers("diouxX")
        .cross(lengths.with_requirements(|&(_, size)| requirement::scalar(size)))
        .map(|(letter, (length, size))| {
            // A promoted argument is converted back, so it may have either signedness.
            let types = match size.bytes() {
                ..4 => vec![size.signed(), size.unsigned()],
                _ => vec![get_argument_type(letter, size)],
            };
            types
                .into_iter()
                .flat_map(|ty| create_calls(&[length], letter, &load_typical_values(ty)))
                .collect()
        });
    let sizes = named([("z", ("z", "size_t")), ("t", ("t", "ptrdiff_t"))]);
    let with_sizes = list_specifiers("diouxX")
        .cross(
            sizes
                .with_requirements(|_| [requirement::c_version(3, 1)])
                .with_rules(|_| PRINTF_SIZE_MODIFIERS),
        )
        .map(|(letter, (length, name))| {
            create_calls(&[length], letter, &Sized(name, list_integers(U64)))
        });
    with_lengths.chain(with_sizes).chain(with_options).filter(|calls| !calls.is_empty())
}

fn list_float_calls() -> ParamSet<Vec<PrintfCall>> {
    let load_floats = |values| Loaded(F32.times(1), encode_floats(F32, values));
    let bits = |scalar: Scalar, bits: &[u64]| Loaded(scalar.times(1), bits.into());
    let load_doubles = |values: &[f64]| Loaded(F64.times(1), encode_floats(F64, values));
    let subnormals = Requirement::new("subnormal floats", |device| {
        Ok(device.get_info(CL_DEVICE_SINGLE_FP_CONFIG).read_value::<u64>()? & CL_FP_DENORM != 0)
    });
    let rounding: &[&str] = &["", ".0", ".1", ".2"];
    let special: &[&str] = &["", "+", "-12", "#012"];
    let rows: [(_, (&[&str], _, _)); 14] = [
        ("float", (&[""], load_typical_values(F32), None)),
        ("double", (&["", ".10"], load_typical_values(F64), Some(requirement::fp64()))),
        ("half", (&[""], load_typical_values(F16), Some(requirement::fp16()))),
        ("zero", (&["", "+.0", "#08.1"], load_floats(values::ZEROS), None)),
        ("carries", (rounding, load_floats(values::CARRIES), None)),
        ("ties", (&rounding[1..], load_floats(values::TIES), None)),
        ("near_ties", (&rounding[1..], load_floats(values::NEAR_TIES), None)),
        ("magnitudes", (&[""], load_floats(values::MAGNITUDES), None)),
        ("long_precision", (&[".17", ".40"], load_typical_values(F32), None)),
        ("float_limits", (&[""], load_floats(&[f32::MAX.into(), f32::MIN_POSITIVE.into()]), None)),
        (
            "double_limits",
            (
                &[""],
                load_doubles(&[f64::MIN, 1.2e100, f64::MIN_POSITIVE]),
                Some(requirement::fp64()),
            ),
        ),
        ("subnormal", (&[""], bits(F32, &[1, 0x8012_3456, 0x007f_ffff]), Some(subnormals))),
        ("infinity", (special, load_floats(values::INFINITIES), None)),
        ("nan", (special, load_floats(values::NANS), None)),
    ];
    let with_options = list_options().map(|options| (options, load_typical_values(F32), None));
    list_specifiers("fFeEgGaA")
        .cross(
            named(rows)
                .with_requirements(|(_, _, requirement)| requirement.clone())
                .with_rule(&["infinity", "nan"], PRINTF_INFINITY_AND_NAN)
                .chain(with_options),
        )
        .map(|(letter, (options, argument, _))| create_calls(options, letter, &argument))
}

/// A vector specifier and its length modifier.
fn format_vector_specifier(vector: Type) -> String {
    format!("v{}{}", vector.width, ["hh", "h", "hl", "l"][vector.scalar.bytes().ilog2() as usize])
}

fn list_vector_calls() -> ParamSet<Vec<PrintfCall>> {
    let letters = |scalar: Scalar| match scalar {
        _ if scalar.is_float() => "fFeEgGaA",
        _ if scalar.is_signed_integer() => "di",
        _ => "ouxX",
    };
    let calls = |vector: Type, options: &str| {
        let (vector_specifier, argument) = (
            options.to_owned() + &format_vector_specifier(vector),
            Loaded(vector, list_typical_values(vector.scalar)),
        );
        let letters = letters(vector.scalar).chars().filter(|&letter| is_defined(options, letter));
        Vec::from_iter(letters.map(|letter| {
            PrintfCall::new(format!("%{vector_specifier}{letter}|\n"), [argument.clone()])
        }))
    };
    // The argument after a vector detects a vector that consumed the wrong number of bytes.
    let pair = |vector: Type| {
        let letter = &letters(vector.scalar)[..1];
        let (vector_specifier, values) =
            (format_vector_specifier(vector), list_typical_values(vector.scalar));
        let reversed = Loaded(vector, values.iter().copied().rev().collect());
        PrintfCall::new(
            format!("%{vector_specifier}{letter} %{vector_specifier}{letter}\n"),
            [Loaded(vector, values), reversed],
        )
    };
    let vectors = scalars(Scalar::ALL)
        .cross(widths().filter(|&width| width > 1))
        .map(|(scalar, width)| scalar.times(width));
    let plain = vectors.clone().map(|vector| calls(vector, ""));
    let pairs = named([("two", ())]).cross(vectors).map(|((), vector)| vec![pair(vector)]);
    let with_options = scalars([I8, U16, I32, U64, F32])
        .cross(named([("width", "-12"), ("precision", ".4"), ("alternative", "#014")]))
        .map(|(scalar, options)| calls(scalar.times(4), options));
    plain.chain(pairs).chain(with_options).filter(|calls| !calls.is_empty())
}

fn list_text_calls() -> ParamSet<Vec<PrintfCall>> {
    let plain = |texts: &[&str]| texts.iter().map(|&text| PrintfCall::new(text, [])).collect();
    let codes = |codes: &[u64]| Loaded(I32.times(1), codes.into());
    let string = |options| create_calls(options, 's', &Text("driver"));
    let pointer = |expression| create_calls(&["", "24", "-24"], 'p', &Pointer(expression));
    let ascii = String::from_iter((' '..='~').filter(|&letter| letter != '%'));
    named([
        ("plain", plain(&["one line\n", "two\nlines\n", "\n", &(ascii + "\n")])),
        ("empty", plain(&[""])),
        (
            "no_newline",
            vec![
                PrintfCall::new("x", []),
                PrintfCall::new("open", []),
                PrintfCall::new("%d", [Literal(I32, 5)]),
            ],
        ),
        ("escapes", plain(&["\x07\x08\t\x0b\x0c\r\"'\\\x01\x7f\n", "\\n\\t\\101 {a}: b;\n"])),
        ("long_format", plain(&[&("0123456789".repeat(60) + "\n")])),
        ("percent", plain(&["%%\n", "50%% done\n", "%%d %%s %%%%\n", "%%"])),
        ("c", create_calls(&[""], 'c', &codes(&Vec::from_iter(0x20..0x7f)))),
        ("c_width", create_calls(&["1", "5", "-5"], 'c', &codes(&[0x41, 0x25]))),
        ("c_from_char", create_calls(&[""], 'c', &Loaded(I8.times(1), vec![0x61, 0x7e]))),
        ("c_narrowed", create_calls(&[""], 'c', &codes(&[0x141, 0xffff_ff42]))),
        ("c_above_ascii", create_calls(&[""], 'c', &codes(&[0x80, 0xe9, 0xff]))),
        ("c_zero", create_calls(&[""], 'c', &codes(&[0]))),
        (
            "s",
            vec![
                PrintfCall::new("%s\n", [Text("driver")]),
                PrintfCall::new("<%s|%s>\n", [Text("a"), Text("b c\n")]),
            ],
        ),
        ("s_empty", create_calls(&["", "3"], 's', &Text(""))),
        ("s_width", string(&["1", "6", "12", "-12"])),
        ("s_precision", string(&[".1", ".6", ".20", "8.3", "-8.3"])),
        ("s_precision_zero", string(&[".0", ".", "4.0"])),
        ("s_is_no_format", create_calls(&[""], 's', &Text("%d %% %s \\n"))),
        ("s_ends_at_null", create_calls(&[""], 's', &Text("seen\0unseen"))),
        ("p_global", pointer("(global const void *)row")),
        ("p_constant", pointer("(constant void *)&in_constant")),
        ("p_local", pointer("(local void *)&in_local")),
        ("p_private", pointer("(private void *)&in_private")),
        ("wide_field", create_calls(&["300", "-300", "0300"], 'd', &Literal(I32, 17))),
        ("many_digits", create_calls(&[".300"], 'd', &Literal(I32, 17))),
    ])
    .with_rule(
        &["c", "c_width", "c_from_char", "c_narrowed", "c_above_ascii", "c_zero"],
        PRINTF_CHARACTER,
    )
    .with_rule(
        &[
            "s",
            "s_empty",
            "s_width",
            "s_precision",
            "s_precision_zero",
            "s_is_no_format",
            "s_ends_at_null",
        ],
        PRINTF_STRING,
    )
    .with_rule(&["p_global", "p_constant", "p_local", "p_private"], PRINTF_POINTER)
    .with_rule(&["wide_field"], PRINTF_WIDTH)
    .with_rule(&["many_digits"], PRINTF_PRECISION)
}

fn list_mixed_calls() -> ParamSet<Vec<PrintfCall>> {
    let with_types = |format: &str, types: &[Type]| {
        let arguments = types.iter().map(|&ty| Loaded(ty, list_typical_values(ty.scalar)));
        vec![PrintfCall::new(format, Vec::from_iter(arguments))]
    };
    let [char, short, ushort, int, uint, float] =
        [I8, I16, U16, I32, U32, F32].map(|ty| ty.times(1));
    let with_text = |format: &str| {
        vec![PrintfCall::new(
            format,
            [load_typical_values(I32), Text("ab"), load_typical_values(U32), Text("cd")],
        )]
    };
    let literals = [Literal(I32, 0xffff_fff9), Literal(U8, 200), Literal(F32, 0x4049_0fdb)];
    let many_arguments =
        Vec::from_iter((0..24).map(|index| Loaded(int, vec![index, 1000 - index])));
    let vectors = [I8.times(3), int, U16.times(2), F32.times(3), U8.times(16), I16.times(3), uint];
    let wide = named([("several", ())]).cross(scalars([I64, F64])).map(|((), wide)| {
        let (scalar_format, vector_format) =
            if wide.is_float() { ("f", "v3lf") } else { ("ld", "v3ld") };
        let (format, wide3, wide) = (
            format!("%hhd %{scalar_format} %d %{vector_format} %hd %{scalar_format}\n"),
            wide.times(3),
            wide.times(1),
        );
        with_types(&format, &[char, wide, int, wide3, short, wide])
    });
    named([
        ("percent_between", with_text("%d%%%s%% %%%u%s%%\n")),
        ("letters_after", with_text("%dv4 %ss %xhl %sd\n")),
        ("excess_arguments", [with_text("%d\n"), with_types("none\n", &[float])].concat()),
        ("literals", vec![PrintfCall::new("%d %hhx %.2f\n", literals)]),
        (
            "text_before_vector",
            with_types("text %v4hld and %v2hlf\n", &[I32.times(4), F32.times(2)]),
        ),
        (
            "several_scalars",
            with_types("%hhd %.2f %hu%x %.3e\n", &[char, float, ushort, uint, float]),
        ),
        (
            "several_options",
            with_types("%-+9.4d|%d|%#012x|%x|%9.1f|%f\n", &[int, int, uint, uint, float, float]),
        ),
        ("several_strings", with_text("%-8d|%.1s|%#x|%s\n")),
        ("several_vectors", with_types("%v3hhd %d %v2hx %.2v3hlf %v16hhu %v3hd %u\n", &vectors)),
        (
            "many_arguments",
            vec![PrintfCall::new("%d ".repeat(many_arguments.len()) + "\n", many_arguments)],
        ),
    ])
    .chain(wide)
}
