//! SPIR-V modules that are assembled directly, without a compiler. The end-to-end tests also compile
//! this directory, to validate its modules, so it imports nothing else from the suite.

mod arithmetic;
mod atomics;
mod barriers;
mod built_ins;
mod composites;
mod control_flow;
mod convert;
mod functions;
mod groups;
mod kernels;
mod linkage;
mod memory;
mod opencl_std;
mod pointers;
mod relational;
mod specialisation;
mod vector_data;
mod versions;

use clvet_core::Scalar::*;
use clvet_framework::prelude::*;
use clvet_framework::spirv::SpirvCase;

rules! {
    /// A module that declares only supported capabilities builds, and each of its instructions has
    /// the result that it has in a module of its own.
    SPIRV_CORE_INSTRUCTIONS: env("required-capabilities", V1_2);
    /// A module that imports `OpenCL.std` builds, and each of its instructions has the result that
    /// it has in a module of its own.
    SPIRV_OPENCL_STD: env("_extended_instruction_sets", V1_2);
}

/// SPIR-V's integers have no sign. These types select how the oracle interprets them.
const UNSIGNED: &[Scalar] = &[U8, U16, U32, U64];
const SIGNED: &[Scalar] = &[I8, I16, I32, I64];
const FLOATS: &[Scalar] = &Scalar::FLOATS;
/// The scalar types that are distinct in SPIR-V.
const TYPES: &[Scalar] = &[U8, U16, U32, U64, F16, F32, F64];

pub fn define_cases() -> impl Iterator<Item = SpirvCase> {
    let definitions = [
        arithmetic::define_cases,
        atomics::define_cases,
        barriers::define_cases,
        built_ins::define_cases,
        composites::define_cases,
        control_flow::define_cases,
        convert::define_cases,
        functions::define_cases,
        groups::define_cases,
        kernels::define_cases,
        linkage::define_cases,
        memory::define_cases,
        opencl_std::define_cases,
        pointers::define_cases,
        relational::define_cases,
        specialisation::define_cases,
        vector_data::define_cases,
        versions::define_cases,
    ];
    definitions.into_iter().flat_map(|define| define())
}
register_table!(|registry| define_cases().for_each(|case| case.register(registry)));
