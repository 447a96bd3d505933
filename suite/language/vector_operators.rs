//! Operators on vectors: scalar widening, evaluation of operands, and result types.
//!
//! Each result is stored as its expected type, so a vector of another type does not build.

use super::vectors::{Topic, declare_topics};
use super::{
    LANGUAGE_COMPOUND_ASSIGNMENT, LANGUAGE_INCREMENT, LANGUAGE_SCALAR_WIDENING, LANGUAGE_SHIFT,
};
use clvet_framework::prelude::*;
use clvet_framework::probe::{ProbeBuilder, Variable, wrap_integer};

rules! {
    /// An operator on vectors applies to each component, and has the result type that OpenCL C
    /// defines for it.
    LANGUAGE_VECTOR_OPERATORS: c("operators", V1_0);
    /// A scalar that is assigned or cast to a vector is converted to the element type, toward zero
    /// for integers, and replicated.
    LANGUAGE_SCALAR_TO_VECTOR: c("explicit-casts", V1_0);
    /// A `bool` that is cast to an integer vector sets all bits if it is true, and none if it is
    /// false.
    LANGUAGE_BOOL_TO_VECTOR: c("explicit-casts", V1_0);
    /// A comparison of vectors yields -1 or 0 in each component, as signed integers of the size of
    /// the operands' elements.
    LANGUAGE_VECTOR_COMPARISON: c("operators-relational", V1_0);
    /// On vectors, `&&`, `||` and `!` compare each component with zero, and yield -1 or 0 as signed
    /// integers of the same size.
    LANGUAGE_VECTOR_LOGIC: c("operators-logical", V1_0);
    /// `?:` selects each component by the top bit of a vector condition, or a whole operand by
    /// whether a scalar condition is nonzero.
    LANGUAGE_VECTOR_SELECTION: c("operators-ternary-selection", V1_1);
    /// On vectors, `&&`, `||` and the comma evaluate both operands, while `sizeof` and `vec_step`
    /// evaluate none.
    LANGUAGE_VECTOR_EVALUATION: c("operators-logical", V1_1);
}

fn declare_cases(registry: &mut Registry) {
    let topics: [(_, Topic, _); 10] = [
        ("widening", widening, LANGUAGE_SCALAR_WIDENING),
        ("from_scalar", from_scalar, LANGUAGE_SCALAR_TO_VECTOR),
        ("from_bool", from_bool, LANGUAGE_BOOL_TO_VECTOR),
        ("comparison", comparison, LANGUAGE_VECTOR_COMPARISON),
        ("logical", logical, LANGUAGE_VECTOR_LOGIC),
        ("ternary", ternary, LANGUAGE_VECTOR_SELECTION),
        ("evaluation", evaluation, LANGUAGE_VECTOR_EVALUATION),
        ("compound", compound, LANGUAGE_COMPOUND_ASSIGNMENT),
        ("increment", increment, LANGUAGE_INCREMENT),
        ("shift", shift, LANGUAGE_SHIFT),
    ];
    let case = |name: &str| Declare::new(module_path!(), name, LANGUAGE_VECTOR_OPERATORS);
    declare_topics(registry, case, &topics, |topic, scalar| {
        !(scalar.is_float() && matches!(topic, "from_bool" | "increment" | "shift"))
    });
}
register_table!(declare_cases);

/// One component of `left operator right`, where both have the type `scalar`.
fn apply_operator(operator: &str, scalar: Scalar, left: i128, right: i128) -> i128 {
    let (to_mask, count) =
        (|is_true: bool| -i128::from(is_true), right & i128::from(scalar.bits() - 1));
    match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left.wrapping_mul(right),
        "/" => left / right,
        "%" => left % right,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "<<" => left << count,
        ">>" => left >> count,
        "<" => to_mask(left < right),
        "<=" => to_mask(left <= right),
        ">" => to_mask(left > right),
        ">=" => to_mask(left >= right),
        "==" => to_mask(left == right),
        "!=" => to_mask(left != right),
        "&&" => to_mask(left != 0 && right != 0),
        "||" => to_mask(left != 0 || right != 0),
        _ => unreachable!("{operator} is not a binary operator"),
    }
}

/// The components of an operand once it is converted and widened to `ty`.
fn widen_operand(operand: &Variable, ty: Type) -> Vec<i128> {
    operand
        .components
        .iter()
        .cycle()
        .take(ty.width)
        .map(|&component| wrap_integer(ty.scalar, component))
        .collect()
}

fn compute_result(operator: &str, ty: Type, left: &Variable, right: &Variable) -> Vec<i128> {
    let pairs = widen_operand(left, ty).into_iter().zip(widen_operand(right, ty));
    pairs.map(|(left, right)| apply_operator(operator, ty.scalar, left, right)).collect()
}

/// Expects `left operator right` to work on components of `ty`, and to have the type `result`.
fn expect_binary(
    builder: &mut ProbeBuilder,
    (ty, result): (Type, Type),
    left: &Variable,
    operator: &str,
    right: &Variable,
) {
    builder.expect(
        result,
        format_args!("{left} {operator} {right}"),
        &compute_result(operator, ty, left, right),
    );
}

/// Declares nonzero components whose sums and products fit every signed type.
fn declare_small(builder: &mut ProbeBuilder, ty: Type) -> Variable {
    builder.declare_variable(ty, |random| {
        *[-1, 1].choose(random).unwrap() * random.random_range(1..=11) as i128
    })
}

/// The result type of a comparison of `ty`.
fn get_mask_type(ty: Type) -> Type {
    ty.scalar.signed().times(ty.width)
}

/// Floating-point division is inexact, and integer division takes long to compile.
fn list_arithmetic_operators(builder: &ProbeBuilder, ty: Type) -> &'static [&'static str] {
    match ty.scalar.is_float() {
        true => &["+", "-", "*"],
        false if ty.width > 4 && builder.depth == Depth::Quick => &["+", "-", "*", "&", "|", "^"],
        false => &["+", "-", "*", "&", "|", "^", "/", "%"],
    }
}

fn widening(builder: &mut ProbeBuilder, ty: Type) {
    let (vector, same_rank) =
        (declare_small(builder, ty), declare_small(builder, ty.scalar.times(1)));
    let lower_rank = declare_small(builder, Scalar::I8.times(1));
    for (index, operator) in list_arithmetic_operators(builder, ty).iter().enumerate() {
        let (first, second) =
            if index % 2 == 0 { (&same_rank, &lower_rank) } else { (&lower_rank, &same_rank) };
        expect_binary(builder, (ty, ty), &vector, operator, first);
        expect_binary(builder, (ty, ty), second, operator, &vector);
    }
}

fn from_scalar(builder: &mut ProbeBuilder, ty: Type) {
    let byte = builder.declare_random(Scalar::U8.times(1));
    let min = if ty.scalar.is_signed_integer() { -500 } else { 0 };
    let quarters = builder
        .declare_variable(Scalar::F32.times(1), |random| min + random.random_range(0..500) as i128);
    builder.add_line(format_args!("{ty} assigned = {byte};"));
    builder.expect(ty, "assigned", &widen_operand(&byte, ty));
    builder.expect(ty, format_args!("({ty}){byte}"), &widen_operand(&byte, ty));
    let (factor, divisor) = if ty.scalar.is_float() { ("1.0f", 1) } else { ("0.25f", 4) };
    builder.add_line(format_args!("float fraction = {quarters} * {factor};"));
    builder.expect(
        ty,
        format_args!("({ty})fraction"),
        &vec![quarters.components[0] / divisor; ty.width],
    );
}

fn from_bool(builder: &mut ProbeBuilder, ty: Type) {
    let (if_false, if_true) = (
        builder.declare_variable(ty.scalar.times(1), |_| 0),
        declare_small(builder, ty.scalar.times(1)),
    );
    builder.add_line(format_args!("bool no = {if_false}, yes = {if_true};"));
    builder.expect(ty, format_args!("({ty})yes"), &vec![-1; ty.width]);
    builder.expect(ty, format_args!("({ty})no"), &vec![0; ty.width]);
}

fn comparison(builder: &mut ProbeBuilder, ty: Type) {
    let near_zero = |random: &mut Random| random.random_range(0..4) as i128 - 1;
    let (vector, scalar_operand) = (
        builder.declare_variable(ty, near_zero),
        builder.declare_variable(ty.scalar.times(1), near_zero),
    );
    for (index, operator) in ["<", "<=", ">", ">=", "==", "!="].into_iter().enumerate() {
        let (left, right) =
            if index % 2 == 0 { (&vector, &scalar_operand) } else { (&scalar_operand, &vector) };
        expect_binary(builder, (ty, get_mask_type(ty)), left, operator, right);
    }
}

/// Declares components that are zero or have one bit set, which a test of only some bits misses.
fn declare_predicates(builder: &mut ProbeBuilder, ty: Type) -> Variable {
    let bits = if ty.scalar.is_float() { 11 } else { ty.scalar.bits() as usize };
    builder.declare_variable(ty, |random| {
        (random.random_range(0..2) as i128) << random.random_range(0..bits)
    })
}

fn logical(builder: &mut ProbeBuilder, ty: Type) {
    let (left, right, scalar_operand) = (
        declare_predicates(builder, ty),
        declare_predicates(builder, ty),
        declare_predicates(builder, ty.scalar.times(1)),
    );
    let types = (ty, get_mask_type(ty));
    expect_binary(builder, types, &left, "&&", &right);
    expect_binary(builder, types, &left, "||", &right);
    expect_binary(builder, types, &scalar_operand, "&&", &right);
    expect_binary(builder, types, &left, "||", &scalar_operand);
    let negated: Vec<_> =
        left.components.iter().map(|&component| -i128::from(component == 0)).collect();
    builder.expect(get_mask_type(ty), format_args!("!{left}"), &negated);
}

fn ternary(builder: &mut ProbeBuilder, ty: Type) {
    let (first, second, scalar_operand) = (
        builder.declare_random(ty),
        builder.declare_random(ty),
        builder.declare_random(ty.scalar.times(1)),
    );
    let (signed, unsigned) = (
        builder.declare_random(get_mask_type(ty)),
        builder.declare_random(ty.scalar.unsigned().times(ty.width)),
    );
    let flag = declare_predicates(builder, Scalar::I32.times(1));
    for (condition, if_true, if_false) in [
        (&signed, &first, &second),
        (&unsigned, &scalar_operand, &second),
        (&signed, &first, &scalar_operand),
        (&flag, &first, &second),
        (&flag, &scalar_operand, &second),
    ] {
        let is_true = |component: usize| match condition.components[..] {
            [flag] => flag != 0,
            _ => wrap_integer(ty.scalar.signed(), condition.components[component]) < 0,
        };
        let choose = |component| {
            widen_operand(if is_true(component) { if_true } else { if_false }, ty)[component]
        };
        let chosen: Vec<_> = (0..ty.width).map(choose).collect();
        builder.expect(ty, format_args!("{condition} ? {if_true} : {if_false}"), &chosen);
    }
}

fn evaluation(builder: &mut ProbeBuilder, ty: Type) {
    let (zeros, nonzero, mask) =
        (builder.declare_variable(ty, |_| 0), declare_small(builder, ty), get_mask_type(ty));
    builder.add_line("int steps = 0;");
    builder.expect(mask, format_args!("{zeros} && (steps += 1, {nonzero})"), &vec![0; ty.width]);
    builder.expect(mask, format_args!("{nonzero} || (steps += 2, {zeros})"), &vec![-1; ty.width]);
    builder.expect(ty, format_args!("(steps += 4, {zeros}, {nonzero})"), &nonzero.components);
    builder.expect_int(format_args!("sizeof(steps += 8, {nonzero} + {nonzero})"), ty.bytes());
    builder.expect_int(format_args!("vec_step((steps += 16, {nonzero} < {nonzero}))"), ty.slots());
    builder.expect_int("steps", 7);
}

fn compound(builder: &mut ProbeBuilder, ty: Type) {
    let (start, vector, scalar_operand) = (
        declare_small(builder, ty),
        declare_small(builder, ty),
        declare_small(builder, ty.scalar.times(1)),
    );
    builder.add_line(format_args!("{ty} target;"));
    for (index, operator) in list_arithmetic_operators(builder, ty).iter().enumerate() {
        let right = if (index + ty.width).is_multiple_of(2) { &vector } else { &scalar_operand };
        builder.add_line(format_args!("target = {start}; target {operator}= {right};"));
        builder.expect(ty, "target", &compute_result(operator, ty, &start, right));
    }
    let (mut components, difference) =
        (start.components.clone(), compute_result("-", ty, &start, &scalar_operand));
    components[..2].copy_from_slice(&difference[..2]);
    builder.add_line(format_args!("target = {start};"));
    builder.expect(
        ty.scalar.times(2),
        format_args!("target.yx -= {scalar_operand}"),
        &[components[1], components[0]],
    );
    builder.expect(ty, "target", &components);
}

fn increment(builder: &mut ProbeBuilder, ty: Type) {
    let vector = declare_small(builder, ty);
    let add_step =
        |step: i128| vector.components.iter().map(|component| component + step).collect::<Vec<_>>();
    for (before, after, step) in [("", "++", 0), ("++", "", 2), ("", "--", 2), ("--", "", 0)] {
        builder.expect(ty, format_args!("{before}{vector}{after}"), &add_step(step));
    }
    builder.add_line(format_args!("{vector}.y++;"));
    let mut components = add_step(0);
    components[1] += 1;
    builder.expect(ty, &vector, &components);
}

fn shift(builder: &mut ProbeBuilder, ty: Type) {
    let (vector, counts, count) = (
        builder.declare_random(ty),
        builder.declare_random(ty),
        builder.declare_random(ty.scalar.times(1)),
    );
    for operator in ["<<", ">>"] {
        expect_binary(builder, (ty, ty), &vector, operator, &counts);
        expect_binary(builder, (ty, ty), &vector, operator, &count);
    }
    builder.add_line(format_args!("{ty} left = {vector}, right = {vector};"));
    builder.expect(
        ty,
        format_args!("left <<= {count}"),
        &compute_result("<<", ty, &vector, &count),
    );
    builder.expect(
        ty,
        format_args!("right >>= {counts}"),
        &compute_result(">>", ty, &vector, &counts),
    );
}
