//! The pieces of OpenCL C that generated programs share.

use clvet_core::Scalar;
use std::collections::BTreeSet;
use std::fmt::Display;

/// Formats the pragmas that a program needs before it uses `scalars`.
pub fn format_pragmas(scalars: impl IntoIterator<Item = Scalar>) -> String {
    BTreeSet::from_iter(scalars).into_iter().map(Scalar::pragma).collect()
}

/// Formats a pragma that enables `extension` if the compiler defines its macro.
pub fn format_optional_pragma(extension: &str) -> String {
    format!("#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif\n")
}

/// Formats each of `lines` with `depth` levels of indentation and a line break.
pub fn format_lines(depth: usize, lines: impl IntoIterator<Item: Display>) -> String {
    let indentation = "  ".repeat(depth);
    lines.into_iter().map(|line| format!("{indentation}{line}\n")).collect()
}

/// Formats a macro whose replacement has each of `lines` on a continuation line.
pub fn format_macro(name: &str, lines: impl IntoIterator<Item: Display>) -> String {
    let lines: String = lines.into_iter().map(|line| format!(" \\\n  {line}")).collect();
    format!("#define {name}{lines}\n")
}

/// Formats the cases of a `switch` that selects one of `statements` by its index.
pub fn format_switch_cases(statements: impl IntoIterator<Item: Display>) -> Vec<String> {
    let format_case = |(index, statement)| format!("case {index}: {statement} break;");
    statements.into_iter().enumerate().map(format_case).collect()
}

/// Formats a kernel function. Each line of `body` ends in a line break.
///
/// ```
/// use clvet_framework::source::format_kernel;
///
/// let source = format_kernel("clear", "global int *out", "  *out = 0;\n");
/// assert_eq!(source, "kernel void clear(global int *out) {\n  *out = 0;\n}\n");
/// ```
pub fn format_kernel(name: &str, parameters: &str, body: &str) -> String {
    format!("kernel void {name}({parameters}) {{\n{body}}}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pragma_appears_once() {
        let pragmas = format_pragmas([Scalar::F64, Scalar::I32, Scalar::F16, Scalar::F64]);
        assert_eq!(pragmas, [Scalar::F16.pragma(), Scalar::F64.pragma()].concat());
        assert_eq!(format_optional_pragma("cl_khr_subgroups"), crate::groups::SUB_GROUP_PRAGMA);
    }

    #[test]
    fn switch_cases_are_numbered_in_lines_and_in_macros() {
        let cases = format_switch_cases(["f();", "g();"]);
        assert_eq!(format_lines(2, &cases), "    case 0: f(); break;\n    case 1: g(); break;\n");
        assert_eq!(
            format_macro("CASES", &cases),
            "#define CASES \\\n  case 0: f(); break; \\\n  case 1: g(); break;\n"
        );
    }
}
