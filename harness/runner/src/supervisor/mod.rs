//! Starts, monitors and replaces workers, and turns their results into records.

mod attempt;
mod backtrace;
mod base_driver;
mod bounded_text;
mod call_class;
mod case_runner;
mod checker_report;
mod errors;
mod execution;
mod exits;
mod health;
mod host;
mod launcher;
mod pool;
mod process;
mod report_scanner;
mod retries;
pub mod stop;
mod symbols;
mod timeouts;
mod watchdog;
mod wrapper;

pub use attempt::AttemptOptions;
pub use bounded_text::BoundedText;
pub use case_runner::CaseRunner;
pub use errors::{RunError, WorkerError};
pub use execution::{CapturedOutput, ExecutionListener};
pub use launcher::Launcher;
pub use pool::Pool;
pub use process::Worker;
pub use timeouts::{EXTENDED_SCALE, TimeoutPolicy};
pub use wrapper::Wrapper;
