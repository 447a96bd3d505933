//! The published specifications, and the rules that are declared with [`rules!`](crate::rules).
//!
//! Each function takes the nearest anchor in the document's HTML, and the lowest OpenCL version
//! that the rule binds.

pub use clvet_core::{Clause, Rule, Version};

pub const V1_0: Version = Version(1, 0);
pub const V1_1: Version = Version(1, 1);
pub const V1_2: Version = Version(1, 2);
pub const V2_0: Version = Version(2, 0);
pub const V2_1: Version = Version(2, 1);
pub const V2_2: Version = Version(2, 2);
pub const V3_0: Version = Version(3, 0);
pub const V3_1: Version = Version(3, 1);

macro_rules! define_documents {
    ($($(#[$doc:meta])* $name:ident => $path:literal,)*) => {$(
        $(#[$doc])*
        pub const fn $name(anchor: &'static str, since: Version) -> Clause {
            Clause::new(concat!("https://registry.khronos.org/", $path), anchor, since)
        }
    )*};
}

define_documents! {
    /// The OpenCL API, with the `cl_khr_` and most `cl_ext_` extensions.
    api => "OpenCL/specs/unified/html/OpenCL_API.html",
    /// OpenCL C.
    c => "OpenCL/specs/unified/html/OpenCL_C.html",
    /// The OpenCL SPIR-V Environment.
    env => "OpenCL/specs/unified/html/OpenCL_Env.html",
    /// SPIR-V.
    spirv => "SPIR-V/specs/unified1/SPIRV.html",
    /// The OpenCL Extended Instruction Set.
    opencl_std => "SPIR-V/specs/unified1/OpenCL.ExtendedInstructionSet.100.html",
    /// `cl_ext_float_atomics`.
    float_atomics => "OpenCL/extensions/ext/cl_ext_float_atomics.html",
    /// `cl_intel_unified_shared_memory`.
    usm => "OpenCL/extensions/intel/cl_intel_unified_shared_memory.html",
}

/// For a rule that no specification states, such as the expectations in a user's test file.
pub const UNSPECIFIED: Clause = Clause::new("", "", V1_0);

#[linkme::distributed_slice]
pub static DECLARED_RULES: [fn() -> Vec<Rule>];

/// Declares rules as constants. The name is the identifier that a failure prints, and the doc
/// comment is the rule's text.
///
/// ```
/// clvet_framework::rules! {
///     /// A buffer created with `CL_MEM_COPY_HOST_PTR` starts with the bytes at `host_ptr`.
///     BUFFER_COPY_HOST_PTR: api("CL_MEM_COPY_HOST_PTR", V1_0);
///     /// `CL_MEM_OFFSET` is the origin of a sub-buffer.
///     pub SUB_BUFFER_OFFSET: api("CL_MEM_OFFSET", V1_1).query();
/// }
/// assert_eq!(SUB_BUFFER_OFFSET.text(), "`CL_MEM_OFFSET` is the origin of a sub-buffer.");
/// ```
#[macro_export]
macro_rules! rules {
    ($($(#[doc = $text:literal])+ $visibility:vis $name:ident: $clause:expr;)+) => {
        $(
            $(#[doc = $text])+
            $visibility const $name: $crate::spec::Rule = {
                use $crate::spec::*;
                Rule::from_static(stringify!($name), concat!($($text),+), $clause)
            };
        )+
        const _: () = {
            #[$crate::linkme::distributed_slice($crate::spec::DECLARED_RULES)]
            #[linkme(crate = $crate::linkme)]
            static ENTRY: fn() -> Vec<$crate::spec::Rule> = || vec![$($name),+];
        };
    };
}
