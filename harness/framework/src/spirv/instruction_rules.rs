//! The rule of each instruction that tables of tests are generated from.

use crate::spec::{self, Clause, Rule, V1_2, V2_2};

/// The clause of the environment's table of error bounds.
pub const ERROR_BOUNDS: Clause = spec::env("ulp_values_for_math_instructions", V1_2);

/// The clause that defines the instruction `name`, such as `OpIAdd` or `std.acos`.
pub fn create_definition_clause(name: &str) -> Clause {
    match name.strip_prefix("std.") {
        Some(name) => spec::opencl_std("", V1_2).with_anchor(name.to_owned()),
        None => spec::spirv("", V1_2).with_anchor(name.to_owned()),
    }
}

/// The rule that the instruction `name`, such as `OpIAdd` or `std.s_abs`, has its defined result.
///
/// # Panics
///
/// If this file has no description of `name`.
pub fn create_instruction_rule(name: &str) -> Rule {
    let (description, clause) = if let Some(bound) = describe_error_bound(name) {
        (bound.into(), ERROR_BOUNDS)
    } else if name == "OpGroupNonUniformRotateKHR" {
        let description = "returns the value of the lane that is `Delta` higher, modulo the \
                           maximum sub-group size or within the cluster";
        (description.into(), spec::env("_cl_khr_subgroup_rotate", V1_2))
    } else {
        let description = if let Some(name) = name.strip_prefix("std.") {
            describe_opencl_std(name)
        } else if let Some(name) = name.strip_prefix("OpGroup") {
            describe_group_instruction(name)
        } else {
            describe_core_instruction(name).map(String::from).or_else(|| describe_comparison(name))
        };
        let description = description.unwrap_or_else(|| panic!("{name} has no description"));
        (description, create_definition_clause(name))
    };
    let name = name.trim_start_matches("std.");
    Rule::new(format!("SPIRV_INSTRUCTION.{name}"), format!("`{name}` {description}."), clause)
}

/// The rule for the instruction `name` as the operation of `OpSpecConstantOp`.
pub fn create_spec_constant_op_rule(name: &str) -> Rule {
    let text = format!(
        "`OpSpecConstantOp` accepts the opcode of `{name}`, and has the result of that \
         instruction for the specialized values of its operands."
    );
    Rule::new(format!("SPIRV_SPEC_CONSTANT_OP.{name}"), text, spec::spirv("OpSpecConstantOp", V2_2))
}

fn describe_core_instruction(name: &str) -> Option<&'static str> {
    Some(match name {
        "OpIAdd" => "returns the low bits of the sum",
        "OpISub" => "returns the low bits of the difference",
        "OpIMul" => "returns the low bits of the product",
        "OpSNegate" => "returns the low bits of 0 minus its operand",
        "OpUDiv" => "returns the unsigned quotient, rounded toward zero",
        "OpSDiv" => "returns the signed quotient, rounded toward zero",
        "OpUMod" => "returns the remainder of unsigned division",
        "OpSRem" | "OpFRem" => "returns the remainder that has the sign of the dividend",
        "OpSMod" | "OpFMod" => "returns the remainder that has the sign of the divisor",
        "OpIAddCarry" => "returns a structure of the low bits of the sum and the carry",
        "OpISubBorrow" => "returns a structure of the low bits of the difference and the borrow",
        "OpUMulExtended" => {
            "returns a structure of the low and high halves of the unsigned product"
        }
        "OpSMulExtended" => "returns a structure of the low and high halves of the signed product",
        "OpUDot" => "returns the dot product of two unsigned vectors",
        "OpSDot" => "returns the dot product of two signed vectors",
        "OpSUDot" => "returns the dot product of a signed and an unsigned vector",
        "OpUDotAccSat" => {
            "adds the dot product of two unsigned vectors to `Accumulator`, with saturation"
        }
        "OpSDotAccSat" => {
            "adds the dot product of two signed vectors to `Accumulator`, with saturation"
        }
        "OpSUDotAccSat" => {
            "adds the dot product of a signed and an unsigned vector to `Accumulator`, with saturation"
        }
        "OpShiftLeftLogical" => "shifts left by a count of any integer width, and fills with zeros",
        "OpShiftRightLogical" => {
            "shifts right by a count of any integer width, and fills with zeros"
        }
        "OpShiftRightArithmetic" => {
            "shifts right by a count of any integer width, and fills with the sign bit"
        }
        "OpBitwiseAnd" => "returns the bits that are set in both operands",
        "OpBitwiseOr" => "returns the bits that are set in at least one operand",
        "OpBitwiseXor" => "returns the bits that are set in exactly one operand",
        "OpNot" => "inverts every bit",
        "OpBitCount" => {
            "returns the number of set bits in its `Result Type`, whose width may differ from that of `Base`"
        }
        "OpBitReverse" => "reverses the order of the bits",
        "OpBitFieldInsert" => {
            "replaces `Count` bits of `Base` at `Offset` with the low bits of `Insert`"
        }
        "OpBitFieldSExtract" => "returns `Count` bits of `Base` from `Offset`, sign-extended",
        "OpBitFieldUExtract" => "returns `Count` bits of `Base` from `Offset`, zero-extended",
        "OpUConvert" => "truncates or zero-extends an integer",
        "OpSConvert" => "truncates or sign-extends an integer",
        "OpSatConvertSToU" => "clamps a signed integer to the range of the unsigned result",
        "OpSatConvertUToS" => "clamps an unsigned integer to the range of the signed result",
        "OpConvertFToU" => "rounds a floating-point number toward zero to an unsigned integer",
        "OpConvertFToS" => "rounds a floating-point number toward zero to a signed integer",
        "OpBitcast" => "preserves every bit, with lower-numbered components in the lower bits",
        "OpLogicalAnd" => "is true exactly where both operands are true",
        "OpLogicalOr" => "is true exactly where at least one operand is true",
        "OpLogicalEqual" => "is true exactly where both Boolean operands have the same value",
        "OpLogicalNotEqual" => "is true exactly where the Boolean operands differ",
        "OpLogicalNot" => "is true exactly where its operand is false",
        "OpAny" => "is true exactly if at least one component is true",
        "OpAll" => "is true exactly if every component is true",
        "OpSelect" => {
            "returns the first object where the condition is true, and the second elsewhere"
        }
        "OpLessOrGreater" => "is true exactly where the operands differ and neither is a NaN",
        "OpOrdered" => "is true exactly where neither operand is a NaN",
        "OpUnordered" => "is true exactly where at least one operand is a NaN",
        "OpIsNan" => "is true exactly for a NaN",
        "OpIsInf" => "is true exactly for an infinity",
        "OpIsFinite" => "is false exactly for an infinity and a NaN",
        "OpIsNormal" => "is false exactly for a zero, a subnormal number, an infinity and a NaN",
        "OpSignBitSet" => "is true exactly where the sign bit is set",
        "OpAtomicExchange" => "atomically stores `Value` and returns the previous value",
        "OpAtomicIIncrement" => "atomically adds 1 and returns the previous value",
        "OpAtomicIDecrement" => "atomically subtracts 1 and returns the previous value",
        "OpAtomicIAdd" => "atomically adds `Value` and returns the previous value",
        "OpAtomicISub" => "atomically subtracts `Value` and returns the previous value",
        "OpAtomicSMin" => "atomically stores the signed minimum and returns the previous value",
        "OpAtomicUMin" => "atomically stores the unsigned minimum and returns the previous value",
        "OpAtomicSMax" => "atomically stores the signed maximum and returns the previous value",
        "OpAtomicUMax" => "atomically stores the unsigned maximum and returns the previous value",
        "OpAtomicAnd" => "atomically stores the bitwise AND and returns the previous value",
        "OpAtomicOr" => "atomically stores the bitwise OR and returns the previous value",
        "OpAtomicXor" => "atomically stores the bitwise XOR and returns the previous value",
        "OpAtomicCompareExchange" | "OpAtomicCompareExchangeWeak" => {
            "atomically stores `Value` exactly if the object equals `Comparator`, and returns the previous value"
        }
        _ => return None,
    })
}

fn describe_comparison(name: &str) -> Option<String> {
    let operand_kinds = [
        ("OpFOrd", "floating-point numbers, and is false if either is a NaN"),
        ("OpFUnord", "floating-point numbers, and is true if either is a NaN"),
        ("OpI", "integers"),
        ("OpU", "unsigned integers"),
        ("OpS", "signed integers"),
    ];
    let (relation, operands) = operand_kinds
        .into_iter()
        .find_map(|(prefix, operands)| Some((name.strip_prefix(prefix)?, operands)))?;
    let operator = match relation {
        "Equal" => "==",
        "NotEqual" => "!=",
        "LessThan" => "<",
        "LessThanEqual" => "<=",
        "GreaterThan" => ">",
        "GreaterThanEqual" => ">=",
        _ => return None,
    };
    Some(format!("evaluates `x {operator} y` for {operands}"))
}

/// `name` lacks the prefix `OpGroup`.
fn describe_group_instruction(name: &str) -> Option<String> {
    let (name, work_items) = match name.strip_prefix("NonUniform") {
        Some(name) => (name, "the active work-items of the sub-group"),
        None => (name, "the work-items of the group"),
    };
    let describe_fold = |result: &str| {
        format!(
            "returns the {result} over {work_items}, or over those that its scan or cluster selects"
        )
    };
    Some(match name {
        "IAdd" | "FAdd" => describe_fold("sum"),
        "IMul" | "FMul" => describe_fold("product"),
        "UMin" | "SMin" | "FMin" => describe_fold("minimum"),
        "UMax" | "SMax" | "FMax" => describe_fold("maximum"),
        "BitwiseAnd" => describe_fold("bitwise AND"),
        "BitwiseOr" => describe_fold("bitwise OR"),
        "BitwiseXor" => describe_fold("bitwise XOR"),
        "LogicalAnd" => describe_fold("logical AND"),
        "LogicalOr" => describe_fold("logical OR"),
        "LogicalXor" => describe_fold("logical XOR"),
        "All" => format!("is true exactly if the predicate is true in all of {work_items}"),
        "Any" => format!("is true exactly if the predicate is true in any of {work_items}"),
        "AllEqual" => format!("is true exactly if the values of {work_items} compare equal"),
        "Elect" => format!("is true only in the lowest of {work_items}"),
        "Broadcast" => format!("returns the value of the identified work-item to {work_items}"),
        "BroadcastFirst" => format!("returns the value of the lowest of {work_items}"),
        "Ballot" => {
            format!("sets the bits of exactly those of {work_items} whose predicate is true")
        }
        "InverseBallot" => "returns the work-item's own bit of `Value`".into(),
        "BallotBitExtract" => "returns the bit `Index` of `Value`".into(),
        "BallotBitCount" => {
            "counts the set bits of `Value` that belong to the sub-group, or to its scan".into()
        }
        "BallotFindLSB" => {
            "returns the index of the lowest set bit of `Value` that belongs to the sub-group"
                .into()
        }
        "BallotFindMSB" => {
            "returns the index of the highest set bit of `Value` that belongs to the sub-group"
                .into()
        }
        "Shuffle" => "returns the value of the active lane `Id`".into(),
        "ShuffleXor" => {
            "returns the value of the active lane whose ID is the work-item's own XOR `Mask`".into()
        }
        "ShuffleUp" => "returns the value of the active lane that is `Delta` lower".into(),
        "ShuffleDown" => "returns the value of the active lane that is `Delta` higher".into(),
        _ => return None,
    })
}

fn describe_opencl_std(name: &str) -> Option<String> {
    let (operation, operands) = match name.split_at_checked(2)? {
        ("s_", operation) => (operation, ", for signed operands"),
        ("u_", operation) => (operation, ", for unsigned operands"),
        _ => (name, ""),
    };
    let description = match operation {
        "abs" => "returns the magnitude of `x`",
        "abs_diff" => "returns the magnitude of `x - y` without overflow",
        "add_sat" => "returns `x + y` with saturation",
        "sub_sat" => "returns `x - y` with saturation",
        "hadd" => "returns `(x + y) >> 1` without overflow",
        "rhadd" => "returns `(x + y + 1) >> 1` without overflow",
        "max" | "fmax_common" => "returns the greater operand",
        "min" | "fmin_common" => "returns the lesser operand",
        "clamp" => "limits `x` to the range from `minval` to `maxval`",
        "mul_hi" => "returns the high half of `x * y`",
        "mad_hi" => "adds the third operand to the high half of the product of the first two",
        "mad_sat" => "returns the exact `x * y + z` with saturation",
        "mul24" => "returns the low 32 bits of the product of two 24-bit factors",
        "mad24" => "adds `z` to the low 32 bits of the product of two 24-bit factors",
        "upsample" => "concatenates `hi` and `lo` into an integer of twice their width",
        "clz" => "returns the number of leading zero bits, which is the width for 0",
        "ctz" => "returns the number of trailing zero bits, which is the width for 0",
        "popcount" => "returns the number of set bits",
        "rotate" => "rotates left by the count modulo the width",
        "bitselect" => {
            "takes each bit from `b` where that bit of `c` is set, and from `a` elsewhere"
        }
        "select" => {
            "returns `b` where a scalar `c` is not 0 or a component of `c` has its highest bit set, and `a` elsewhere"
        }
        "fclamp" => "equals `fmin(fmax(x, minval), maxval)`, also where an operand is a NaN",
        "sign" => {
            "returns 1 for a positive `x`, -1 for a negative one, a zero unchanged, and 0 for a NaN"
        }
        "step" => "returns 0 where `x < edge` is true, and 1 elsewhere, also for a NaN",
        "nan" => "returns a quiet NaN for every code",
        "vload_half" | "vload_halfn" => {
            "reads consecutive halves at the offset and widens them exactly"
        }
        "vloada_halfn" => {
            "reads an aligned vector of halves, with a stride of 4 for 3 components, and widens it exactly"
        }
        "vstore_half" | "vstore_halfn" | "vstorea_halfn" => {
            "stores its data as halves, rounded to nearest even"
        }
        "vstore_half_r" | "vstore_halfn_r" | "vstorea_halfn_r" => {
            "stores its data as halves, rounded in the given mode"
        }
        "shuffle" => "returns the components of `x` that the low bits of the mask select",
        "shuffle2" => "returns the components of `x` and `y` that the low bits of the mask select",
        _ => return None,
    };
    Some(format!("{description}{operands}"))
}

/// For the instructions of [`ERROR_BOUNDS`] that are not math functions.
fn describe_error_bound(name: &str) -> Option<&'static str> {
    Some(match name {
        "OpDot" => {
            "on n components of magnitude up to m is within (2n - 1) m^2 epsilon of the exact dot product"
        }
        "std.cross" => {
            "on components of magnitude up to m is within 3 m^2 epsilon of the exact cross product"
        }
        "std.degrees" | "std.radians" => "is within 2 ulp of the exact result",
        "std.mix" => "on `float` is within 0.001 of `x + (y - x) * a`",
        "std.smoothstep" => "on `float` is within 0.00001 of the exact Hermite interpolation",
        "std.distance" => {
            "on n components is within 2n ulp of the exact distance for `half`, 2.5 + 2n for `float` and 5.5 + 2n for `double`"
        }
        "std.length" => {
            "on n components is within 0.25 + n/2 ulp of the exact length for `half`, 2.75 + n/2 for `float` and 5.5 + n for `double`"
        }
        "std.normalize" => {
            "on n components is within 1 + n ulp of the exact unit vector for `half`, 2 + n for `float` and 4.5 + n for `double`"
        }
        "std.fast_distance" => "on n components is within 8191.5 + 2n ulp of the exact distance",
        "std.fast_length" => "on n components is within 8191.5 + n ulp of the exact length",
        "std.fast_normalize" => "on n components is within 8192 + n ulp of the exact unit vector",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_links_to_the_definition_or_to_the_error_bounds() {
        let anchors = ["OpIAdd", "std.s_abs", "std.mix"].map(|name| {
            create_instruction_rule(name).clause.format_url().split_once('#').unwrap().1.to_owned()
        });
        assert_eq!(anchors, ["OpIAdd", "s_abs", "ulp_values_for_math_instructions"]);
    }

    #[test]
    fn a_comparison_is_described_from_its_name() {
        assert_eq!(
            create_instruction_rule("OpULessThanEqual").text(),
            "`OpULessThanEqual` evaluates `x <= y` for unsigned integers."
        );
    }
}
