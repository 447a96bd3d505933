//! Runs subcases of one case inside a worker.

use crate::batch::Progress;
use crate::{Case, Depth, Failure, Random, Target, Test, TestError, TestResult};
use clvet_cl::heartbeat;
use clvet_core::{Outcome, Rule};
use std::cell::RefCell;
use std::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    pub depth: Depth,
}

/// Is notified of each step before the next begins, so that a crash loses no outcome.
pub trait Observer {
    /// `subcases` are now the active ones, to which a crash or a hang is attributed.
    fn set_active_subcases(&mut self, subcases: &[usize]);
    /// A crash or a hang now violates `rule`, or with `None` the rule of its subcase.
    fn set_active_rule(&mut self, rule: Option<&Rule>);
    /// `subcase` has ended with `outcome`.
    fn report_outcome(&mut self, subcase: usize, outcome: Outcome);
}

/// How an execution ended. Subcases that got no outcome are still pending.
pub struct ExecutionResult {
    /// The failure that ended a whole batch, such as a failed build.
    pub failure: Option<Outcome>,
    /// The driver's state may be corrupt, so the worker must run nothing more.
    pub must_retire_worker: bool,
}

impl Case {
    pub fn execute(
        &self,
        target: &Target,
        settings: Settings,
        subcases: &[usize],
        observer: &mut dyn Observer,
    ) -> ExecutionResult {
        clvet_cl::program_format::set_enabled(!self.as_source);
        let pending = subcases.iter().copied().collect();
        let mut test = Test {
            case: self,
            target,
            settings,
            progress: Progress {
                observer: RefCell::new(observer),
                pending,
                start_time: Instant::now(),
                must_retire_worker: false,
            },
            random: Random::new(settings.seed, &self.name).into(),
            check_count: 0.into(),
            accuracy: None.into(),
            programs: Default::default(),
            active_rule: None.into(),
            advisory_failure: None.into(),
        };
        let failure = if self.batch {
            test.execute_batch(subcases)
        } else {
            test.execute_each(subcases);
            None
        };
        let must_retire_worker = test.progress.must_retire_worker;
        drop(test);
        let release_failure =
            clvet_cl::take_release_failure().map(|error| Failure::from(error).into_outcome(None));
        ExecutionResult {
            must_retire_worker: must_retire_worker || release_failure.is_some(),
            failure: failure.or(release_failure),
        }
    }
}

impl Test<'_> {
    fn execute_each(&mut self, subcases: &[usize]) {
        for &index in subcases {
            self.progress.observer.get_mut().set_active_subcases(&[index]);
            self.random = self.create_rng(&self.case.labels[index]).into();
            self.check_count.set(0);
            heartbeat::reset_work();
            let result = self
                .run_guarded(|t| t.check_requirements(index).and_then(|()| t.run_body(&[index])));
            self.report(index, result);
            if self.progress.must_retire_worker {
                break;
            }
        }
    }

    fn execute_batch(&mut self, subcases: &[usize]) -> Option<Outcome> {
        self.progress.observer.get_mut().set_active_subcases(subcases);
        heartbeat::reset_work();
        let mut pending = Vec::new();
        for &index in subcases {
            match self.check_requirements(index) {
                Ok(()) => pending.push(index),
                error => self.report(index, error),
            }
        }
        if pending.is_empty() {
            return None;
        }
        let remaining_error = match self.run_guarded(|t| t.run_body(&pending)) {
            Err(TestError::Mismatch(failure) | TestError::Fatal(failure)) => {
                // Otherwise, the supervisor assigns the rule once it has found the subcase.
                return Some(match failure.has_own_class() {
                    true => self.create_outcome(failure, pending[0], None),
                    false => failure.into_outcome(None),
                });
            }
            // The supervisor splits the batch, so that the other subcases still run.
            Err(TestError::ToolFailed(reason)) => return Some(Outcome::skipped(reason)),
            Err(unsupported) => unsupported,
            Ok(()) => TestError::mismatch("the case gave this subcase no verdict").into_binding(),
        };
        for index in self.progress.pending.clone() {
            self.report(index, Err(remaining_error.clone()));
        }
        None
    }

    fn check_requirements(&self, subcase: usize) -> TestResult {
        let unmet = self.target.find_unmet(self.case.get_requirements(subcase))?;
        unmet.map_or(Ok(()), |requirement| Err(TestError::Unsupported(requirement)))
    }

    fn run_body(&mut self, subcases: &[usize]) -> TestResult {
        let result = (self.case.body)(self, subcases);
        // Commands that a case leaves in the shared queue must not run, or fail, during the next
        // one.
        if !matches!(result, Err(TestError::Fatal(_))) {
            self.queue().finish()?;
        }
        result
    }
}
