//! The cases whose code and expected values are all in a kernel file, a subcase for each section.
//! Each module has the rules of the kernel file of its name.

mod attributes;
mod blocks;
mod calls;
mod compound_literal;
mod generic;
mod objects;
mod operators;
mod pointers;
mod preprocessor;
mod program_scope;
mod scalars;

use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::{self, *};
use clvet_framework::probe::{Probe, ProbeRunner, run_probes};

fn declare_case(name: &str, rule: Rule) -> Declare {
    Declare::new("clvet::language", name, rule).requires([requirement::compiler()])
}

/// A case for every version of OpenCL C, in each of the build `modes` that affect its code.
fn declare_core_case(
    registry: &mut Registry,
    name: &str,
    rule: Rule,
    modes: &[BuildMode],
    probes: ParamSet<Probe>,
) {
    declare_case(name, rule)
        .params(variants(modes.to_vec()))
        .batch(probes)
        .add(registry, run_probes);
}

/// A case that requires the optional `feature`.
fn declare_feature_case(
    registry: &mut Registry,
    name: &str,
    rule: Rule,
    feature: &'static str,
    probes: ParamSet<Probe>,
) {
    declare_case(name, rule)
        .requires([requirement::c2_feature(feature)])
        .params(variants([Optimized, Folded, Unoptimized]))
        .batch(probes)
        .add(registry, |t, mode, subcases: &[Subcase<Probe>]| {
            ProbeRunner::new(t, mode).with_newest_c().run(t, subcases)
        });
}
