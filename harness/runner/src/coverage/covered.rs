//! The items that some runs reached, and the text format of that list.

use crate::coverage::{list_data_lines, specified};
use clvet_cl::get_code_name;
use clvet_results::{ApiUsage, Run};
use std::collections::BTreeMap;
use std::fmt;

const BY_LOADER: &str = " (loader)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoveringCase {
    /// The loader returned without calling a driver.
    pub by_loader: bool,
    pub case: String,
}

/// For each item, a case that reaches it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CoveredItems(pub(crate) BTreeMap<String, CoveringCase>);

/// Each item with whether the loader returned it.
fn list_observed_items(observed: &ApiUsage) -> Vec<(String, bool)> {
    let mut items: Vec<_> = observed.builtins.iter().map(|name| (name.clone(), false)).collect();
    for (calls, by_loader) in [(&observed.calls, false), (&observed.loader_calls, true)] {
        for (entry, codes) in calls {
            items.push((entry.clone(), by_loader));
            items.extend(
                codes.iter().map(|&code| (format!("{entry} {}", get_code_name(code)), by_loader)),
            );
        }
    }
    items
}

impl CoveredItems {
    /// An item is attributed to a case of the first run that reaches it: one that passed whole if
    /// there is one, and of those the one that reaches the fewest other items.
    pub fn from_runs(runs: &[Run]) -> Self {
        let items_by_case = runs.iter().flat_map(|run| {
            let mut records: Vec<_> =
                run.records.iter().map(|it| (list_observed_items(&it.observed), it)).collect();
            records.sort_by_cached_key(|&(ref items, record)| {
                let worst_status = record.subcases.iter().map(|it| it.outcome.status).max();
                (worst_status, items.len(), &record.case)
            });
            records.into_iter().map(|(items, record)| (items, &record.case))
        });
        let (specified, mut covered) =
            (specified::list_items(), BTreeMap::<String, CoveringCase>::new());
        for (items, case) in items_by_case {
            for (item, by_loader) in items.into_iter().filter(|(item, _)| {
                specified.iter().any(|(_, specified_items)| specified_items.contains(item))
            }) {
                if covered.get(&item).is_none_or(|existing| existing.by_loader && !by_loader) {
                    covered.insert(item, CoveringCase { by_loader, case: case.clone() });
                }
            }
        }
        Self(covered)
    }

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &str) -> Self {
        let entry = |(item, case): (&str, &str)| {
            let by_loader = item.ends_with(BY_LOADER);
            (
                item.trim_end_matches(BY_LOADER).to_owned(),
                CoveringCase { by_loader, case: case.into() },
            )
        };
        Self(list_data_lines(text).filter_map(|line| line.split_once(": ")).map(entry).collect())
    }
}

impl fmt::Display for CoveredItems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(item, CoveringCase { by_loader, case })| {
            writeln!(f, "{item}{}: {case}", if *by_loader { BY_LOADER } else { "" })
        })
    }
}
