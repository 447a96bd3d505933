//! Selects the subcases that exercise an extension or an entry point.

use crate::coverage::Callers;
use anyhow::{Result, ensure};
use clvet_framework::{Case, Registry};
use clvet_results::files::format_excerpt;

/// Whether `name` has the form of an extension's or an entry point's name.
pub fn is_feature_name(name: &str) -> bool {
    name.strip_prefix("cl").is_some_and(|rest| {
        rest.starts_with("es_")
            || rest.starts_with(|first: char| first == '_' || first.is_ascii_uppercase())
    })
}

fn contains_word(text: &str, word: &str) -> bool {
    text.contains(word)
        && text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|it| it == word)
}

/// Whether the subcase requires `feature`, has a rule that names it, or is known to call it.
pub fn exercises_feature(callers: &Callers, case: &Case, subcase: usize, feature: &str) -> bool {
    let is_named_by = |index| {
        let mut requirements =
            case.get_requirements(index).filter_map(|it| it.name().split("without ").next());
        let rule = case.get_rule(index);
        requirements.any(|name| contains_word(name, feature))
            || contains_word(rule.text(), feature)
            || rule.clause.anchor() == feature
    };
    callers.contains(feature, &case.name)
        || match Some(subcase) == case.fused_index() {
            true => case.runnable_subcases().all(is_named_by),
            false => is_named_by(subcase),
        }
}

/// Refuses a `feature` that no subcase exercises. `flag` is the one that names it.
pub fn check_feature(
    registry: &Registry,
    callers: &Callers,
    flag: &str,
    feature: &str,
) -> Result<()> {
    let is_exercised = |case: &Case| {
        case.runnable_subcases().any(|subcase| exercises_feature(callers, case, subcase, feature))
    };
    ensure!(
        is_feature_name(feature) && registry.cases().iter().any(is_exercised),
        "{flag}: no case exercises {}",
        format_excerpt(feature)
    );
    Ok(())
}
