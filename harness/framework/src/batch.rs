//! The batch runner. It reports the outcome of each subcase as soon as that is known.

use crate::{Observer, Test, TestError, TestResult};
use clvet_core::Outcome;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

/// One subcase of a batch. It dereferences to its value.
pub struct Subcase<'a, S> {
    pub(crate) index: usize,
    pub label: &'a str,
    pub value: &'a S,
}

impl<'a, S> Subcase<'a, S> {
    /// The same subcase, for an engine that is not generic over the value.
    pub fn without_value(&self) -> Subcase<'a, ()> {
        Subcase { index: self.index, label: self.label, value: &() }
    }
}

impl<S> Clone for Subcase<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Subcase<'_, S> {}

impl<S> std::ops::Deref for Subcase<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.value
    }
}

pub(crate) struct Progress<'a> {
    pub observer: RefCell<&'a mut dyn Observer>,
    pub pending: BTreeSet<usize>,
    /// When the previous subcase was reported.
    pub start_time: Instant,
    /// The context may be unusable.
    pub must_retire_worker: bool,
}

impl Test<'_> {
    /// Runs `groups` of subcases in order, where a group shares a program or a launch.
    ///
    /// `execute` does the shared work of a group. `verify` then gives the verdict of each of its
    /// subcases, from the output of `execute` and the subcase's index in the group. If `execute`
    /// lacks a requirement, the group is skipped. Any other error ends the batch, and the
    /// supervisor bisects the group.
    pub fn run_batch<'s, S: 's, G: AsRef<[Subcase<'s, S>]>, O>(
        &mut self,
        groups: impl IntoIterator<Item = G>,
        mut execute: impl FnMut(&mut Test, &G) -> Result<O, TestError>,
        mut verify: impl FnMut(&mut Test, &mut O, usize, &Subcase<'s, S>) -> TestResult,
    ) -> TestResult {
        for group in groups {
            self.set_active_subcases(group.as_ref());
            let mut output = match execute(self, &group) {
                Err(error) if !matches!(error, TestError::Unsupported(_)) => return Err(error),
                output => output,
            };
            for (index, subcase) in group.as_ref().iter().enumerate() {
                self.run_subcase(subcase, |t| {
                    verify(t, output.as_mut().map_err(|error| error.clone())?, index, subcase)
                });
            }
        }
        Ok(())
    }

    /// [Runs](Test::run_batch) each of `subcases` as a group of its own, after the program that they
    /// share is built.
    pub fn run_subcases<'s, S>(
        &mut self,
        subcases: &[Subcase<'s, S>],
        mut run: impl FnMut(&mut Test, &Subcase<'s, S>) -> TestResult,
    ) -> TestResult {
        self.run_batch(subcases.chunks(1), |_, _| Ok(()), |t, (), _, subcase| run(t, subcase))
    }

    /// [Verifies](Test::run_batch) `subcases` as one group, after the launch that they share.
    pub fn verify_subcases<'s, S>(
        &mut self,
        subcases: &[Subcase<'s, S>],
        mut verify: impl FnMut(&mut Test, usize, &Subcase<'s, S>) -> TestResult,
    ) -> TestResult {
        self.run_batch([subcases], |_, _| Ok(()), |t, (), index, subcase| verify(t, index, subcase))
    }

    /// Reports the result of `check` as the verdict of `subcase`.
    fn run_subcase<S>(
        &mut self,
        subcase: &Subcase<S>,
        check: impl FnOnce(&mut Test) -> TestResult,
    ) {
        self.check_count.set(0);
        let result = self.run_guarded(check);
        self.report(subcase.index, result);
    }

    /// Attributes a crash, a hang or an error to `subcases` alone from now on. At first, all
    /// subcases of a batch are active.
    pub fn set_active_subcases<S>(&mut self, subcases: &[Subcase<S>]) {
        self.progress
            .observer
            .get_mut()
            .set_active_subcases(&subcases.iter().map(|subcase| subcase.index).collect::<Vec<_>>());
    }

    /// Leaves the subcases after this one to a new worker, whatever the verdict. It is for a step
    /// that a faulty driver may survive only for a while.
    pub fn retire_worker(&mut self) {
        self.progress.must_retire_worker = true;
    }

    /// Runs case code, turning a panic or a failed release into its verdict.
    pub(crate) fn run_guarded(&mut self, code: impl FnOnce(&mut Test) -> TestResult) -> TestResult {
        let result = catch_unwind(AssertUnwindSafe(|| code(self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(TestError::fatal(format!("the case panicked: {text}")).into_binding())
        });
        self.set_active_rule(None);
        let release = clvet_cl::take_release_failure();
        let result = result.and(release.map_or(Ok(()), |error| Err(error.into())));
        self.progress.must_retire_worker |= matches!(result, Err(TestError::Fatal(_)));
        result
    }

    pub(crate) fn report(&mut self, index: usize, result: TestResult) {
        assert!(self.progress.pending.remove(&index), "a subcase was reported twice");
        let accuracy = self.accuracy.take().map(Box::new);
        let result = match self.merge_advisory_failure(result) {
            Ok(()) if self.check_count.get() == 0 => {
                Err(TestError::mismatch("the case checked nothing").into_binding())
            }
            result => result,
        };
        let mut outcome = match result {
            Ok(()) => Outcome::default(),
            Err(TestError::Unsupported(requirement)) => Outcome::unmet(requirement),
            Err(TestError::ToolFailed(reason)) => Outcome::skipped(reason),
            Err(TestError::Mismatch(failure) | TestError::Fatal(failure)) => self.create_outcome(
                failure,
                index,
                accuracy.as_ref().map(|accuracy| accuracy.worst),
            ),
        };
        outcome.accuracy = accuracy;
        outcome.seconds = std::mem::replace(&mut self.progress.start_time, Instant::now())
            .elapsed()
            .as_secs_f32();
        self.progress.observer.get_mut().report_outcome(index, outcome);
    }
}
