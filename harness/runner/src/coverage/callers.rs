//! The cases that call each entry point, and the text format of that index.
//!
//! A line has an entry point, a colon, and names. A name stands for the case and for all below it,
//! and `*` for every case. A module is named if three quarters of its cases call the entry point,
//! which keeps the index short.

use crate::coverage::list_data_lines;
use clvet_results::Run;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

const EVERY_CASE: &str = "*";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Callers(BTreeMap<String, BTreeSet<String>>);

/// `*`, then each module that contains `case`, and then `case`.
fn list_prefixes(case: &str) -> impl Iterator<Item = &str> {
    let modules = case.match_indices("::").map(|(index, _)| &case[..index]);
    [EVERY_CASE].into_iter().chain(modules).chain([case])
}

/// The names that stand for `callers`, which are some of `cases`.
fn find_covering_names<'a>(cases: &[&'a str], mut callers: BTreeSet<&'a str>) -> BTreeSet<String> {
    loop {
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        for (case, prefix) in
            cases.iter().flat_map(|case| list_prefixes(case).map(move |it| (case, it)))
        {
            let (caller_count, case_count) = counts.entry(prefix).or_default();
            *caller_count += usize::from(callers.contains(case));
            *case_count += 1;
        }
        let find_name = |case| list_prefixes(case).find(|it| 4 * counts[it].0 >= 3 * counts[it].1);
        let covered: BTreeSet<_> =
            cases.iter().copied().filter(|case| find_name(case).is_some()).collect();
        // Only a fixed point stays the same when it is read and written again.
        if covered == callers {
            return callers.into_iter().filter_map(find_name).map(String::from).collect();
        }
        callers = covered;
    }
}

impl Callers {
    pub fn parse(text: &str) -> Self {
        let rows = list_data_lines(text).filter_map(|line| line.split_once(": "));
        Self(
            rows.map(|(entry, names)| (entry.into(), names.split(' ').map(String::from).collect()))
                .collect(),
        )
    }

    pub fn contains(&self, entry: &str, case: &str) -> bool {
        self.0.get(entry).is_some_and(|names| list_prefixes(case).any(|it| names.contains(it)))
    }

    /// This index for `cases`, with the calls of `runs` added.
    pub fn add_runs(&self, cases: &[&str], runs: &[Run]) -> Self {
        let mut cases_by_entry = BTreeMap::<&str, BTreeSet<&str>>::new();
        for entry in self.0.keys() {
            cases_by_entry.insert(
                entry,
                cases.iter().copied().filter(|case| self.contains(entry, case)).collect(),
            );
        }
        for record in runs.iter().flat_map(|run| &run.records) {
            for entry in record.observed.calls.keys().chain(record.observed.loader_calls.keys()) {
                cases_by_entry.entry(entry).or_default().insert(&record.case);
            }
        }
        let compress = |(entry, mut callers): (&str, BTreeSet<_>)| {
            callers.retain(|case| cases.contains(case));
            (!callers.is_empty()).then(|| (entry.to_owned(), find_covering_names(cases, callers)))
        };
        Self(cases_by_entry.into_iter().filter_map(compress).collect())
    }
}

impl fmt::Display for Callers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (entry, names) in &self.0 {
            writeln!(f, "{entry}: {}", Vec::from_iter(names.iter().map(String::as_str)).join(" "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_results::Record;
    use proptest::prelude::*;

    const CASES: [&str; 6] = ["a::b::c", "a::b::d", "a::bc", "a::e", "f::g", "h"];

    fn create_run<'a>(cases: impl IntoIterator<Item = &'a str>) -> Run {
        let create_record = |case: &str| {
            let mut record = Record { case: case.into(), ..Record::default() };
            record.observed.calls.insert("clFlush".into(), [0].into());
            record
        };
        Run { records: cases.into_iter().map(create_record).collect(), ..Run::default() }
    }

    #[test]
    fn a_module_stands_for_its_cases_and_removed_cases_are_dropped() {
        let index = Callers::parse("clFlush: a::b::c gone\nclFinish: gone");
        let index = index.add_runs(&CASES, &[create_run(["a::b::d", "f::g"])]);
        assert_eq!(index.to_string(), "clFlush: a::b f\n");
        assert_eq!(index.add_runs(&CASES, &[create_run(CASES)]).to_string(), "clFlush: *\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_text_has_every_caller_and_is_stable(callers in proptest::sample::subsequence(&CASES[..], 0..=6)) {
            let text = Callers::default().add_runs(&CASES, &[create_run(callers.clone())]).to_string();
            let index = Callers::parse(&text);
            prop_assert!(callers.iter().all(|case| index.contains("clFlush", case)));
            prop_assert_eq!(index.add_runs(&CASES, &[]), index);
        }
    }
}
