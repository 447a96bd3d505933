//! The differences between two runs, regardless of their baselines.

use crate::signature::{SignatureFormat, covers_any, format_list};
use crate::{Exit, GatePolicy, Run, Signature, Status, WORKER_EXIT};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Worse,
    Better,
    /// A warning has appeared, changed or disappeared, which does not affect the exit code.
    Warning,
    OnlyBefore,
    OnlyAfter,
}

/// How a subcase ended, from best to worst. A pass that becomes a skip is a regression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Pass,
    Warn,
    Skip,
    Flake,
    Fail,
    Timeout,
    Crash,
}

pub struct Difference<'a> {
    before: &'a Run,
    after: &'a Run,
    changes: BTreeMap<Change, Vec<String>>,
    unchanged_count: usize,
    /// A subcase that only the later run has does not pass.
    has_new_failure: bool,
}

/// How a failure has changed, if clearly. Older results have no signatures.
fn compare_signatures(before: &[Signature], after: &[Signature]) -> Option<Change> {
    match (covers_any(before, after), covers_any(after, before)) {
        _ if before.is_empty() || after.is_empty() => None,
        (false, _) => Some(Change::Worse),
        (true, false) => Some(Change::Better),
        (true, true) => None,
    }
}

/// The rank of each subcase under `policy`, and its signatures in a form that compares with those
/// in `format`.
fn rank_subcases(
    run: &Run,
    policy: &GatePolicy,
    format: SignatureFormat,
) -> BTreeMap<String, (Rank, Vec<Signature>)> {
    let ranked = run.list_outcomes(format).map(|(name, outcome)| {
        let rank = match outcome.status {
            _ if policy.is_warning(&outcome) => Rank::Warn,
            _ if outcome.flaky => Rank::Flake,
            Status::Pass => Rank::Pass,
            Status::Skip => Rank::Skip,
            Status::Fail => Rank::Fail,
            Status::Timeout => Rank::Timeout,
            Status::Crash => Rank::Crash,
        };
        (name, (rank, outcome.signatures.clone()))
    });
    ranked.collect()
}

impl<'a> Difference<'a> {
    pub fn between(before: &'a Run, after: &'a Run) -> Self {
        let (mut changes, mut unchanged_count, mut has_new_failure) =
            (BTreeMap::<_, Vec<_>>::new(), 0, false);
        let format = before.header.signature_format.max(after.header.signature_format);
        let [mut earlier, mut later] =
            [before, after].map(|run| rank_subcases(run, &after.header.policy, format));
        // A run whose workers all exit cleanly has no record of that.
        if earlier.contains_key(WORKER_EXIT) || later.contains_key(WORKER_EXIT) {
            for ranks in [&mut earlier, &mut later] {
                ranks.entry(WORKER_EXIT.into()).or_insert((Rank::Pass, Vec::new()));
            }
        }
        let has_classes = before.subcases().any(|(_, subcase)| subcase.outcome.finding.is_some());
        for (name, (new, signatures)) in later {
            let (change, line) = match earlier.remove(&name) {
                // Older results have no class, so one failure may have two ranks.
                Some((old, old_signatures))
                    if old == new
                        || new == Rank::Warn
                            && old > Rank::Skip
                            && covers_any(&old_signatures, &signatures)
                            && !has_classes =>
                {
                    let Some(change) = compare_signatures(&old_signatures, &signatures) else {
                        unchanged_count += 1;
                        continue;
                    };
                    let change = if new == Rank::Warn { Change::Warning } else { change };
                    (change, [old_signatures, signatures].map(|it| format_list(&it)).join(" -> "))
                }
                Some((old, _)) if old.max(new) == Rank::Warn => {
                    (Change::Warning, format!("{old:?} -> {new:?}"))
                }
                Some((old, _)) => (
                    if new > old { Change::Worse } else { Change::Better },
                    format!("{old:?} -> {new:?}"),
                ),
                None => (Change::OnlyAfter, format!("{new:?}")),
            };
            has_new_failure |= change == Change::OnlyAfter && new > Rank::Skip;
            changes.entry(change).or_default().push(format!("{name}: {line}"));
        }
        for (name, (old, _)) in earlier {
            changes.entry(Change::OnlyBefore).or_default().push(format!("{name}: {old:?}"));
        }
        Self { before, after, changes, unchanged_count, has_new_failure }
    }

    pub fn exit(&self) -> Exit {
        let has_change = |change| self.changes.contains_key(&change);
        let is_comparable = self.unchanged_count > 0
            || [Change::Worse, Change::Better, Change::Warning].into_iter().any(has_change);
        match () {
            _ if !(is_comparable && self.before.is_finished() && self.after.is_finished()) => {
                Exit::Unfinished
            }
            _ if has_change(Change::Worse) || self.has_new_failure => Exit::Failed,
            _ if has_change(Change::Better) => Exit::Improved,
            _ => Exit::Clean,
        }
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (label, run) in [("before:", self.before), ("after: ", self.after)] {
            writeln!(
                f,
                "{label} {}{}",
                run.header.device,
                if run.is_finished() { "" } else { ", incomplete" }
            )?;
        }
        if let Some(conflict) = self.before.header.find_conflict(&self.after.header) {
            writeln!(f, "{conflict}")?;
        }
        if self.before.header.signature_format != self.after.header.signature_format {
            writeln!(
                f,
                "the runs have different failure messages, so signatures are compared as partial"
            )?;
        }
        let titles = [
            (Change::Worse, "worse"),
            (Change::Better, "better"),
            (Change::Warning, "changed warnings"),
            (Change::OnlyBefore, "only before"),
            (Change::OnlyAfter, "only after"),
        ];
        let mut counts = String::new();
        for (change, title) in titles {
            let lines = self.changes.get(&change).map_or(&[][..], Vec::as_slice);
            if change != Change::Warning || !lines.is_empty() {
                counts += &format!("{} {title}; ", lines.len());
            }
            if !lines.is_empty() {
                writeln!(f, "\n{title}:\n    {}", lines.join("\n    "))?;
            }
        }
        writeln!(f, "\n{counts}{} unchanged", self.unchanged_count)
    }
}
