//! The engine for element-wise builtins. A subcase is a [`Check`], which has three independent
//! components: an [`Overload`] (OpenCL C), its [`Inputs`], and the [`Verifier`] of its results.
//!
//! ```no_run
//! use clvet_elementwise::{Check, Overload, inputs, verifier};
//! use clvet_framework::prelude::*;
//!
//! rules! {
//!     /// `hadd` returns half of the exact sum, rounded down.
//!     HADD: c("table-builtin-functions", V1_0);
//! }
//!
//! fn hadd(t: &mut Test, subcases: &[Subcase<usize>]) -> TestResult {
//!     let pairs = inputs::sweep(&[Scalar::U8; 2]);
//!     let verifier = verifier::from_lane_reference(|[x, y, ..]| (x + y) >> 1);
//!     clvet_elementwise::run(t, subcases, |&width| {
//!         let ty = Scalar::U8.times(width);
//!         Check::new(Overload::new("hadd($0, $1)", &[ty, ty], ty), &pairs, &verifier)
//!     })
//! }
//! register!(hadd, rule: HADD, batch: widths());
//! # fn main() {}
//! ```
//!
//! - Inputs and verifiers see flat [`Column`]s of lanes, one for each argument or result, and are
//!   independent of the vector width. A call of width n takes n consecutive lanes.
//! - Checks that hold the same two `Arc`s share one pass: the inputs are generated once, and
//!   results with identical bits are verified once. So create each `Arc` once.
//! - A scalar argument of a vector call takes the call's first lane, and the verifier sees that
//!   value in all of its lanes.
//! - A scalar result of a vector call (`any`, `dot`) has one element for each call. Such a
//!   function, like one that mixes lanes or differs for scalars, takes a verifier for each width.
//! - Edge cases, accuracy and constant folding are checks of one overload with different inputs.
//!   An overload is compiled once, however many checks it has.
//! - Where some mismatches of a subcase break only a newer or an open rule, the verifier records
//!   them as secondary, and [`Check::with_secondary_rule`] names that rule.
//! - The quick depth compiles one kernel for all checks with the same build options, and the other
//!   depths a kernel for each overload. The caller chooses the number of inputs for each depth.

mod batch;
mod column;
mod dedup;
pub mod inputs;
mod launch;
pub mod math;
mod minimize;
mod overload;
mod pass;
mod source;
pub mod spirv;
mod staging;
pub mod tables;
pub mod verifier;
mod verify_result;

pub use batch::{BuildFn, run, run_with_builder};
pub use column::{Column, ColumnMut};
pub use inputs::Inputs;
pub use overload::{Check, Overload};
pub use source::{ProgramSpec, SwitchCase};
pub use verifier::Verifier;
pub use verify_result::{CURVE_POINT_COUNT, ErrorScale, VerifyResult};

/// The zero-extended bits of one lane of each argument. Those past the last argument are ignored.
pub type Lane = [u64; 4];

/// Inputs are generated in blocks of this many lanes. Results are verified a few blocks at a time.
pub const BLOCK_LEN: usize = WIDTH_MULTIPLE * ROW_LEN;

/// The least common multiple of the vector widths.
const WIDTH_MULTIPLE: usize = 48;

/// The global size in the first dimension of every launch.
pub const ROW_LEN: usize = 64;
