//! The failure of a driver call that had to succeed.

use crate::format::format_code;
use crate::sys::{CL_SUCCESS, cl_int};
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// The prefix of the message of [`Error::Offline`].
pub const NOT_COMPILED: &str = "not compiled to SPIR-V";

#[derive(Clone, Debug)]
pub enum Error {
    /// `call` returned an error code. `arguments` has the lines that list its arguments, if any.
    Code { call: &'static str, code: cl_int, arguments: String },
    /// `call` reported no error, but its output is unusable. `message` follows its name.
    Malformed { call: &'static str, message: String },
    /// A program did not build. `source` is empty for a binary.
    Build { code: cl_int, options: String, log: String, source: String },
    /// The offline compiler produced no module, so the driver was not called.
    Offline(String),
}

impl Error {
    /// The error of a call whose arguments are not known.
    pub fn from_code(call: &'static str, code: cl_int) -> Self {
        Self::Code { call, code, arguments: String::new() }
    }

    pub fn malformed(call: &'static str, message: impl Into<String>) -> Self {
        Self::Malformed { call, message: message.into() }
    }

    /// The driver's error code, if it returned one.
    pub fn code(&self) -> Option<cl_int> {
        match self {
            Self::Code { code, .. } | Self::Build { code, .. } => Some(*code),
            Self::Malformed { .. } | Self::Offline(_) => None,
        }
    }
}

/// Converts the `code` that `call` returned into a result. Prefer [`execute`](crate::execute),
/// whose error lists the arguments.
pub fn check_code(call: &'static str, code: cl_int) -> Result<()> {
    if code == CL_SUCCESS { Ok(()) } else { Err(Error::from_code(call, code)) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code { call, code, arguments } => {
                let separator = if arguments.is_empty() { "" } else { "\n" };
                write!(f, "{call} returned {}{separator}{arguments}", format_code(*code))
            }
            Self::Malformed { call, message } => write!(f, "{call} {message}"),
            Self::Offline(reason) => write!(f, "{NOT_COMPILED}: {reason}"),
            Self::Build { code, options, log, source } => {
                write!(f, "clBuildProgram returned {}", format_code(*code))?;
                if !options.is_empty() {
                    write!(f, " with the options {options:?}")?;
                }
                write!(f, "\nbuild log:\n{}", log.trim_end())?;
                if !source.is_empty() {
                    f.write_str("\nsource:")?;
                }
                let mut lines = (1..).zip(source.lines());
                lines.try_for_each(|(number, line)| write!(f, "\n{number:4} | {line}"))
            }
        }
    }
}

impl std::error::Error for Error {}
