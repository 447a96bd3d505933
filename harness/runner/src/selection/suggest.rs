//! Suggests similar names for a filter that matches nothing.

use clvet_framework::Registry;

const MAX_SUGGESTION_COUNT: usize = 5;

/// The highest similarity of `filter` to consecutive path segments of `name`.
fn compute_similarity(filter: &str, name: &str) -> f64 {
    let segments: Vec<_> = name.split("::").collect();
    let windows = segments.windows(filter.split("::").count().min(segments.len()));
    windows
        .map(|window| strsim::normalized_damerau_levenshtein(filter, &window.join("::")))
        .fold(0.0, f64::max)
}

fn take_best_scored<T>(items: impl Iterator<Item = T>, score: impl Fn(&T) -> f64) -> Vec<T> {
    let mut scored: Vec<_> = items.map(|item| (score(&item), item)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MAX_SUGGESTION_COUNT).map(|(_, item)| item).collect()
}

pub fn find_nearest_names(registry: &Registry, filter: &str) -> Vec<String> {
    let filter: String = filter.to_lowercase().chars().take(200).collect();
    let (path, label) = filter.split_once('@').unwrap_or((&filter, ""));
    let cases =
        take_best_scored(registry.cases().iter(), |case| compute_similarity(path, &case.name));
    if label.is_empty() {
        return cases.iter().map(|case| case.name.clone()).collect();
    }
    let subcases = take_best_scored(0..cases[0].labels.len(), |&index| {
        compute_similarity(label, &cases[0].labels[index])
    });
    subcases.into_iter().map(|index| cases[0].format_subcase_name(index)).collect()
}
