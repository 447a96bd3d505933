//! The errors of the supervisor: of one request to a worker, and of the run on one device.

use super::stop;
use clvet_results::Outcome;
use std::fmt;

/// Why a worker gave no usable reply to a request.
#[derive(Debug)]
pub enum WorkerError {
    /// The worker crashed or hung, with this outcome.
    Died(Box<Outcome>),
    /// The worker could not serve the request, for this reason.
    RequestFailed(String),
    /// The reply does not belong to the request.
    UnexpectedReply,
    /// A [`stop`] was requested.
    Interrupted,
}

impl fmt::Display for WorkerError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Died(outcome) => &outcome.detail,
            Self::RequestFailed(reason) => reason,
            Self::UnexpectedReply => "a worker sent an unexpected reply",
            Self::Interrupted => "interrupted",
        })
    }
}

impl std::error::Error for WorkerError {}

/// Why the run on one device ended before every case had a record.
#[derive(Debug)]
pub enum RunError {
    /// A [`stop`] was requested.
    Interrupted,
    /// `--fail-fast` ended the run at a regression.
    FailFast,
    /// The health check failed with this message.
    DeviceLost(String),
    /// A worker could not create a context and a queue on the device with this name.
    OpenFailed(String, Box<WorkerError>),
    Other(anyhow::Error),
}

impl RunError {
    /// [`RunError::Interrupted`] if a stop was requested, since that may have caused this error.
    pub(super) fn or_interrupted(self) -> Self {
        if stop::is_requested() { Self::Interrupted } else { self }
    }

    /// Maps [`RunError::Interrupted`] in `result` to `None`.
    pub fn allow_interruption<T>(result: Result<T, Self>) -> Result<Option<T>, Self> {
        match result {
            Err(Self::Interrupted) => Ok(None),
            result => result.map(Some),
        }
    }
}

impl From<anyhow::Error> for RunError {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

impl From<WorkerError> for RunError {
    fn from(error: WorkerError) -> Self {
        match error {
            WorkerError::Interrupted => Self::Interrupted,
            error => Self::Other(error.into()),
        }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Interrupted => f.write_str("interrupted"),
            Self::FailFast => f.write_str("stopped by --fail-fast"),
            Self::DeviceLost(message) => write!(
                f,
                "the device is lost or hung: a trivial kernel fails in a fresh worker: {message}"
            ),
            Self::OpenFailed(device, cause) => {
                write!(f, "cannot create a context and a queue on {device}: {cause}")
            }
            Self::Other(error) => write!(f, "{error:#}"),
        }
    }
}

impl std::error::Error for RunError {}
