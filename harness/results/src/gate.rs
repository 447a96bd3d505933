//! Classifies a result by its expectation. The statuses and their table are deqp-runner's.

use crate::Status;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Gate {
    Pass,
    Skip,
    Fail,
    Crash,
    Timeout,
    Flake,
    KnownFlake,
    ExpectedFail,
    #[serde(rename = "UnexpectedImprovement(Pass)")]
    ImprovedToPass,
    #[serde(rename = "UnexpectedImprovement(Fail)")]
    ImprovedToFail,
    #[serde(rename = "UnexpectedImprovement(Skip)")]
    ImprovedToSkip,
    /// Only occurs in baselines written for deqp-runner, as does `Missing`.
    #[serde(rename = "UnexpectedImprovement(Warn)")]
    ImprovedToWarn,
    /// A failure of a class that does not fail the gate.
    Warn,
    Missing,
}

const SPELLINGS: [(Gate, &str); 14] = [
    (Gate::Pass, "Pass"),
    (Gate::Skip, "Skip"),
    (Gate::Fail, "Fail"),
    (Gate::Crash, "Crash"),
    (Gate::Timeout, "Timeout"),
    (Gate::Flake, "Flake"),
    (Gate::KnownFlake, "KnownFlake"),
    (Gate::ExpectedFail, "ExpectedFail"),
    (Gate::ImprovedToPass, "UnexpectedImprovement(Pass)"),
    (Gate::ImprovedToFail, "UnexpectedImprovement(Fail)"),
    (Gate::ImprovedToSkip, "UnexpectedImprovement(Skip)"),
    (Gate::ImprovedToWarn, "UnexpectedImprovement(Warn)"),
    (Gate::Warn, "Warn"),
    (Gate::Missing, "Missing"),
];

impl Gate {
    /// Every status, in the order of its discriminant.
    pub fn all() -> impl Iterator<Item = Self> {
        SPELLINGS.iter().map(|(gate, _)| *gate)
    }

    pub fn name(self) -> &'static str {
        SPELLINGS[self as usize].1
    }

    /// Reads a status in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        SPELLINGS.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(gate, _)| *gate)
    }

    /// Classifies `status` where the baseline's entry is `expected`.
    pub fn from_status(status: Status, expected: Option<Gate>) -> Self {
        use Gate::*;
        match (status, expected) {
            (Status::Pass, Some(Fail | Crash | Missing | Timeout)) => ImprovedToPass,
            (Status::Skip, Some(Fail | Crash | Missing | Timeout)) => ImprovedToSkip,
            (Status::Fail, Some(Crash | Timeout)) => ImprovedToFail,
            (Status::Fail, Some(Fail | ExpectedFail))
            | (Status::Crash, Some(Crash | ExpectedFail))
            | (Status::Timeout, Some(Timeout)) => ExpectedFail,
            (Status::Pass, _) => Pass,
            (Status::Skip, _) => Skip,
            (Status::Fail, _) => Fail,
            (Status::Crash, _) => Crash,
            (Status::Timeout, _) => Timeout,
        }
    }

    pub fn is_regression(self) -> bool {
        matches!(self, Self::Fail | Self::Crash | Self::Timeout | Self::Flake | Self::Missing)
    }

    pub fn is_improvement(self) -> bool {
        use Gate::*;
        matches!(self, ImprovedToPass | ImprovedToFail | ImprovedToSkip | ImprovedToWarn)
    }

    pub fn is_known(self) -> bool {
        matches!(self, Self::ExpectedFail | Self::KnownFlake)
    }

    /// Whether the result differs from its expectation, and so fails the gate.
    pub fn is_unexpected(self) -> bool {
        self.is_regression() || self.is_improvement()
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The exit status of a run. That of several devices is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Clean,
    Improved,
    Failed,
    Unfinished,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Clean => 0,
            Self::Failed => 1,
            Self::Improved => 2,
            Self::Unfinished => 3,
        }
    }

    /// The exit code for `git bisect run`: good, bad, or skip.
    pub fn get_bisect_code(self) -> u8 {
        match self {
            Self::Clean | Self::Improved => 0,
            Self::Failed => 1,
            Self::Unfinished => 125,
        }
    }
}

/// Counts of subcases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StatusCounts {
    pub passed: usize,
    pub failed: usize,
    pub improved: usize,
    pub known: usize,
    pub warned: usize,
    pub skipped: usize,
}

impl StatusCounts {
    pub fn add(&mut self, gate: Gate) {
        *match gate {
            _ if gate.is_regression() => &mut self.failed,
            _ if gate.is_improvement() => &mut self.improved,
            _ if gate.is_known() => &mut self.known,
            Gate::Warn => &mut self.warned,
            Gate::Skip => &mut self.skipped,
            _ => &mut self.passed,
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.improved + self.known + self.warned + self.skipped
    }

    pub fn is_all_skipped(&self) -> bool {
        self.skipped == self.total()
    }

    /// The exit status for these results alone.
    pub fn get_exit(&self) -> Exit {
        match (self.failed, self.improved) {
            (0, 0) => Exit::Clean,
            (0, _) => Exit::Improved,
            _ => Exit::Failed,
        }
    }
}

impl FromIterator<Gate> for StatusCounts {
    fn from_iter<I: IntoIterator<Item = Gate>>(gates: I) -> Self {
        let mut counts = Self::default();
        gates.into_iter().for_each(|gate| counts.add(gate));
        counts
    }
}

impl fmt::Display for StatusCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed; {} failed; ", self.passed, self.failed)?;
        if self.improved > 0 {
            write!(f, "{} improved; ", self.improved)?;
        }
        if self.warned > 0 {
            write!(f, "{} warned; ", self.warned)?;
        }
        let plural = if self.known == 1 { "" } else { "s" };
        write!(f, "{} known failure{plural}; {} skipped", self.known, self.skipped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_status_has_one_spelling_in_text_and_json() {
        for (gate, name) in SPELLINGS {
            assert_eq!(gate.name(), name);
            assert_eq!(Gate::parse(&name.to_uppercase()), Some(gate));
            assert_eq!(serde_json::to_value(gate).unwrap(), name);
        }
    }

    #[test]
    fn the_table_is_that_of_deqp_runner() {
        use Gate::*;
        let results = [Status::Pass, Status::Fail, Status::Skip, Status::Crash, Status::Timeout];
        let get_row = |expected| results.map(|status| Gate::from_status(status, expected));
        for ignored in [Pass, Skip, Warn, Flake, KnownFlake, ImprovedToPass] {
            assert_eq!(get_row(Some(ignored)), get_row(None));
        }
        assert_eq!(get_row(None), [Pass, Fail, Skip, Crash, Timeout]);
        assert_eq!(
            get_row(Some(Fail)),
            [ImprovedToPass, ExpectedFail, ImprovedToSkip, Crash, Timeout]
        );
        assert_eq!(
            get_row(Some(Crash)),
            [ImprovedToPass, ImprovedToFail, ImprovedToSkip, ExpectedFail, Timeout]
        );
        assert_eq!(
            get_row(Some(Timeout)),
            [ImprovedToPass, ImprovedToFail, ImprovedToSkip, Crash, ExpectedFail]
        );
        assert_eq!(get_row(Some(Missing)), [ImprovedToPass, Fail, ImprovedToSkip, Crash, Timeout]);
        assert_eq!(get_row(Some(ExpectedFail)), [Pass, ExpectedFail, Skip, ExpectedFail, Timeout]);
    }
}
