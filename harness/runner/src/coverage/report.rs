//! The text of `clvet coverage`: counts, then every gap with its reason.

use crate::coverage::{CoveredItems, list_data_lines, specified};
use clvet_results::Run;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub struct Report<'a> {
    /// What the suite reaches on the drivers that it was measured on.
    pub suite: &'a CoveredItems,
    /// Lines of the form `item: reason`.
    pub gaps: &'a str,
    pub runs: &'a [Run],
}

impl Report<'_> {
    /// Why these runs did not reach what `case` reaches elsewhere.
    fn explain_unreached(&self, case: &str) -> String {
        let outcomes: Vec<_> = self
            .runs
            .iter()
            .flat_map(Run::subcases)
            .filter(|(record, _)| record.case == case)
            .map(|(_, subcase)| &subcase.outcome)
            .collect();
        let requirements: BTreeSet<_> =
            outcomes.iter().filter_map(|outcome| outcome.unmet.as_deref()).collect();
        let mut reasons = Vec::new();
        if outcomes.iter().any(|outcome| outcome.status.is_failure()) {
            reasons.push("has failures".to_owned());
        }
        if !requirements.is_empty() {
            reasons.push(format!(
                "has skips that require {}",
                Vec::from_iter(requirements).join(", ")
            ));
        }
        match (outcomes.is_empty(), reasons.is_empty()) {
            (true, _) => format!("{case} did not run"),
            (_, true) => format!("{case} ran in part, or passed without it"),
            _ => format!("{case} {}", reasons.join(", and ")),
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kinds, reached) = (specified::list_items(), CoveredItems::from_runs(self.runs));
        let columns = &[("the suite", self.suite), ("these runs", &reached)]
            [..1 + usize::from(!self.runs.is_empty())];
        let mut write_row =
            |title: &str, specified: &str, format_cell: &dyn Fn(&str, &CoveredItems) -> String| {
                let cells: String = columns
                    .iter()
                    .map(|(name, covered)| format!("{:>12}", format_cell(name, covered)))
                    .collect();
                writeln!(f, "{title:26}{specified:>10}{cells}")
            };
        write_row("", "specified", &|name, _| name.into())?;
        for (title, items) in &kinds {
            let count = |covered: &CoveredItems, only_loader: bool| {
                let covering_cases = items.iter().filter_map(|item| covered.0.get(item));
                covering_cases
                    .filter(|covering_case| covering_case.by_loader || !only_loader)
                    .count()
            };
            write_row(title, &items.len().to_string(), &|_, covered| {
                count(covered, false).to_string()
            })?;
            if *title == "error pairs" {
                write_row("  returned by the driver", "", &|_, covered| {
                    (count(covered, false) - count(covered, true)).to_string()
                })?;
                write_row("  returned by the loader", "", &|_, covered| {
                    count(covered, true).to_string()
                })?;
            }
        }

        let reasons: BTreeMap<_, _> =
            list_data_lines(self.gaps).filter_map(|line| line.split_once(": ")).collect();
        writeln!(f, "\nNot exercised by the suite:")?;
        let items = || kinds.iter().flat_map(|(_, items)| items);
        for item in items().filter(|item| !self.suite.0.contains_key(*item)) {
            writeln!(
                f,
                "  {item}: {}",
                reasons.get(item.as_str()).unwrap_or(&"no reason is recorded")
            )?;
        }
        if !self.runs.is_empty() {
            writeln!(f, "\nExercised by the suite, but not reached by these runs:")?;
            for item in items().filter(|item| !reached.0.contains_key(*item)) {
                if let Some(covering_case) = self.suite.0.get(item) {
                    writeln!(f, "  {item}: {}", self.explain_unreached(&covering_case.case))?;
                }
            }
        }
        Ok(())
    }
}
