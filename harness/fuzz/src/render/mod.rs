//! A program as OpenCL C. Unused definitions are omitted, so a reduced program is short.

mod expression;

use crate::ast::*;
use expression::{
    render_declaration, render_expression, render_lvalue, render_name, render_operand, render_zero,
};
use rand::Rng;
use std::fmt::Write;

pub fn contains_identifier(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|found| found == word)
}

/// A variable of the kernel, which it passes to each function that uses it.
struct ImplicitArgument {
    name: String,
    parameter: String,
    /// Empty for an argument of the kernel.
    definition: String,
}

fn list_implicit_arguments(program: &Program) -> Vec<ImplicitArgument> {
    let ([x, y, z], size, items) =
        (program.local_size, program.get_group_size(), program.count_work_items());
    let local_id = match (y, z) {
        (1, 1) => "get_local_id(0)".into(),
        _ => format!("get_local_id(0) + {x} * (get_local_id(1) + {y} * get_local_id(2))"),
    };
    let implicit_argument = |name: &str, ty: &str, value: Option<String>| {
        let parameter = format!("{ty}{name}");
        ImplicitArgument {
            name: name.into(),
            definition: value
                .map(|value| format!("  {parameter} = {value};\n"))
                .unwrap_or_default(),
            parameter,
        }
    };
    let mut all = vec![
        implicit_argument("in", "global const uint *", None),
        implicit_argument("zero", "uint ", None),
        implicit_argument("me", "uint ", Some(local_id)),
        implicit_argument(
            "mine",
            "global uint *",
            Some(format!("out + get_group_id(0) * {size} + me")),
        ),
        implicit_argument("totals", "global uint *", Some(format!("out + {items}"))),
        implicit_argument(
            "shared",
            "global uint *",
            Some(format!("scratch + get_group_id(0) * {size}")),
        ),
    ];
    for (index, variable) in program
        .variables
        .iter()
        .enumerate()
        .filter(|(_, variable)| variable.storage == Storage::LOCAL)
    {
        let name = render_name(program, index);
        let parameter = format!("local {}", render_declaration(&variable.ty, &format!("*{name}")));
        all.push(ImplicitArgument {
            definition: format!(
                "  local {};\n",
                render_declaration(&program.get_variable_type(index), &name)
            ),
            name,
            parameter,
        });
    }
    all
}

struct Writer<'a> {
    program: &'a Program,
    /// The implicit arguments of each function so far, each with its comma.
    extra_arguments: Vec<String>,
    fence: &'static str,
}

impl Writer<'_> {
    fn render_block(&self, block: &Block, depth: usize) -> String {
        block
            .iter()
            .map(|statement| {
                format!("{}{}\n", "  ".repeat(depth), self.render_statement(statement, depth))
            })
            .collect()
    }

    fn render_braced_block(&self, block: &Block, depth: usize) -> String {
        format!("{{\n{}{}}}", self.render_block(block, depth + 1), "  ".repeat(depth))
    }

    fn render_statement(&self, statement: &Stmt, depth: usize) -> String {
        let (program, indent) = (self.program, "  ".repeat(depth));
        let (value, lvalue) =
            (|expr| render_expression(program, expr), |lvalue| render_lvalue(program, lvalue));
        let declare = |variable: usize, star| {
            render_declaration(
                &program.variables[variable].ty,
                &format!("{star}{}", render_name(program, variable)),
            )
        };
        match statement {
            Stmt::Declare(variable, Some(initial)) => {
                format!("{} = {};", declare(*variable, ""), value(initial))
            }
            Stmt::Declare(variable, None) => format!(
                "{} = {};",
                declare(*variable, ""),
                render_zero(program, &program.variables[*variable].ty)
            ),
            Stmt::DeclarePointer(pointer, condition, [a, b]) => {
                format!(
                    "{} = {} ? &{} : &{};",
                    declare(*pointer, "*"),
                    render_operand(program, condition),
                    lvalue(a),
                    lvalue(b)
                )
            }
            Stmt::Assign(to, from) => format!("{} = {};", lvalue(to), value(from)),
            Stmt::Copy(to, from) => format!("{} = {};", lvalue(to), lvalue(from)),
            Stmt::Emit(emitted) => {
                format!("*mine = *mine * 31 + {};", render_operand(program, emitted))
            }
            Stmt::If(condition, then, otherwise) => {
                let otherwise = if otherwise.is_empty() {
                    String::new()
                } else {
                    format!(" else {}", self.render_braced_block(otherwise, depth))
                };
                format!(
                    "if ({}) {}{otherwise}",
                    value(condition),
                    self.render_braced_block(then, depth)
                )
            }
            Stmt::Loop { counter, bound, tests_first, body } => {
                let (i, bound, body) = (
                    render_name(program, *counter),
                    render_operand(program, bound),
                    self.render_braced_block(body, depth),
                );
                match tests_first {
                    true => format!("for (uint {i} = 0; {i} < {bound}; {i}++) {body}"),
                    false => format!("uint {i} = 0;\n{indent}do {body} while (++{i} < {bound});"),
                }
            }
            Stmt::Switch(selector, arms) => {
                let arm = |(index, (body, falls_through)): (usize, &(Block, bool))| {
                    let label = if index + 1 == arms.len() {
                        "default".into()
                    } else {
                        format!("case {index}")
                    };
                    format!(
                        "{indent}{label}: {}{}\n",
                        self.render_braced_block(body, depth),
                        if *falls_through { "" } else { " break;" }
                    )
                };
                format!(
                    "switch ({}) {{\n{}{indent}}}",
                    value(selector),
                    arms.iter().enumerate().map(arm).collect::<String>()
                )
            }
            Stmt::Break => "break;".into(),
            Stmt::Continue => "continue;".into(),
            Stmt::Return(None) => "return;".into(),
            Stmt::Return(Some(result)) => format!("return {};", value(result)),
            Stmt::Barrier => format!("barrier({});", self.fence),
            Stmt::Atomic(atomic, cell, operand) => {
                format!("atomic_{atomic}(&{}, {});", lvalue(cell), value(operand))
            }
            Stmt::Call(result, function, arguments) => {
                let argument = |argument: &Argument| match argument {
                    Argument::Value(kernel_value) => render_expression(program, kernel_value),
                    Argument::Address(target) => {
                        format!("&{}", expression::render_lvalue(program, target))
                    }
                };
                let list = arguments.iter().map(argument).collect::<Vec<_>>().join(", ");
                format!(
                    "{} = fn{function}({list}{});",
                    declare(*result, ""),
                    self.extra_arguments[*function]
                )
            }
        }
    }
}

pub fn render_source(program: &Program) -> String {
    let text = render_source_with_fence(program, "CLK_LOCAL_MEM_FENCE");
    if contains_identifier(&text, "shared") {
        render_source_with_fence(program, "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")
    } else {
        text
    }
}

fn render_source_with_fence(program: &Program, fence: &'static str) -> String {
    let (implicit_arguments, mut writer) =
        (list_implicit_arguments(program), Writer { program, extra_arguments: Vec::new(), fence });
    // Each definition, with the name that it defines.
    let mut definitions = Vec::new();
    for (index, Record { is_union, fields }) in program.records.iter().enumerate() {
        let fields: String = fields
            .iter()
            .enumerate()
            .map(|(index, ty)| render_declaration(ty, &format!("f{index}")) + "; ")
            .collect();
        definitions.push((
            format!("T{index}"),
            format!(
                "typedef {} {{ {fields}}} T{index};\n",
                if *is_union { "union" } else { "struct" }
            ),
        ));
    }
    for (index, Function { parameters, body, result }) in program.functions.iter().enumerate() {
        let body = format!(
            "{}  return {};\n",
            writer.render_block(body, 1),
            render_expression(program, result)
        );
        let used = || {
            implicit_arguments
                .iter()
                .filter(|implicit_argument| contains_identifier(&body, &implicit_argument.name))
        };
        let own = parameters.iter().map(|&parameter| {
            let Variable { ty, storage } = &program.variables[parameter];
            render_declaration(
                ty,
                &format!(
                    "{}{}",
                    if *storage == Storage::Pointer { "*" } else { "" },
                    render_name(program, parameter)
                ),
            )
        });
        let list = own
            .chain(used().map(|implicit_argument| implicit_argument.parameter.clone()))
            .collect::<Vec<_>>()
            .join(", ");
        writer.extra_arguments.push(
            used().map(|implicit_argument| format!(", {}", implicit_argument.name)).collect(),
        );
        definitions.push((
            format!("fn{index}"),
            format!("{} fn{index}({list}) {{\n{body}}}\n", result.ty),
        ));
    }
    let in_kernel = implicit_arguments
        .into_iter()
        .map(|implicit_argument| (implicit_argument.name, implicit_argument.definition))
        .collect();
    let body = prepend_used_definitions(in_kernel, writer.render_block(&program.body, 1));
    let head = "kernel void generated(global uint *out, global uint *scratch, global const uint *in, uint zero)";
    let text = prepend_used_definitions(definitions, format!("{head} {{\n{body}}}\n"));
    let has_floats = text.contains("float")
        || text
            .as_bytes()
            .array_windows()
            .any(|&[digit, next]| digit.is_ascii_digit() && next == b'f');
    if has_floats { format!("#pragma OPENCL FP_CONTRACT OFF\n{text}") } else { text }
}

/// `text`, after those of the definitions that it needs.
fn prepend_used_definitions(definitions: Vec<(String, String)>, text: String) -> String {
    definitions.into_iter().rfold(text, |text, (name, definition)| {
        if contains_identifier(&text, &name) { definition + &text } else { text }
    })
}

pub fn render_test_file(
    program: &Program,
    expected: &[u32],
    build_options: &str,
    comment: &str,
) -> String {
    let format_numbers = |values: &[u32]| {
        let rows = values
            .chunks(8)
            .map(|row| row.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
        rows.collect::<Vec<_>>().join(" \\\n  ")
    };
    let mut text = String::from("/*!\n");
    // `comment` may quote a driver, and must not end the header or continue a line.
    comment.lines().for_each(|line| {
        writeln!(text, "# {}", line.replace(['*', '\\', '?', '\r'], " ").trim_end()).unwrap()
    });
    let options = if build_options.is_empty() {
        String::new()
    } else {
        format!("build_options: {build_options}\n")
    };
    // A driver that fails to load a kernel may run an earlier one of the same name instead.
    let source = render_source(program);
    let hash = clvet_core::Random::new(0, &format!("{build_options}{source}")).next_u64();
    let kernel = format!("generated_{:08x}", hash as u32);
    let ([x, y, z], cells, items) =
        (program.local_size, expected.len(), program.count_work_items());
    write!(
        text,
        "[config]\nname: generated\nclc_version_min: 12\n{options}\n[test]\nname: result\nkernel_name: {kernel}\n\
         dimensions: 3\nglobal_size: {} {y} {z}\nlocal_size: {x} {y} {z}\n\
         arg_in: 0 buffer uint[{cells}] repeat 0\narg_in: 1 buffer uint[{items}] repeat 0\n\
         arg_in: 2 buffer uint[{}] {}\narg_in: 3 uint 0\narg_out: 0 buffer uint[{cells}] \\\n  {}\n!*/\n\n",
        x * program.group_count,
        program.inputs.len(),
        format_numbers(&program.inputs),
        format_numbers(expected),
    )
    .unwrap();
    text + &source.replacen("generated", &kernel, 1)
}
