//! Results: what a run records, how it is stored, and how it is compared with a baseline.
//! Nothing here calls a driver.

pub mod additions;
pub mod baseline;
mod driver_name;
pub mod environment;
pub mod expectations;
mod gate;
pub mod hazards;
mod header;
pub mod log;
pub mod merge;
pub mod patterns;
mod policy;
mod record;
pub mod report;
mod run;
pub mod stored;
#[cfg(test)]
mod testing;
pub mod triage;

pub use clvet_core::ProgramFormat;
pub use clvet_core::{
    Accuracy, Class, Depth, FailureKind, Finding, MismatchCount, Outcome, Signature, Status,
    USER_AREA, files, format_full_name, is_name_segment, signature,
};
pub use gate::{Exit, Gate, StatusCounts};
pub use header::{DeviceInfo, Header, Library, Selection, Shard, SuiteId};
pub use policy::GatePolicy;
pub use record::{ApiUsage, Record, SubcaseRecord, WORKER_EXIT};
pub use run::Run;
