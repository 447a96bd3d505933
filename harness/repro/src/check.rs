//! The statements that print an expected and an actual value, and count a failure if they differ.

use crate::constants::format_code_constant;
use crate::text::{self, format_string};
use crate::translate::Expression;
use clvet_core::failure_info::Mismatch;
use clvet_core::{Scalar, format_value};

/// The variable that each check increments by 0 or 1, on a line of its own.
pub const FAILURE_COUNT: &str = "failure_count";

/// `label` is plain text, and `expected` and `actual` are formats of `printf` for `arguments`.
fn format_check(
    label: &str,
    [expected, actual]: [&str; 2],
    arguments: &[String],
    is_wrong: &str,
) -> String {
    let format =
        format!("{}\n  expected: {expected}\n  actual:   {actual}\n", escape_format(label));
    let items = [&[text::format_wrapped_string(&format)], arguments].concat();
    format!("{}{FAILURE_COUNT} += {is_wrong};\n", text::wrap_list("printf(", &items, ");\n"))
}

fn escape_format(text: &str) -> String {
    text.replace('%', "%%")
}

/// The integer of `size` bytes at `pointer`.
pub fn format_load(pointer: &str, size: usize, is_signed: bool) -> String {
    let name = ["char", "short", "int", "long"][size.ilog2() as usize];
    format_dereference(&format!("cl_{}{name}", if is_signed { "" } else { "u" }), pointer)
}

fn format_dereference(ty: &str, pointer: &str) -> String {
    match pointer.contains(' ') {
        true => format!("*({ty} *)({pointer})"),
        false => format!("*({ty} *){pointer}"),
    }
}

/// `code` must be one of `allowed`. The faulty driver returned `recorded`.
pub fn format_code_check(label: &str, recorded: i32, allowed: &[i32]) -> String {
    let expected = Vec::from_iter(allowed.iter().map(|&code| clvet_cl::format_code(code)));
    let name = format_string(format!("{} ", clvet_cl::format::get_code_name(recorded)));
    let terms = allowed.iter().map(|&code| format!("code != {}", format_code_constant(code)));
    format_check(
        label,
        [&escape_format(&expected.join(" or ")), "%s(%d)"],
        &[format!("code == {recorded} ? {name} : \"\""), "code".into()],
        &Vec::from_iter(terms).join(" && "),
    )
}

/// The integer expressions `actual` and `expected` must be equal.
pub fn format_number_check(label: &str, actual: &str, expected: &str) -> String {
    let cast = |code: &str| format!("(long long){code}");
    let arguments = [cast(expected), cast(expected), cast(actual), cast(actual)];
    let is_wrong = format!("{} != {}", cast(actual), cast(expected));
    match expected.parse::<i64>() {
        Ok(number) => {
            let expected_text = format!("{number} ({number:#x})");
            format_check(label, [&expected_text, "%lld (%#llx)"], &arguments[2..], &is_wrong)
        }
        Err(_) => format_check(label, ["%lld (%#llx)"; 2], &arguments, &is_wrong),
    }
}

/// The string `actual` must equal one of `alternatives`.
pub fn format_text_check(label: &str, actual: &str, alternatives: &[&[u8]]) -> String {
    let literals = Vec::from_iter(alternatives.iter().map(text::format_wrapped_string));
    let terms =
        Vec::from_iter(literals.iter().map(|literal| format!("strcmp({actual}, {literal}) != 0")));
    let arguments = [literals[0].clone(), actual.into()];
    format_check(label, ["\"%s\""; 2], &arguments, &terms.join(" &&\n    "))
}

fn get_scalar(mismatch: &Mismatch) -> Scalar {
    use Scalar::*;
    let by_size = match (mismatch.is_float, mismatch.is_signed) {
        (true, _) => [U8, F16, F32, F64],
        (_, true) => [I8, I16, I32, I64],
        _ => [U8, U16, U32, U64],
    };
    by_size[mismatch.size.ilog2() as usize]
}

/// The number at `pointer` must be one that `mismatch` accepts. Its bits go in the new `variable`.
pub fn format_range_check(mismatch: &Mismatch, pointer: &Expression, variable: &str) -> String {
    let (scalar, size) = (get_scalar(mismatch), mismatch.size);
    let is_masked = mismatch.mask != scalar.mask();
    let bits =
        if is_masked { format!("({variable} & {:#x})", mismatch.mask) } else { variable.into() };
    let format_range = |&(first, last): &(u64, u64)| match first == last {
        true => format_value(scalar, first),
        false => format!("{} to {}", format_value(scalar, first), format_value(scalar, last)),
    };
    let format_exclusion = |&(first, last): &(u64, u64)| match first {
        _ if first == last => format!("{bits} != {first:#x}"),
        0 => format!("{bits} > {last:#x}"),
        _ if last == u64::MAX => format!("{bits} < {first:#x}"),
        _ => format!("({bits} < {first:#x} || {bits} > {last:#x})"),
    };
    let mut expected = Vec::from_iter(mismatch.accepted.iter().map(format_range)).join(" or ");
    expected.extend(is_masked.then(|| format!(" in the bits {:#x}", mismatch.mask)));
    let (conversion, value) = match scalar {
        Scalar::F16 => ("", None),
        Scalar::F32 => ("%.9g ", Some(format_dereference("float", &pointer.code))),
        Scalar::F64 => ("%.17g ", Some(format_dereference("double", &pointer.code))),
        _ if mismatch.is_signed => {
            ("%lld ", Some(format!("(long long){}", format_load(&pointer.code, size, true))))
        }
        _ => ("%llu ", Some(variable.into())),
    };
    let check = format_check(
        &mismatch.label,
        [&expected, &format!("{conversion}[0x%0{}llx]", 2 * size)],
        &Vec::from_iter(value.into_iter().chain([variable.into()])),
        &Vec::from_iter(mismatch.accepted.iter().map(format_exclusion)).join(" &&\n    "),
    );
    format!("unsigned long long {variable} = {};\n{check}", format_load(&pointer.code, size, false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_check_has_the_accepted_values_and_escapes_its_label() {
        let mismatch = Mismatch::within("a %n b".into(), 0, Scalar::U8, vec![(3, 3), (7, 9)]);
        assert_eq!(
            format_range_check(&mismatch, &Expression::constant("host1 + 4"), "bits"),
            r#"unsigned long long bits = *(cl_uchar *)(host1 + 4);
printf("a %%n b\n  expected: 3 [0x03] or 7 [0x07] to 9 [0x09]\n"
    "  actual:   %llu [0x%02llx]\n", bits, bits);
failure_count += bits != 0x3 &&
    (bits < 0x7 || bits > 0x9);
"#
        );
    }
}
