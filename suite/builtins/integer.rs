//! The integer functions, with the extended bit operations and the integer dot products.

use super::require_opencl_c_2;
use clvet_core::Scalar::*;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::{clamp_bit_field, order_integer_bounds};
use clvet_elementwise::tables::{self, BuiltinSignature, IntegerSemantics, TypeRole};
use clvet_framework::prelude::*;
use clvet_oracle::integer::{self as oracle};

const ALL: &[Scalar] = &Scalar::INTEGERS;
const UINT: TypeRole = ScalarOf(U32);

/// What the function `name` returns, for its rule.
fn get_result_description(name: &str) -> &'static str {
    match name {
        "abs" => "the magnitude of `x` in the unsigned type",
        "abs_diff" => "the magnitude of the exact difference in the unsigned type",
        "add_sat" => "the exact sum, clamped to the range of the type",
        "sub_sat" => "the exact difference, clamped to the range of the type",
        "hadd" => "half of the exact sum, rounded down",
        "rhadd" => "half of the exact sum, rounded up",
        "clz" => {
            "the number of zero bits above the highest set bit, or the width of the type for 0"
        }
        "ctz" => "the number of zero bits below the lowest set bit, or the width of the type for 0",
        "popcount" => "the number of set bits",
        "mul_hi" => "the upper half of the exact product",
        "mad_hi" => "the upper half of the exact product, plus `c`",
        "mad_sat" => "the exact value of `a * b + c`, clamped to the range of the type",
        "rotate" => "`v` rotated left by `i` modulo the width of the type",
        "max" => "the greater of two integers",
        "min" => "the lesser of two integers",
        "clamp" => "the integer from `minval` to `maxval` that is nearest to `x`",
        "mul24" => "the low 32 bits of the product of two 24-bit integers",
        "mad24" => "the low 32 bits of the product of two 24-bit integers, plus `z`",
        "upsample" => {
            "an integer of twice the width, with `hi` as its upper and `lo` as its lower half"
        }
        "bitfield_insert" => {
            "`base` with the `count` bits from `offset` on replaced by the low bits of `insert`"
        }
        "bitfield_extract_signed" => {
            "the `count` bits of `base` from `offset` on, sign-extended, and 0 if `count` is 0"
        }
        "bitfield_extract_unsigned" => "the `count` bits of `base` from `offset` on, zero-extended",
        "bit_reverse" => "the bits of each component in reverse order",
        "dot" => {
            "the sum of the four products of 8-bit integers, from vectors or from packed words"
        }
        "dot_acc_sat" => {
            "the sum of `acc` and the four products of 8-bit integers, from vectors or from packed words, clamped to the range of the result"
        }
        _ => panic!("{name} has no description"),
    }
}

fn create_case(name: &str, anchor: &'static str) -> Declare {
    let since = match name {
        "clamp" => V1_1,
        "popcount" => V1_2,
        "ctz" => V2_0,
        _ => V1_0,
    };
    let text = format!("`{name}` returns {}.", get_result_description(name));
    let rule = Rule::new(format!("INTEGER_FUNCTION.{name}"), text, spec::c(anchor, since));
    Declare::new(module_path!(), name, rule)
}

/// A function of `arg_count` arguments of `gentype`.
fn create_gentype(name: &str, arg_count: usize, semantics: IntegerSemantics) -> BuiltinSignature {
    BuiltinSignature::call(ALL, name, &[Same; 3][..arg_count], Same, semantics)
}

/// A function whose later arguments can also be scalars.
fn create_with_scalar_args(
    name: &str,
    args: &[TypeRole],
    semantics: IntegerSemantics,
) -> Vec<BuiltinSignature> {
    let scalars =
        BuiltinSignature::call(ALL, name, args, Same, semantics.clone()).with_label("scalar");
    vec![create_gentype(name, args.len(), semantics), scalars]
}

fn declare_functions(registry: &mut Registry) {
    let mut add = |name: &str, create: &dyn Fn(&str) -> Vec<BuiltinSignature>| {
        let anchor = if name.ends_with("24") {
            "table-builtin-fast-integer"
        } else {
            "table-builtin-functions"
        };
        tables::declare_case(registry, create_case(name, anchor), create(name));
    };
    for (name, arg_count, semantics) in [
        ("add_sat", 2, IntegerSemantics::new(oracle::add_sat)),
        ("sub_sat", 2, IntegerSemantics::new(oracle::sub_sat)),
        ("hadd", 2, IntegerSemantics::new(oracle::hadd)),
        ("rhadd", 2, IntegerSemantics::new(oracle::rhadd)),
        ("clz", 1, IntegerSemantics::new(oracle::clz)),
        ("popcount", 1, IntegerSemantics::new(oracle::popcount)),
        ("mul_hi", 2, IntegerSemantics::new(oracle::mad_hi)),
        ("mad_hi", 3, IntegerSemantics::new(oracle::mad_hi)),
        ("mad_sat", 3, IntegerSemantics::new(oracle::mad_sat)),
        ("rotate", 2, IntegerSemantics::new(oracle::rotate)),
    ] {
        add(name, &|name| vec![create_gentype(name, arg_count, semantics.clone())]);
    }
    for (name, args, semantics) in [
        ("max", &[Same, Element][..], IntegerSemantics::new(oracle::max)),
        ("min", &[Same, Element], IntegerSemantics::new(oracle::min)),
        (
            "clamp",
            &[Same, Element, Element],
            IntegerSemantics::new(oracle::clamp).with_domain(order_integer_bounds),
        ),
    ] {
        add(name, &|name| create_with_scalar_args(name, args, semantics.clone()));
    }
    let difference = IntegerSemantics::new(oracle::abs_diff);
    for (name, args) in [("abs", &[Same][..]), ("abs_diff", &[Same, Same])] {
        add(name, &|name| {
            vec![BuiltinSignature::call(ALL, name, args, Unsigned, difference.clone())]
        });
    }
    let mad24_semantics =
        IntegerSemantics::new(oracle::mad24).with_domain(|_, [x, y, z, _]| [x >> 8, y >> 8, z, 0]);
    for (name, args) in [("mul24", &[Same; 2][..]), ("mad24", &[Same; 3])] {
        add(name, &|name| {
            vec![BuiltinSignature::call(&[I32, U32], name, args, Same, mad24_semantics.clone())]
        });
    }
    let upsample_semantics = IntegerSemantics::new(oracle::upsample);
    add("upsample", &|name| {
        vec![BuiltinSignature::call(
            &ALL[..6],
            name,
            &[Same, Unsigned],
            Doubled,
            upsample_semantics.clone(),
        )]
    });
    add("ctz", &|name| {
        vec![
            create_gentype(name, 1, IntegerSemantics::new(oracle::ctz))
                .with_newest_c_version(require_opencl_c_2()),
        ]
    });
}
register_table!(declare_functions);

fn declare_bit_operations(registry: &mut Registry) {
    let requirement =
        requirement::extension("cl_khr_extended_bit_ops").or(requirement::c_version(3, 1));
    let insert = IntegerSemantics::new(oracle::bitfield_insert).with_domain(clamp_bit_field::<2>);
    let signed =
        IntegerSemantics::new(oracle::bitfield_extract_signed).with_domain(clamp_bit_field::<1>);
    let unsigned =
        IntegerSemantics::new(oracle::bitfield_extract_unsigned).with_domain(clamp_bit_field::<1>);
    for (name, args, result, semantics) in [
        ("bitfield_insert", &[Same, Same, UINT, UINT][..], Same, insert),
        ("bitfield_extract_signed", &[Same, UINT, UINT], Signed, signed),
        ("bitfield_extract_unsigned", &[Same, UINT, UINT], Unsigned, unsigned),
        ("bit_reverse", &[Same], Same, IntegerSemantics::new(oracle::bit_reverse)),
    ] {
        let signature = BuiltinSignature::call(ALL, name, args, result, semantics)
            .with_newest_c_version(requirement.clone());
        tables::declare_case(
            registry,
            create_case(name, "table-builtin-extended-bit-operations"),
            [signature],
        );
    }
}
register_table!(declare_bit_operations);

/// Formats the vector of the four bytes of `word`. With `as_char4`, their order would be
/// implementation-defined.
fn format_bytes(word: &str, ty: Scalar) -> String {
    format!("as_{ty}4(convert_uchar4((uint4)({word}) >> (uint4)(0, 8, 16, 24)))")
}

/// The packed and the vector signature of `name` for these types of `factors`.
fn create_dot_signatures(
    name: &str,
    accumulates: bool,
    factors @ [left, right]: [Scalar; 2],
) -> [BuiltinSignature; 2] {
    let signs = factors.map(|ty| if ty == I8 { "s" } else { "u" }).concat();
    let result = oracle::get_dot_result_type(factors);
    let (arg_count, accumulator) = if accumulates { (3, ", $2") } else { (2, "") };
    let signature = |expression: String, label: &str, requirement: Requirement| {
        let semantics = IntegerSemantics::total(move |operands| oracle::dot_4x8(factors, operands));
        let signature = BuiltinSignature::new(
            &[U32],
            expression,
            &[Same, Same, VectorOf(result)][..arg_count],
            VectorOf(result),
            semantics,
        );
        signature
            .with_label(format!("{label}_{signs}"))
            .with_widths(&[1])
            .with_newest_c_version(requirement)
    };
    let packed =
        requirement::extension("cl_khr_integer_dot_product").or(requirement::c_version(3, 1));
    let vectors = requirement::feature("__opencl_c_integer_dot_product_input_4x8bit");
    let (left, right) = (format_bytes("$0", left), format_bytes("$1", right));
    [
        signature(
            format!("{name}_4x8packed_{signs}_{result}($0, $1{accumulator})"),
            "packed",
            packed,
        ),
        signature(format!("{name}({left}, {right}{accumulator})"), "vectors", vectors),
    ]
}

fn declare_dot_products(registry: &mut Registry) {
    for (name, accumulates) in [("dot", false), ("dot_acc_sat", true)] {
        let factors = [[U8, U8], [I8, I8], [U8, I8], [I8, U8]];
        let signatures = factors
            .into_iter()
            .flat_map(|factors| create_dot_signatures(name, accumulates, factors));
        tables::declare_case(registry, create_case(name, "table-builtin-functions"), signatures);
    }
}
register_table!(declare_dot_products);
