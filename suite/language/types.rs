//! The sizes and alignments of the built-in types.

use super::LANGUAGE_TYPE_ALIGNMENT;
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::constant_arguments;
use clvet_framework::probe::{
    BuildMode, Probe, ProbeBuilder, create_probe, format_typed_literal, get_kernel_requirement,
    run_probes,
};

rules! {
    /// The size, the alignment as a member and the `vec_step` of a built-in type are those of its
    /// components, where 3 components count as 4.
    LANGUAGE_TYPE_SIZE: c("alignment-of-types", V1_0);
}

fn expect_size(builder: &mut ProbeBuilder, ty: Type) {
    builder.add_line(format_args!("{ty} one, many[5];"));
    builder.add_line(format_args!("struct {{ char before; {ty} member; char after; }} outer;"));
    builder.expect_int(format_args!("sizeof({ty})"), ty.bytes());
    builder.expect_int("sizeof one", ty.bytes());
    builder.expect_int("sizeof many", 5 * ty.bytes());
    builder.expect_int("(char *)&many[3] - (char *)many", 3 * ty.bytes());
    builder.expect_int("(char *)&outer.member - (char *)&outer", ty.bytes());
    builder.expect_int("sizeof outer", 3 * ty.bytes());
    builder.expect_int(format_args!("vec_step({ty})"), ty.slots());
    builder.expect_int("vec_step(one)", ty.slots());
}

fn sizes(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    run_probes(t, BuildMode::Optimized, subcases)
}
register!(
    sizes,
    rule: LANGUAGE_TYPE_SIZE,
    requires: [requirement::compiler()],
    batch: scalars(Scalar::ALL)
        .cross(widths())
        .map(|(scalar, width)| scalar.times(width))
        .map(|ty| create_probe(move |builder| expect_size(builder, ty))),
);

/// The address space of a variable, and whether it is at program scope instead of in a function.
type Storage = (AddressSpace, bool);

/// Variables are aligned to their size, even where one of a single byte comes first.
fn expect_alignment(
    builder: &mut ProbeBuilder,
    (space, is_program_scope): Storage,
    scalar: Scalar,
) {
    let types = [Scalar::U8.times(1)].into_iter().chain(WIDTHS.map(|width| scalar.times(width)));
    if space != AddressSpace::Private {
        builder.use_own_kernel();
    }
    // The compiler would otherwise fold the remainder from the alignment that it has assumed.
    builder.add_line("volatile uintptr_t address;");
    for (index, ty) in types.enumerate() {
        let (name, value) =
            (format!("a_{ty}_{scalar}_{index}"), format_typed_literal(ty, &vec![1; ty.width]));
        let declaration = match space {
            AddressSpace::Private => format!("{ty} {name} = {value};"),
            AddressSpace::Local => format!("{space} {ty} {name};"),
            _ => format!("{space} {ty} {name} = {value};"),
        };
        if is_program_scope {
            builder.add_definition(declaration)
        } else {
            builder.add_line(declaration)
        }
        builder.add_line(format_args!("address = (uintptr_t)&{name};"));
        builder.expect_int(format_args!("address % {}", ty.bytes()), 0);
    }
}

fn alignment(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    run_probes(t, BuildMode::Optimized, subcases)
}
register!(
    alignment,
    rule: LANGUAGE_TYPE_ALIGNMENT,
    requires: [requirement::compiler()],
    cost: 1000,
    batch: variants([AddressSpace::Private, AddressSpace::Local, AddressSpace::Constant])
        .map(|space| (space, false))
        .chain(named([("program", (AddressSpace::Constant, true))]))
        .with_requirements(|&(space, _)| (space != AddressSpace::Private).then(get_kernel_requirement))
        .with_requirements(|&(space, _)| {
            (space == AddressSpace::Constant).then(|| constant_arguments(1 + WIDTHS.len() as u32))
        })
        .cross(scalars(Scalar::ALL))
        .map(|(storage, scalar)| create_probe(move |builder| expect_alignment(builder, storage, scalar))),
);
