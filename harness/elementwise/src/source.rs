//! The OpenCL C that runs overloads. A kernel is a switch with a case for each overload, so that it
//! is compiled once and launched for one overload at a time.

use crate::{Lane, Overload, ROW_LEN};
use clvet_core::{AddressSpace, LiteralStyle, Type, format_literal};
use clvet_framework::POISON;
use clvet_framework::source::format_pragmas;
use std::fmt::Write;

/// An overload, with its inputs if they are to be literals.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SwitchCase<'a> {
    pub overload: &'a Overload,
    pub literals: Option<Vec<Lane>>,
}

/// The contents of one program. In any language, its kernels have the interface that
/// [`format_program`] writes.
pub struct ProgramSpec<'a> {
    pub cases: &'a [SwitchCase<'a>],
    pub cases_per_kernel: usize,
    /// The maximum work-group size.
    pub max_group_size: usize,
    pub options: &'a str,
}

/// Columns are `in_stride` and `out_stride` bytes apart, and the results of case `arm` start at
/// column `first`. The kernels of [`crate::spirv`] have the same parameters.
const PARAMETERS: &str = "global const uchar *restrict in, global uchar *restrict out, \
                          global uchar *restrict spare,\n    uint in_stride, uint out_stride, \
                          uint first, uint arm";
/// The parameters that identify the work-item to the cases.
const WORK_ITEM_PARAMETERS: &str = "size_t i, local void *nearby, size_t local_id";

/// Formats a program whose kernel `k<n>` has the cases from `n * cases_per_kernel` on.
pub(crate) fn format_program(spec: &ProgramSpec) -> String {
    let (cases_per_kernel, max_group_size) = (spec.cases_per_kernel, spec.max_group_size);
    let scalars = spec.cases.iter().flat_map(|case| case.overload.types()).map(|ty| ty.scalar);
    let mut text = format_pragmas(scalars);
    for (index, cases) in spec.cases.chunks(cases_per_kernel).enumerate() {
        // A driver that copies a kernel into several launchers then compiles the cases only once.
        let mut parameters = PARAMETERS.to_owned();
        if cases_per_kernel > 1 {
            text += "#ifdef __clang__\n__attribute__((noinline))\n#endif\n";
        } else {
            // Inlining `restrict` parameters leaves intrinsics that interpreters do not know.
            parameters = parameters.replace("restrict ", "");
        }
        writeln!(text, "void arms{index}({parameters},\n    {WORK_ITEM_PARAMETERS}) {{").unwrap();
        text += "  out += (size_t)first * out_stride;\n  switch (arm) {\n";
        for (number, case) in cases.iter().enumerate() {
            writeln!(text, "  case {number}: {{\n{}  }} break;", case.format_body()).unwrap();
        }
        writeln!(text, "  }}\n}}\nkernel void k{index}({PARAMETERS}) {{").unwrap();
        let overloads = cases.iter().map(|case| case.overload);
        let in_local = overloads.filter(|overload| {
            matches!(overload.address_space, Some(AddressSpace::Local | AddressSpace::Generic))
        });
        match in_local.map(|overload| overload.results[1]).max_by_key(|ty| ty.bytes()) {
            Some(largest) => writeln!(text, "  local {largest} nearby[{max_group_size}];").unwrap(),
            None => text += "  local void *nearby = 0;\n",
        }
        writeln!(text, "  size_t i = get_global_id(1) * {ROW_LEN} + get_global_id(0);").unwrap();
        let args = "in, out, spare, in_stride, out_stride, first, arm, i, nearby, get_local_id(0)";
        writeln!(text, "  arms{index}({args});\n}}").unwrap();
    }
    text
}

impl SwitchCase<'_> {
    fn format_body(&self) -> String {
        let (overload, width) = (self.overload, self.overload.width());
        let mut text: String = overload.preamble.lines().flat_map(|line| [line, "\n"]).collect();
        let Some(literals) = &self.literals else {
            for (index, &ty) in overload.args.iter().enumerate() {
                writeln!(text, "    {ty} x{index} = {};", format_load(ty, width, index)).unwrap();
            }
            return text
                + &self
                    .format_call((0..overload.args.len()).map(|index| format!("x{index}")), "i");
        };
        text += "    if (i != 0) break;\n";
        for (call_index, lanes) in literals.chunks(width).enumerate() {
            let args = overload.args.iter().enumerate().map(|(index, &ty)| {
                format_vector(
                    ty,
                    lanes[..ty.width]
                        .iter()
                        .map(|lane| format_literal(ty.scalar, lane[index], LiteralStyle::HexFloat)),
                )
            });
            writeln!(text, "    {{\n{}    }}", self.format_call(args, &call_index.to_string()))
                .unwrap();
        }
        text
    }

    /// Formats statements that make one call and store its results at `index`.
    fn format_call(&self, args: impl Iterator<Item = String>, index: &str) -> String {
        let (results, mut text) = (&self.overload.results, String::new());
        if let Some(space) = self.overload.address_space {
            let ty = results[1];
            let global = format!("(global {ty} *)spare + i");
            let local = format!("(local {ty} *)nearby + local_id");
            let pointer = match space {
                AddressSpace::Private => format!("{ty} own; private {ty} *p = &own"),
                AddressSpace::Global => format!("global {ty} *p = {global}"),
                AddressSpace::Constant => unreachable!("`$p` must be writable"),
                AddressSpace::Local => format!("local {ty} *p = {local}"),
                AddressSpace::Generic => format!(
                    "{ty} own, *p = &own; if (i % 3 == 1) p = {global}; if (i % 3 == 2) p = {local}"
                ),
            };
            let poison =
                format_literal(ty.scalar, u64::from_ne_bytes([POISON; 8]), LiteralStyle::BitCast);
            writeln!(text, "    {pointer};\n    *p = ({ty})({poison});").unwrap();
        }
        writeln!(
            text,
            "    {} r = {};",
            results[0],
            self.overload.substitute_args(&Vec::from_iter(args))
        )
        .unwrap();
        for (column, (&ty, value)) in results.iter().zip(["r", "(*p)"]).enumerate() {
            writeln!(text, "    {}", format_store(ty, column, index, value)).unwrap();
        }
        text
    }
}

pub(crate) fn format_vector(ty: Type, components: impl Iterator<Item = String>) -> String {
    let components = components.collect::<Vec<_>>().join(", ");
    if ty.width == 1 { components } else { format!("(({ty})({components}))") }
}

/// Columns have no padding, so three components are moved one by one.
fn format_load(ty: Type, width: usize, column: usize) -> String {
    let format_array = |ty: Type| format!("((global const {ty} *)(in + {column} * in_stride))");
    match ty.width {
        3 => format_vector(
            ty,
            (0..3).map(|index| format!("{}[3 * i + {index}]", format_array(ty.scalar.times(1)))),
        ),
        _ if ty.width == width => format!("{}[i]", format_array(ty)),
        _ => format!("{}[{width} * i]", format_array(ty)),
    }
}

fn format_store(ty: Type, column: usize, index: &str, value: &str) -> String {
    let format_array = |ty: Type| format!("((global {ty} *)(out + {column} * out_stride))");
    let format_component = |component| {
        format!(
            "{}[3 * {index} + {component}] = {value}.s{component};",
            format_array(ty.scalar.times(1))
        )
    };
    match ty.width {
        3 => [0, 1, 2].map(format_component).join(" "),
        _ => format!("{}[{index}] = {value};", format_array(ty)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::Scalar::{F32, F64, I32};

    fn format_case(overload: &Overload, literals: Option<Vec<Lane>>) -> String {
        let cases = [SwitchCase { overload, literals }];
        format_program(&ProgramSpec {
            cases: &cases,
            cases_per_kernel: 1,
            max_group_size: 16,
            options: "",
        })
    }

    #[test]
    fn three_components_and_scalars_are_addressed_without_padding() {
        let overload = Overload::new("ldexp($0, $1)", &[F64.times(3), I32.times(1)], F64.times(3));
        let source = format_case(&overload, None);
        assert!(source.starts_with(F64.pragma()));
        assert!(source.contains("int x1 = ((global const int *)(in + 1 * in_stride))[3 * i];"));
        assert!(source.contains("((global double *)(out + 0 * out_stride))[3 * i + 2] = r.s2;"));
    }

    #[test]
    fn folded_call_has_literals_and_stores_its_second_result() {
        let overload = Overload::new("frexp($0, $p)", &[F32.times(1)], F32.times(1))
            .with_second_result(I32.times(1), AddressSpace::Local);
        let source = format_case(&overload, Some(vec![[0; 4], [0xbf40_0000; 4]]));
        assert!(source.contains("float r = frexp((-0x1.8p-1f), p);"));
        assert!(source.contains("((global int *)(out + 1 * out_stride))[1] = (*p);"));
        assert!(source.contains("local int nearby[16];"));
    }
}
