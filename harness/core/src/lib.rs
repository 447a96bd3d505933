//! What every other crate shares: the types of OpenCL C and their formatting, rules, statuses
//! and signatures, the RNG, file helpers, and the calls to the operating system.

mod address_space;
mod depth;
pub mod failure_info;
pub mod files;
mod finding;
mod leak;
mod literal;
mod names;
pub mod os;
mod outcome;
mod program_format;
mod random;
mod rule;
pub mod signature;
mod types;
mod value;
mod version;

pub use address_space::AddressSpace;
pub use depth::Depth;
pub use finding::{Class, Finding};
pub use leak::leak;
pub use literal::{LiteralStyle, format_literal};
pub use names::{USER_AREA, format_full_name, is_name_segment};
pub use outcome::{Accuracy, Outcome, Status, ThreadBacktrace};
pub use program_format::ProgramFormat;
pub use random::Random;
pub use rule::{Clause, Rule, Subject};
pub use signature::{FailureKind, MismatchCount, Signature};
pub use types::{Scalar, Type, WIDTHS};
pub use value::{decode_bits, format_pod, format_value};
pub use version::Version;

/// The value of each byte of an output that nothing has written, and of each guard byte.
pub const POISON: u8 = 0xa5;
