//! The cases of this binary, gathered from their registration lines.

use crate::requirement::Requirement;
use crate::spec::{DECLARED_RULES, Rule};
use crate::{Test, TestResult};
use clvet_core::is_name_segment;
use std::collections::HashSet;
use std::sync::Arc;

#[linkme::distributed_slice]
pub static ENTRIES: [fn(&mut Registry)];

/// The label of the subcase that a batch case has for bugs that occur only with its subcases in one program.
pub const FUSED: &str = "fused";

/// Runs the subcases with these indices: one at a time, unless the case is a batch.
pub(crate) type Body = Box<dyn Fn(&mut Test, &[usize]) -> TestResult + Send + Sync>;

/// The file of a case that is not compiled in. A worker makes the case again from it.
pub struct Definition {
    pub path: std::path::PathBuf,
    pub text: String,
}

pub struct Case {
    pub name: String,
    /// The rule of each subcase that has none of its own.
    pub rule: Arc<Rule>,
    /// The label of each subcase. A case without subcases has one that is empty.
    pub labels: Vec<String>,
    /// Roughly the milliseconds that it takes on a CPU driver with a cold cache.
    pub cost: u32,
    /// It gets a worker to itself.
    pub isolated: bool,
    pub definition: Option<Arc<Definition>>,
    /// Its programs stay source, whatever `--via` says.
    pub(crate) as_source: bool,
    pub(crate) batch: bool,
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) subcase_requirements: Vec<Vec<Requirement>>,
    pub(crate) subcase_rules: Vec<Option<Arc<Rule>>>,
    pub(crate) body: Body,
}

impl Case {
    pub fn is_batch(&self) -> bool {
        self.batch
    }

    /// The index of the [`FUSED`] subcase. The supervisor decides it; a worker never runs it.
    pub fn fused_index(&self) -> Option<usize> {
        (self.labels.len() > self.subcase_requirements.len())
            .then_some(self.subcase_requirements.len())
    }

    /// The indices of the subcases that a worker runs.
    pub fn runnable_subcases(&self) -> std::ops::Range<usize> {
        0..self.subcase_requirements.len()
    }

    pub fn format_subcase_name(&self, subcase: usize) -> String {
        clvet_core::format_full_name(&self.name, &self.labels[subcase])
    }

    pub fn get_requirements(&self, subcase: usize) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().chain(&self.subcase_requirements[subcase])
    }

    pub fn get_rule(&self, subcase: usize) -> &Rule {
        self.subcase_rules.get(subcase).and_then(Option::as_ref).unwrap_or(&self.rule)
    }

    fn check_names(&self) -> Result<(), String> {
        if !self.name.split("::").all(is_name_segment) {
            return Err(format!("the name {:?} is not made of [a-z0-9_] words", self.name));
        }
        if self.labels.is_empty() {
            return Err(format!("{} has an empty list of subcases", self.name));
        }
        let mut seen = HashSet::with_capacity(self.labels.len());
        match self.labels.iter().find(|label| !is_name_segment(label) || !seen.insert(*label)) {
            Some(label) if self.labels != [""] => {
                Err(format!("{}@{label} is repeated or not in [a-z0-9_]", self.name))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Default)]
pub struct Registry {
    pub(crate) cases: Vec<Case>,
    source_modules: Vec<String>,
}

impl Registry {
    /// Every registered case. Call [`Registry::finish`] before use.
    pub fn gather() -> Self {
        let mut registry = Self::default();
        ENTRIES.iter().for_each(|declare| declare(&mut registry));
        registry
    }

    /// Does [`Declare::as_source`](crate::Declare::as_source) for every case in and under `module`,
    /// which is a `module_path!()`.
    pub fn keep_as_source(&mut self, module: &str) {
        self.source_modules.extend(module.split_once("::").map(|(_, path)| format!("{path}::")));
    }

    /// Applies [`Registry::keep_as_source`], and sorts the cases for [`Registry::find`].
    pub fn finish(mut self) -> Self {
        for case in &mut self.cases {
            let path = format!("{}::", case.name);
            case.as_source |= self.source_modules.iter().any(|module| path.starts_with(module));
        }
        self.cases.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    /// Refuses an empty registry, and bad or repeated names, after [`Registry::finish`].
    pub fn validate(&self) -> Result<(), String> {
        if let Some(duplicates) =
            self.cases.array_windows().find(|[case, next]| case.name == next.name)
        {
            return Err(format!("two cases are named {}", duplicates[0].name));
        }
        if self.cases.is_empty() {
            return Err("no case is registered in this binary".into());
        }
        self.cases.iter().try_for_each(Case::check_names)
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Every rule that is declared or that a subcase has, once, in the order of the identifiers.
    pub fn list_rules(&self) -> Vec<Rule> {
        let mut rules: Vec<_> = DECLARED_RULES.iter().flat_map(|list_rules| list_rules()).collect();
        for case in &self.cases {
            let case_rules = case.subcase_rules.iter().flatten().chain([&case.rule]);
            rules.extend(case_rules.map(|rule| Rule::clone(rule)));
        }
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        rules.dedup();
        rules
    }

    /// Those of `extensions` that no case requires.
    pub fn find_untested_extensions(&self, extensions: &[String]) -> Vec<String> {
        let mut tested = HashSet::new();
        for case in &self.cases {
            let requirements =
                case.requirements.iter().chain(case.subcase_requirements.iter().flatten());
            tested.extend(requirements.flat_map(Requirement::extensions));
        }
        extensions.iter().filter(|name| !tested.contains(name.as_str())).cloned().collect()
    }

    pub fn find(&self, name: &str) -> Option<&Case> {
        let index = self.cases.binary_search_by(|case| case.name.as_str().cmp(name)).ok()?;
        Some(&self.cases[index])
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    fn get_error(declare: impl Fn(&mut Registry)) -> String {
        let mut registry = Registry::default();
        declare(&mut registry);
        registry.finish().validate().err().unwrap_or_default()
    }

    fn declare(name: &str) -> Declare {
        Declare::new("suite::area", name, Rule::new("ANY", "Any.", spec::UNSPECIFIED))
    }

    #[test]
    fn an_extension_is_tested_by_a_case_that_requires_it() {
        let mut registry = Registry::default();
        let inverse = Requirement::new("a device without cl_e", |_| Ok(true));
        let either = requirement::version(3, 1).or(requirement::extension("cl_a"));
        let subcases = named([("x", ())]).with_requirements(|()| [requirement::extension("cl_b")]);
        declare("a")
            .requires([either, requirement::advertised("cl_d"), inverse])
            .subcases(subcases)
            .add(&mut registry, |_, ()| Ok(()));
        let advertised = ["cl_a", "cl_a_b", "cl_b", "cl_c", "cl_d", "cl_e"].map(String::from);
        assert_eq!(
            registry.find_untested_extensions(&advertised),
            ["cl_a_b", "cl_c", "cl_d", "cl_e"]
        );
    }

    #[test]
    fn bad_registrations_are_refused() {
        let with_labels = |labels: &'static [&'static str]| {
            get_error(|r| {
                declare("a").subcases(labelled(labels, |l| l.to_string())).add(r, |_, _| Ok(()))
            })
        };
        assert_eq!(with_labels(&["x", "y"]), "");
        assert!(with_labels(&["x", "x"]).starts_with("area::a@x is repeated"));
        assert!(with_labels(&["X-1"]).starts_with("area::a@X-1"));
        assert!(with_labels(&[]).contains("empty list"));
        assert!(get_error(|_| {}).contains("no case"));
        assert!(get_error(|r| declare("A").add(r, |_| Ok(()))).contains("not made of"));
        assert!(
            get_error(|r| (0..2).for_each(|_| declare("a").add(r, |_| Ok(()))))
                .contains("two cases")
        );
    }
}
