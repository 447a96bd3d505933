//! Expressions, lvalues and types as OpenCL C.

use crate::ast::*;
use clvet_core::{LiteralStyle, Type, format_literal};

pub fn render_name(program: &Program, variable: usize) -> String {
    match program.variables[variable].storage {
        Storage::PRIVATE => format!("v{variable}"),
        Storage::Pointer => format!("p{variable}"),
        Storage::LOCAL => format!("l{variable}"),
        Storage::Memory(_) => "shared".into(),
        Storage::Totals => "totals".into(),
    }
}

pub fn render_declaration(ty: &Ty, declarator: &str) -> String {
    match ty {
        Ty::Primitive(ty) => format!("{ty} {declarator}"),
        Ty::Record(index) => format!("T{index} {declarator}"),
        Ty::Array(element, count) => render_declaration(element, &format!("{declarator}[{count}]")),
    }
}

/// An initialiser. The omitted members of an aggregate are zero too.
pub fn render_zero(program: &Program, ty: &Ty) -> String {
    match ty {
        Ty::Primitive(ty) => render_expression(program, &Expr::splat(*ty, 0)),
        Ty::Array(element, _) => format!("{{{}}}", render_zero(program, element)),
        Ty::Record(index) => {
            format!("{{{}}}", render_zero(program, &program.records[*index].fields[0]))
        }
    }
}

pub fn render_lvalue(program: &Program, lvalue: &Lvalue) -> String {
    let mut text = render_name(program, lvalue.variable);
    if program.variables[lvalue.variable].storage == Storage::Pointer {
        text = format!("(*{text})");
    }
    text.extend(lvalue.path.iter().map(|step| match step {
        Step::Field(field) => format!(".f{field}"),
        Step::Index(index) => format!("[{}]", render_expression(program, index)),
        Step::Lane(lane) => format!(".s{lane:x}"),
    }));
    text
}

/// An expression where it needs no parentheses around it.
pub fn render_expression(program: &Program, expr: &Expr) -> String {
    render_with_precedence(program, expr).0
}

pub fn render_operand(program: &Program, expr: &Expr) -> String {
    match render_with_precedence(program, expr) {
        (text, true) => format!("({text})"),
        (text, false) => text,
    }
}

/// The text, and whether it binds less tightly than a cast.
fn render_with_precedence(program: &Program, Expr { ty, node }: &Expr) -> (String, bool) {
    let format_lane = |bits| format_literal(ty.scalar, bits, LiteralStyle::Decimal);
    let (op, operands) = match node {
        Node::Apply(op, operands) => (op, operands),
        Node::Load(from) => return (render_lvalue(program, from), false),
        Node::KernelValue(kernel_value) => {
            return (render_kernel_value(program, *kernel_value), false);
        }
        Node::Constant(bits) if ty.width == 1 => return (format_lane(bits[0]), false),
        Node::Constant(bits) => {
            let distinct = if bits.iter().all(|lane| *lane == bits[0]) { &bits[..1] } else { bits };
            let lanes: Vec<_> = distinct.iter().map(|&lane| format_lane(lane)).collect();
            return (format!("({ty})({})", lanes.join(", ")), false);
        }
    };
    let render_nth_operand = |index: usize| render_operand(program, &operands[index]);
    let list = || {
        operands
            .iter()
            .map(|operand| render_expression(program, operand))
            .collect::<Vec<_>>()
            .join(", ")
    };
    // A narrow scalar is promoted to `int`, in which an unsigned product could overflow.
    let is_narrow = matches!(ty, Type { width: 1, scalar } if scalar.bytes() < 4);
    let widen = if is_narrow && !ty.scalar.is_signed_integer() { "(uint)" } else { "" };
    let unparenthesized = match op {
        Op::Arithmetic(symbol) => {
            format!("{widen}{} {symbol} {}", render_nth_operand(0), render_nth_operand(1))
        }
        Op::Compare(symbol) | Op::Logic(symbol) => {
            format!("{} {symbol} {}", render_nth_operand(0), render_nth_operand(1))
        }
        Op::Complement => format!("~{}", render_nth_operand(0)),
        Op::Conditional => format!(
            "{} ? {} : {}",
            render_nth_operand(0),
            render_nth_operand(1),
            render_nth_operand(2)
        ),
        Op::Builtin(name) => return (format!("{name}({})", list()), false),
        Op::Convert { saturated } => {
            return (
                format!("convert_{ty}{}({})", if *saturated { "_sat" } else { "" }, list()),
                false,
            );
        }
        Op::Reinterpret => return (format!("as_{ty}({})", list()), false),
        Op::Construct => return (format!("({ty})({})", list()), false),
        Op::Swizzle(components) => {
            let vector = if matches!(operands[0].node, Node::Load(_)) {
                list()
            } else {
                format!("({})", list())
            };
            return (
                format!(
                    "{vector}.s{}",
                    components.iter().map(|component| format!("{component:x}")).collect::<String>()
                ),
                false,
            );
        }
    };
    if is_narrow { (format!("({ty})({unparenthesized})"), false) } else { (unparenthesized, true) }
}

fn render_kernel_value(program: &Program, kernel_value: KernelValue) -> String {
    match kernel_value {
        KernelValue::LocalLinearId => "me".into(),
        KernelValue::LocalId(dimension) => format!("(uint)get_local_id({dimension})"),
        KernelValue::GroupId => "(uint)get_group_id(0)".into(),
        KernelValue::GroupSize => format!("{}u", program.get_group_size()),
        KernelValue::Zero => "zero".into(),
        KernelValue::Input(index) => format!("in[{index}]"),
    }
}
