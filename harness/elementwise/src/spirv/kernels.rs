//! The element-wise engine's kernels, in SPIR-V. An overload's expression is lines of assembly, of
//! which the last gives the result. Its local names start with `%_`, and `$K` in its preamble is the
//! kernel.

use crate::{Lane, ProgramSpec, ROW_LEN, SwitchCase};
use clvet_core::{AddressSpace, Scalar, Type};
use clvet_framework::POISON;
use clvet_framework::spirv::Source;
use std::fmt::Write;

const PARAMETERS: &str = "global*uchar %in global*uchar %out global*uchar %global_scratch \
                          uint %in_stride uint %out_stride uint %first uint %case";

pub fn generate_source(program: &ProgramSpec) -> Source {
    let (cases, local_size) = (program.cases, program.max_group_size);
    let mut writer = ModuleWriter::default();
    if cases.iter().flat_map(|case| case.overload.types()).any(|ty| ty.scalar == Scalar::F16) {
        writer.text += "OpCapability Float16\n";
    }
    for (index, cases) in cases.chunks(program.cases_per_kernel).enumerate() {
        writer.write_kernel(index, cases, local_size);
    }
    Source {
        text: writer.text,
        constants: writer.constants,
        options: program.options.into(),
        library: None,
    }
}

#[derive(Default)]
struct ModuleWriter {
    text: String,
    constants: Vec<(u32, Scalar, u64)>,
}

impl ModuleWriter {
    fn write_line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn write_kernel(&mut self, index: usize, cases: &[SwitchCase], local_size: usize) {
        let local_cases =
            cases.iter().filter(|case| case.overload.address_space == Some(AddressSpace::Local));
        let local_scratch =
            match local_cases.map(|case| case.overload.results[1]).max_by_key(|ty| ty.bytes()) {
                Some(ty) => {
                    format!("(cast local*uchar (OpVariable local*{ty}[{local_size}] Workgroup))")
                }
                None => "local*uchar:null".into(),
            };
        let targets: String =
            (0..cases.len()).map(|number| format!(" {number} %case{number}")).collect();
        // A driver that copies a kernel into several launchers then compiles the switch cases only once.
        self.write_line(format_args!(
            "---
            %Cases{index} = OpFunction void DontInline {PARAMETERS} uint %i local*uchar %local_scratch uint %lid
            %columns = at %out (resize size_t (OpIMul uint %first %out_stride))
            OpSwitch %case %done{targets}"
        ));
        for (number, case) in cases.iter().enumerate() {
            self.write_line(format_args!("%case{number}:"));
            self.write_line(format_args!(
                "{}",
                case.overload.preamble.replace("$K", &format!("%K{index}"))
            ));
            self.write_case(case, &format!("%case{number}"));
            self.write_line(format_args!("OpBranch %done"));
        }
        self.write_line(format_args!(
            "%done:
            OpReturn
            OpFunctionEnd
            ---
            OpEntryPoint Kernel %K{index} \"k{index}\"
            %K{index} = OpFunction void None {PARAMETERS}
            %x = resize uint (OpCompositeExtract size_t @GlobalInvocationId 0)
            %y = resize uint (OpCompositeExtract size_t @GlobalInvocationId 1)
            %i = OpIAdd uint (OpIMul uint %y #{ROW_LEN}) %x
            %lid = resize uint (OpCompositeExtract size_t @LocalInvocationId 0)
            OpFunctionCall void %Cases{index} %in %out %global_scratch %in_stride %out_stride %first %case %i {local_scratch} %lid
            OpReturn
            OpFunctionEnd"
        ));
    }

    /// The names in the code of `case` start with `prefix`.
    fn write_case(&mut self, case: &SwitchCase, prefix: &str) {
        let (overload, width) = (case.overload, case.overload.width());
        let Some(literals) = &case.literals else {
            let args = overload
                .args
                .iter()
                .enumerate()
                .map(|(column, &ty)| format_load(ty, width, column));
            return self.write_call(case, prefix, args.collect(), "%i");
        };
        self.write_line(format_args!(
            "OpBranchConditional (OpIEqual bool %i #0) {prefix}_first %done\n{prefix}_first:"
        ));
        let is_specialised = overload.expression.contains("OpSpecConstantOp");
        for (index, lanes) in literals.chunks(width).enumerate() {
            let args = overload.args.iter().enumerate();
            let args = args
                .map(|(arg_index, &ty)| self.format_constant(ty, lanes, arg_index, is_specialised))
                .collect();
            self.write_call(case, &format!("{prefix}_{index}"), args, &format!("#{index}"));
        }
    }

    /// Formats the constant for the argument `arg_index`. The default value of a specialisation
    /// constant is the complement of its value.
    fn format_constant(
        &mut self,
        ty: Type,
        lanes: &[Lane],
        arg_index: usize,
        is_specialised: bool,
    ) -> String {
        let (scalar, values) = (ty.scalar, lanes[..ty.width].iter().map(|lane| lane[arg_index]));
        let op = if is_specialised { "OpSpecConstant" } else { "OpConstant" };
        let component = |bits: u64| {
            if !is_specialised {
                return format!("{op} {scalar} {bits:#x}");
            }
            let id = self.constants.len() as u32;
            self.constants.push((id, scalar, bits));
            format!("{op} {scalar} {:#x} !SpecId={id}", !bits)
        };
        let components = values.map(component).collect::<Vec<_>>().join(") (");
        if ty.width == 1 { components } else { format!("{op}Composite {ty} ({components})") }
    }

    fn write_call(&mut self, case: &SwitchCase, prefix: &str, args: Vec<String>, index: &str) {
        let (results, mut text) = (&case.overload.results, case.overload.expression.clone());
        for (arg_index, arg) in args.iter().enumerate() {
            self.write_line(format_args!("{prefix}_x{arg_index} = {arg}"));
            text = text.replace(&format!("${arg_index}"), &format!("{prefix}_x{arg_index}"));
        }
        if let Some(space) = case.overload.address_space {
            let (ty, poison) = (results[1], u64::from_ne_bytes([POISON; 8]));
            let global = format!("at (cast global*{ty} %global_scratch) %i");
            let pointer = match space {
                AddressSpace::Private => format!("OpVariable private*{ty} Function"),
                AddressSpace::Global => global,
                AddressSpace::Constant => unreachable!("`$p` must be writable"),
                AddressSpace::Local => format!("at (cast local*{ty} %local_scratch) %lid"),
                AddressSpace::Generic => format!("OpPtrCastToGeneric generic*{ty} ({global})"),
            };
            self.write_line(format_args!(
                "{prefix}_p = {pointer}\nOpStore {prefix}_p {ty}:{poison:#x}"
            ));
        }
        let text = text.replace("$p", &format!("{prefix}_p")).replace("%_", &format!("{prefix}__"));
        let (leading_lines, last_line) = text.rsplit_once('\n').unwrap_or(("", &text));
        self.write_line(format_args!("{leading_lines}\n{prefix}_r0 = {last_line}"));
        if case.overload.address_space.is_some() {
            self.write_line(format_args!("{prefix}_r1 = load {prefix}_p"));
        }
        for (column, &ty) in results.iter().enumerate() {
            self.write_line(format_args!(
                "{}",
                format_store(ty, column, index, &format!("{prefix}_r{column}"))
            ));
        }
    }
}

/// The address of element `index * step + offset` of a column.
fn format_address(
    ty: Type,
    (start, column): (&str, usize),
    index: &str,
    [step, offset]: [usize; 2],
) -> String {
    let stride = if start == "%in" { "%in_stride" } else { "%out_stride" };
    let start = match column {
        0 => start.into(),
        _ => format!("(at {start} (OpIMul uint {stride} #{column}))"),
    };
    let index = match step {
        1 => index.into(),
        _ => format!("(OpIAdd uint (OpIMul uint {index} #{step}) #{offset})"),
    };
    format!("(at (cast global*{ty} {start}) {index})")
}

/// Columns have no padding, so a vector of three is loaded and stored by component.
fn format_load(ty: Type, width: usize, column: usize) -> String {
    let load = |ty, step_and_offset| {
        format!("load {}", format_address(ty, ("%in", column), "%i", step_and_offset))
    };
    if ty.width != 3 {
        return load(ty, [width / ty.width, 0]);
    }
    let components =
        [0, 1, 2].map(|component| format!("({})", load(ty.scalar.times(1), [3, component])));
    format!("OpCompositeConstruct {ty} {}", components.join(" "))
}

fn format_store(ty: Type, column: usize, index: &str, value: &str) -> String {
    let format_target =
        |ty, step_and_offset| format_address(ty, ("%columns", column), index, step_and_offset);
    if ty.width != 3 {
        return format!("OpStore {} {value}", format_target(ty, [1, 0]));
    }
    let scalar_type = ty.scalar.times(1);
    let store = |component| {
        format!(
            "OpStore {} (OpCompositeExtract {scalar_type} {value} {component})",
            format_target(scalar_type, [3, component])
        )
    };
    [0, 1, 2].map(store).join("\n")
}
