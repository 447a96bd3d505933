//! Captures the `printf` output of kernels.

use crate::failure_info::{self, FailureInfo};
use crate::{Test, TestError, TestResult};
use clvet_core::os::StdoutRedirection;
use std::io::{self, Read, Seek};

/// Longer output is truncated, and so differs from any expected text.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

impl Test<'_> {
    /// The bytes written to stdout while `launch` runs and the shared queue finishes.
    pub fn read_printf_output(
        &self,
        launch: impl FnOnce() -> TestResult,
    ) -> Result<Vec<u8>, TestError> {
        let to_fatal =
            |error: io::Error| TestError::fatal(format!("cannot capture stdout: {error}"));
        let mut file = tempfile::tempfile().map_err(to_fatal)?;
        let redirection = StdoutRedirection::new(&file).map_err(to_fatal)?;
        failure_info::record(|| FailureInfo::Capturing);
        launch()?;
        self.queue().finish()?;
        drop(redirection);
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes))
            .map_err(to_fatal)?;
        failure_info::record(|| FailureInfo::Captured(bytes.clone()));
        Ok(bytes)
    }
}
