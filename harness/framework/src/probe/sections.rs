//! Kernel files that hold many probes.
//!
//! ```c
//! // == label: int64 images    starts a section, with its requirements
//! int twice(int x) { ... }     is at program scope
//! PROBE {                      is a function; KERNEL is the outermost scope of a kernel
//!   EXPECT(twice(N(4)), 8);    N is an int that the compiler cannot know, unless it folds
//!   EXPECT(v, (float2)(1, 2)); the host reads the expected value, which the device never sees
//! }
//! ```
//!
//! `SCRATCH` is a `global void *` to 512 bytes that belong to the work-item. Code before the first
//! section is shared by all of them.

use super::builder::{Probe, ProbeBuilder, create_probe};
use super::components::encode_component;
use super::runner::get_kernel_requirement;
use crate::groups;
use crate::prelude::*;
use clvet_oracle::float::FloatFormat;

const SCRATCH_BYTES: usize = 512;

#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub label: &'static str,
    requirements: &'static str,
    /// The code before the first section.
    pub shared: &'static str,
    pub text: &'static str,
}

/// The sections of a file, with their labels and requirements.
pub fn list_sections(file: &'static str) -> ParamSet<Section> {
    labelled(split_sections(file), |section| section.label.into()).with_requirements(|section| {
        section.requirements.split_whitespace().map(parse_requirement).collect::<Vec<_>>()
    })
}

/// A probe for each section of a file.
pub fn list_probes(file: &'static str) -> ParamSet<Probe> {
    list_sections(file)
        .with_requirements(|section| {
            (!section.text.contains("PROBE {\n")).then(get_kernel_requirement)
        })
        .map(|section| create_probe(move |builder| section.generate_probe(builder)))
}

pub fn split_sections(file: &'static str) -> Vec<Section> {
    let mut chunks = file.split("\n// == ");
    let shared = chunks.next().unwrap_or_default();
    let section = |chunk: &'static str| {
        let (header, text) = chunk.split_once('\n').expect("a section has code");
        let (label, requirements) = header.split_once(':').unwrap_or((header, ""));
        Section { label, requirements, shared, text: text.trim_end() }
    };
    chunks.map(section).collect()
}

/// OpenCL C of this version or a later one.
pub fn min_c_version(major: u32, minor: u32) -> Requirement {
    let version = Version(major, minor);
    Requirement::new(format!("OpenCL C {version} or newer"), move |device| {
        Ok(device.c_versions().last() >= Some(&version))
    })
}

/// Each `constant` variable that a kernel uses may count as one of its constant arguments.
pub fn constant_arguments(count: u32) -> Requirement {
    Requirement::new(format!("{count} constant arguments"), move |device| {
        Ok(device.get_info(CL_DEVICE_MAX_CONSTANT_ARGS).read_value::<u32>()? >= count)
    })
}

/// Without `CL_FP_INF_NAN`, the result of a comparison with a NaN is implementation-defined.
fn infinities_and_nans() -> Requirement {
    Requirement::new("float infinities and NaNs", |device| {
        Ok(device.get_info(CL_DEVICE_SINGLE_FP_CONFIG).read_value::<u64>()? & CL_FP_INF_NAN != 0)
    })
}

fn parse_requirement(name: &'static str) -> Requirement {
    if let Some(count) = name.strip_prefix("constants=") {
        return constant_arguments(count.parse().expect("`constants=` is followed by a number"));
    }
    match name {
        "int64" => requirement::int64(),
        "inf_nan" => infinities_and_nans(),
        "images" => requirement::images(),
        "c1.2" => min_c_version(1, 2),
        "c2.0" => min_c_version(2, 0),
        "c3.0" => min_c_version(3, 0),
        "sub_groups" => groups::sub_groups(),
        _ if name.starts_with("cl_") => requirement::extension(name),
        _ if name.starts_with("__opencl_c_") => requirement::c2_feature(name),
        _ => panic!("a section has the unknown requirement {name:?}"),
    }
}

impl Section {
    fn generate_probe(&self, builder: &mut ProbeBuilder) {
        let (definitions, body) = self.text.split_once("PROBE {\n").unwrap_or_else(|| {
            builder.use_own_kernel();
            self.text.split_once("KERNEL {\n").expect("a section has a PROBE or a KERNEL")
        });
        builder.add_definition(self.shared);
        builder.add_definition(definitions);
        let mut body = body.strip_suffix('}').expect("a section ends with its body").to_owned();
        if body.contains("SCRATCH") {
            body = body.replace("SCRATCH", &builder.allocate_scratch("void", SCRATCH_BYTES));
        }
        let body = expand_macro(&body, "EXPECT", |arguments| {
            let [expression, expected] = arguments else { panic!("EXPECT{arguments:?}") };
            let (ty, components) = parse_value(expected);
            let components = components.into_iter().map(|bits| bits..=bits).collect();
            format!(
                "{} = ({expression})",
                builder.add_expectation(ty, expression.to_string(), components)
            )
        });
        let int = Scalar::I32.times(1);
        let body = expand_macro(&body, "N", |number| {
            builder.add_operand(int, &[parse_integer(number[0])])
        });
        builder.body += &body;
    }
}

/// Replaces each `name(...)` in `code` with the result of `replace` for its arguments.
fn expand_macro(code: &str, name: &str, mut replace: impl FnMut(&[&str]) -> String) -> String {
    let (mut expanded, mut remaining, opening) = (String::new(), code, format!("{name}("));
    while let Some((before, after)) = remaining.split_once(&opening) {
        expanded += before;
        if expanded.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
            expanded += &opening;
            remaining = after;
        } else {
            let arguments;
            (arguments, remaining) = parse_arguments(after);
            expanded += &replace(&arguments);
        }
    }
    expanded + remaining
}

/// Returns the arguments at the start of `code`, and the code after their closing parenthesis.
fn parse_arguments(code: &str) -> (Vec<&str>, &str) {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    let (mut quote, mut characters) = (None, code.char_indices());
    while let Some((index, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '{' | '[') => depth += 1,
            (None, ',' | ')') if depth == 0 => {
                arguments.push(code[start..index].trim());
                start = index + 1;
                if character == ')' {
                    return (arguments, &code[start..]);
                }
            }
            (None, ')' | '}' | ']') => depth -= 1,
            (None, _) => {}
        }
    }
    panic!("a parenthesis is not closed: {code}")
}

fn parse_integer(text: &str) -> i128 {
    let parsed = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    parsed.unwrap_or_else(|_| panic!("{text:?} is not an integer"))
}

/// Parses `5`, `(float)0.5` or `(int2)(1, 2)` as a type and the bits of its components.
fn parse_value(text: &str) -> (Type, Vec<u64>) {
    let cast = text.strip_prefix('(').and_then(|remaining| remaining.split_once(')'));
    let (name, numbers) = cast.unwrap_or(("int", text));
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.c_name() == element);
    let scalar = scalar.unwrap_or_else(|| panic!("{name:?} is not a type"));
    let parse_component = |number: &str| match number.trim() {
        number if scalar.is_float() => {
            FloatFormat::of(scalar).encode(number.parse().expect("a number"))
        }
        number => encode_component(scalar, parse_integer(number)),
    };
    let components: Vec<_> =
        numbers.trim_matches(['(', ')']).split(',').map(parse_component).collect();
    let ty = scalar.times(components.len());
    assert_eq!(ty.to_string(), name, "{text} has the wrong number of components");
    (ty, components)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_split_into_sections() {
        let sections = split_sections("shared\n// == a: int64\none\n\n// == b\ntwo\n");
        let sections: Vec<_> = sections
            .iter()
            .map(|section| (section.shared, section.label, section.requirements, section.text))
            .collect();
        assert_eq!(sections, [("shared", "a", " int64", "one"), ("shared", "b", "", "two")]);
    }

    #[test]
    fn only_whole_identifiers_expand_and_nested_commas_do_not_split() {
        let code = r#"MIN(1) + N(f(a, b), ')', "\",", (T){1, 2});"#;
        let expanded = expand_macro(code, "N", |arguments| arguments.join("|"));
        assert_eq!(expanded, r#"MIN(1) + f(a, b)|')'|"\","|(T){1, 2};"#);
    }

    #[test]
    fn expected_values_are_typed() {
        assert_eq!(parse_value("-1"), (Scalar::I32.times(1), vec![0xffff_ffff]));
        assert_eq!(parse_value("(float)0.5"), (Scalar::F32.times(1), vec![0x3f00_0000]));
        assert_eq!(parse_value("(uchar2)(0xff, 2)"), (Scalar::U8.times(2), vec![255, 2]));
    }
}
