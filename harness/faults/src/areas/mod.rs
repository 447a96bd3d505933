//! The faults, by the area of the suite that must detect them.

pub mod algorithms;
pub mod builtins;
pub mod extensions;
pub mod gate;
pub mod generated;
pub mod harness;
pub mod images;
pub mod language;
pub mod loads_and_printf;
pub mod math;
pub mod opencl_3_1;
pub mod runtime_events;
pub mod runtime_memory;
pub mod runtime_objects;
pub mod runtime_programs;
pub mod spirv;
pub mod via;
pub mod work_groups;
pub mod workloads;

use crate::Fault;
use crate::profiles::PROFILES;

/// The name of an area of the suite, and its faults.
pub type Area = (&'static str, &'static [Fault]);

/// The faults that cases must detect on PoCL.
pub const AREAS: &[Area] = &[
    ("algorithms", algorithms::FAULTS),
    ("builtins", builtins::FAULTS),
    ("extensions", extensions::FAULTS),
    ("generated", generated::FAULTS),
    ("images", images::FAULTS),
    ("language", language::FAULTS),
    ("loads_and_printf", loads_and_printf::FAULTS),
    ("math", math::FAULTS),
    ("opencl_3_1", opencl_3_1::FAULTS),
    ("runtime_events", runtime_events::FAULTS),
    ("runtime_memory", runtime_memory::FAULTS),
    ("runtime_objects", runtime_objects::FAULTS),
    ("runtime_programs", runtime_programs::FAULTS),
    ("work_groups", work_groups::FAULTS),
    ("workloads", workloads::FAULTS),
];

/// Faults in features that PoCL 3.1 lacks. Cases must detect them on Intel's CPU runtime.
pub const OPTIONAL_AREAS: &[Area] = &[
    ("extensions", extensions::OPTIONAL_FAULTS),
    ("runtime_programs", runtime_programs::OPTIONAL_FAULTS),
    ("spirv", spirv::FAULTS),
];

/// The faults of [`AREAS`] that must give an advisory finding on PoCL, and not fail its gate.
pub const ADVISORY_FAULT_NAMES: [&str; 6] = [
    "atomic_add_overwrites",
    "formats_without_image_support",
    "overlong_write_cut_short",
    "query_flag_accepted_at_creation",
    "saturation_keeps_nan",
    "svm_free_has_wrong_context_code",
];

pub fn list_faults() -> impl Iterator<Item = &'static Fault> {
    let others = [gate::FAULTS, harness::FAULTS, via::FAULTS, &[extensions::EMULATED_EXTENSIONS]];
    AREAS
        .iter()
        .chain(OPTIONAL_AREAS)
        .map(|(_, faults)| *faults)
        .chain(others)
        .flatten()
        .chain(PROFILES)
}
