//! Contexts other than the shared one.

use crate::batch::Progress;
use crate::{Target, Test, TestError, TestResult};
use clvet_cl::Queue;
use std::cell::RefCell;

impl<'a> Test<'a> {
    /// A queue in a second context of the device, which the worker's cases share. It is for objects
    /// that belong to the wrong context: leave no command in it, and make none fail.
    pub fn get_foreign_queue(&self) -> Result<&'a Queue, TestError> {
        Ok(self.target.get_foreign_queue()?)
    }

    /// Runs `check` with a new context and queue instead of the shared ones, so that it may make a
    /// command fail. It cannot report the subcases of a batch.
    pub fn run_in_new_context(
        &mut self,
        check: impl FnOnce(&mut Test) -> TestResult,
    ) -> TestResult {
        let target = Target::new(self.device())?;
        let random = self.split_rng().into();
        let mut own = Test {
            case: self.case,
            target: &target,
            settings: self.settings,
            progress: Progress {
                observer: RefCell::new(&mut **self.progress.observer.get_mut()),
                pending: Default::default(),
                start_time: self.progress.start_time,
                must_retire_worker: false,
            },
            random,
            check_count: 0.into(),
            accuracy: None.into(),
            programs: Default::default(),
            active_rule: self.active_rule.clone(),
            advisory_failure: self.advisory_failure.take().into(),
        };
        let result = check(&mut own);
        let (check_count, advisory_failure) = (own.check_count.get(), own.advisory_failure.take());
        drop(own);
        self.record_checks(check_count);
        self.advisory_failure.replace(advisory_failure);
        result
    }
}
