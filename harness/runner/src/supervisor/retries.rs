//! The attempts at one subcase whose first result was unexpected: when to stop, and their outcome.

use clvet_results::expectations::Expectations;
use clvet_results::{Outcome, Status};

/// The maximum number of attempts at a listed flake.
const MAX_FLAKE_ATTEMPTS: usize = 8;
/// The maximum number of attempts at a known failure whose signature has changed.
const MAX_CHANGED_ATTEMPTS: usize = 4;
/// An update records a listed flake that fails this often in a row, since it could fail in every
/// attempt of a later run.
const MIN_RECORDED_FAILURES: usize = 3;
/// After this many hangs under a short timeout, a listed flake gets the whole timeout once.
const MAX_SHORT_HANGS: usize = 4;

pub struct Retries<'a> {
    expectations: &'a Expectations,
    name: String,
    is_listed_flake: bool,
    outcomes: Vec<Outcome>,
    is_final: bool,
}

impl<'a> Retries<'a> {
    pub fn new(expectations: &'a Expectations, name: String, first: Outcome) -> Self {
        let is_listed_flake = expectations.flakes.matches(&name);
        Self { expectations, name, is_listed_flake, outcomes: vec![first], is_final: false }
    }

    pub fn is_final(&self) -> bool {
        self.is_final
    }

    fn is_unrecorded_failure(&self, outcome: &Outcome) -> bool {
        outcome.status.is_failure() && self.expectations.needs_confirmation(&self.name, outcome)
    }

    /// Whether the next attempt may have the short timeout of a listed hang. A failure only counts
    /// as recurring if its last attempt had the whole timeout.
    pub fn allows_short_timeout(&self) -> bool {
        let hang_count = self.outcomes.iter().filter(|it| it.status == Status::Timeout).count();
        self.is_listed_flake
            && hang_count < MAX_SHORT_HANGS
            && self.outcomes.len() + 1 < MAX_FLAKE_ATTEMPTS
    }

    /// `was_slow` means that a call exceeded the timeout that it had in the first attempt.
    pub fn record_attempt(&mut self, outcome: Outcome, was_slow: bool) {
        let is_last_of_flake = !self.allows_short_timeout();
        let has_changed = outcome.status != Status::Timeout
            && !self.expectations.baseline.get_signatures(&self.name).is_empty();
        let has_attempts_left = match self.is_listed_flake {
            true => !is_last_of_flake,
            false => has_changed && self.outcomes.len() + 1 < MAX_CHANGED_ATTEMPTS,
        };
        // The subcase finished under a longer timeout, so the earlier timeouts were no hangs.
        if was_slow && outcome.status != Status::Timeout {
            self.outcomes.retain(|earlier| earlier.status != Status::Timeout);
        }
        self.outcomes.push(outcome);
        self.is_final =
            !has_attempts_left || !self.outcomes.iter().all(|it| self.is_unrecorded_failure(it));
    }

    /// Whether a listed flake had its baseline's status in every attempt, but failed at different
    /// checks. A race can affect any check, and then none of its failures recurs.
    fn has_varying_signature(&self) -> bool {
        let Expectations { baseline, updating, .. } = self.expectations;
        let signatures = || self.outcomes.iter().flat_map(|outcome| &outcome.signatures);
        self.is_listed_flake
            && !updating
            && self.outcomes.iter().all(|it| baseline.lists_status(&self.name, it.status))
            && signatures().zip(signatures().skip(1)).any(|(a, b)| !a.has_same_cause(b))
    }

    pub fn into_outcome(mut self) -> Outcome {
        let failure_count = self.outcomes.iter().take_while(|it| it.status.is_failure()).count();
        if self.expectations.updating
            && self.is_listed_flake
            && failure_count >= MIN_RECORDED_FAILURES
        {
            self.outcomes.truncate(failure_count);
        }
        let (first, last) = (&self.outcomes[0], &self.outcomes[self.outcomes.len() - 1]);
        let is_warning = |outcome: &Outcome| self.expectations.policy.is_warning(outcome);
        let is_repeatable = self.outcomes.iter().all(|it| is_warning(it) == is_warning(first))
            && (self.outcomes.iter().all(|it| it.status == first.status)
                || self.outcomes.iter().all(|it| self.is_unrecorded_failure(it)));
        if !is_repeatable || self.has_varying_signature() {
            let summary =
                format!("{:?} at first, then {:?} in a fresh worker", first.status, last.status);
            let failures = self.outcomes.iter().filter(|it| it.status.is_failure());
            let failure = failures.min_by_key(|it| is_warning(it)).unwrap_or(last);
            return Outcome {
                flaky: true,
                detail: format!("{summary}\n{}", failure.detail),
                ..failure.clone()
            };
        }
        let mut signatures = Vec::new();
        for signature in self.outcomes.iter().flat_map(|outcome| &outcome.signatures) {
            if !signatures.contains(signature) {
                signatures.push(signature.clone());
            }
        }
        let worst = self.outcomes.iter().max_by_key(|outcome| outcome.status);
        Outcome { signatures, ..worst.unwrap_or(last).clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_results::Gate;
    use clvet_results::expectations::ExpectationSources;

    /// The gate, and the number of attempts, for a subcase `a` whose attempts give `results` in
    /// turn.
    fn run_attempts(baseline: &str, flakes: &str, results: &[&str]) -> (Gate, usize) {
        run_attempts_in_mode(false, baseline, flakes, results)
    }

    fn run_attempts_in_mode(
        updating: bool,
        baseline: &str,
        flakes: &str,
        results: &[&str],
    ) -> (Gate, usize) {
        let directory = tempfile::tempdir().unwrap();
        let baseline = format!("# clvet-baseline: 3\n{baseline}");
        let [baseline, flakes] =
            [("baseline", &*baseline), ("flakes", flakes)].map(|(name, text)| {
                std::fs::write(directory.path().join(name), text).unwrap();
                directory.path().join(name)
            });
        let sources = ExpectationSources {
            baseline: Some(baseline),
            flakes: vec![flakes],
            updating,
            ..ExpectationSources::default()
        };
        let expectations = Expectations::read(&sources, &Default::default()).unwrap();
        let mut outcomes = results.iter().cycle().map(|text| {
            text.parse().map_or(Outcome::default(), |signature| Outcome::failed(signature, ""))
        });
        let mut retries = Retries::new(&expectations, "a".into(), outcomes.next().unwrap());
        let mut attempt_count = 1;
        while !retries.is_final() {
            retries.record_attempt(outcomes.next().unwrap(), false);
            attempt_count += 1;
        }
        (expectations.classify("a", &retries.into_outcome()), attempt_count)
    }

    #[test]
    fn flakes_file_accepts_only_intermittent_failures() {
        let (wrong, crash) = ("wrong-result: x", "crash: SIGSEGV");
        assert_eq!(run_attempts("", "", &[wrong, "pass"]), (Gate::Flake, 2));
        assert_eq!(run_attempts("", "a", &[wrong, wrong, wrong, "pass"]), (Gate::KnownFlake, 4));
        assert_eq!(run_attempts("", "a", &[wrong]), (Gate::Fail, MAX_FLAKE_ATTEMPTS));
        assert_eq!(run_attempts("", "a", &[wrong, crash]), (Gate::Crash, MAX_FLAKE_ATTEMPTS));
        assert_eq!(run_attempts("", "a", &["hang: x"]), (Gate::Timeout, MAX_SHORT_HANGS + 1));
    }

    #[test]
    fn update_records_a_listed_flake_that_mostly_fails() {
        let crash = "crash: SIGSEGV";
        let run_update = |results: &[&str]| run_attempts_in_mode(true, "", "a", results).0;
        assert_eq!(run_update(&[crash, crash, "pass", "pass"]), Gate::KnownFlake);
        assert_eq!(run_update(&[crash, crash, crash, "pass"]), Gate::Crash);
    }

    #[test]
    fn known_failure_regresses_only_if_no_attempt_matches_it() {
        let [low_count, medium_count, high_count] =
            [10, 50, 90].map(|count| format!("wrong-result: x [{count}/99 wrong]"));
        let baseline = format!("a,Fail,,{low_count}");
        assert_eq!(
            run_attempts(&baseline, "", &[&medium_count]),
            (Gate::Fail, MAX_CHANGED_ATTEMPTS)
        );
        assert_eq!(
            run_attempts(&baseline, "", &[&medium_count, &high_count, &low_count]),
            (Gate::ExpectedFail, 3)
        );
        assert_eq!(run_attempts(&baseline, "", &["crash: SIGSEGV", &low_count]), (Gate::Flake, 2));
    }

    #[test]
    fn listed_known_failure_may_fail_at_different_checks() {
        let (baseline, varying) =
            ("a,Fail,,wrong-result: x", ["wrong-result: y", "wrong-result: z"]);
        assert_eq!(run_attempts(baseline, "a", &varying).0, Gate::KnownFlake);
        assert_eq!(run_attempts(baseline, "a", &varying[..1]).0, Gate::Fail);
        assert_eq!(run_attempts(baseline, "", &varying).0, Gate::Fail);
        assert_eq!(run_attempts("", "a", &varying).0, Gate::Fail);
    }
}
