//! A SPIR-V case as data, so that its modules can be validated without a driver.

use super::assembler::to_snake_case;
use super::{Source, requirements};
use crate::prelude::*;

/// A kind of test that a [`SpirvCase`] is a list of. Each test has one or more subcases.
pub trait SpirvTest: Sized + 'static {
    fn label(&self) -> &str;

    /// Sets the rule of the test's subcases. Without one, they have the rule of the case.
    fn set_rule(&mut self, rule: Rule);

    fn with_rule(mut self, rule: Rule) -> Self {
        self.set_rule(rule);
        self
    }

    /// Adds `lines` to the test's assembly.
    fn append_assembly(&mut self, lines: &str);

    /// The programs that `tests` build on a device that meets all their requirements.
    fn generate_sources(tests: &[Self]) -> Vec<Source>;

    /// Registers `case` with the subcases of `tests`.
    fn register(tests: Vec<Self>, case: Declare, registry: &mut Registry);
}

/// [`SpirvTest`] for a list of tests whose type is erased.
trait TestList {
    fn set_rule(&mut self, label: &str, rule: Rule);
    fn append_assembly(&mut self, lines: &str);
    fn generate_sources(&self) -> Vec<Source>;
    fn register(self: Box<Self>, case: Declare, registry: &mut Registry);
}

impl<T: SpirvTest> TestList for Vec<T> {
    fn set_rule(&mut self, label: &str, rule: Rule) {
        let test = self.iter_mut().find(|test| test.label() == label);
        test.unwrap_or_else(|| panic!("no test has the label {label}")).set_rule(rule);
    }

    fn append_assembly(&mut self, lines: &str) {
        self.iter_mut().for_each(|test| test.append_assembly(lines));
    }

    fn generate_sources(&self) -> Vec<Source> {
        T::generate_sources(self)
    }

    fn register(self: Box<Self>, case: Declare, registry: &mut Registry) {
        T::register(*self, case, registry);
    }
}

pub struct SpirvCase {
    name: String,
    minor_version: u8,
    rule: Rule,
    requirements: Vec<Requirement>,
    tests: Box<dyn TestList>,
}

impl SpirvCase {
    /// The case `spirv::{name}`, whose modules have version 1.0. `rule` is that of `@fused` and of
    /// each test that has none of its own.
    pub fn new<T: SpirvTest>(
        name: impl Into<String>,
        rule: Rule,
        tests: impl IntoIterator<Item = T>,
    ) -> Self {
        let tests = Box::new(Vec::from_iter(tests));
        Self { name: name.into(), minor_version: 0, rule, requirements: Vec::new(), tests }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives the tests with one of `labels` the rule `rule`.
    pub fn with_rule(mut self, labels: &[&str], rule: Rule) -> Self {
        labels.iter().for_each(|label| self.tests.set_rule(label, rule.clone()));
        self
    }

    /// Gives the modules the version 1.`minor_version`.
    pub fn with_minor_version(mut self, minor_version: u8) -> Self {
        self.tests.append_assembly(&format!("\nversion 1.{minor_version}\n"));
        Self { minor_version, ..self }
    }

    pub fn with_requirements(
        mut self,
        requirements: impl IntoIterator<Item = Requirement>,
    ) -> Self {
        self.requirements.extend(requirements);
        self
    }

    /// The assembly of each module that the case builds on a device that meets all requirements.
    pub fn generate_assembly(&self) -> Vec<String> {
        let sources = self.tests.generate_sources().into_iter();
        sources.flat_map(|source| [source.text].into_iter().chain(source.library)).collect()
    }

    pub fn register(self, registry: &mut Registry) {
        // Version 1.0 is first, so that a device without SPIR-V has one unmet requirement for all
        // cases, and gets no query of OpenCL 2.1.
        let versions = [0, self.minor_version].map(requirements::version);
        let case = Declare::new("clvet::spirv", &self.name, self.rule)
            .requires(versions)
            .requires([requirement::compiler()])
            .requires(self.requirements);
        self.tests.register(case, registry);
    }
}

/// The subcase label for an instruction or an operand: `s_mod` for both `OpSMod` and `std.s_mod`.
pub fn format_label(name: &str) -> String {
    to_snake_case(name.trim_start_matches("Op").trim_start_matches("std."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::{Snippet, assemble};

    #[test]
    fn labels_are_snake_case_without_a_prefix() {
        let labels = ["OpSMod", "std.s_mod", "AcquireRelease"].map(format_label);
        assert_eq!(labels, ["s_mod", "s_mod", "acquire_release"]);
    }

    #[test]
    fn the_minor_version_applies_to_the_main_module() {
        let snippet = Snippet::new("copy", "=> %a", |[a, ..]| vec![a]).with_library("");
        let case = SpirvCase::new("case", Rule::new("ID", "Text.", spec::UNSPECIFIED), [snippet])
            .with_minor_version(3);
        let modules = case.generate_assembly().into_iter().map(|text| assemble(&text, 64).unwrap());
        assert_eq!(Vec::from_iter(modules.map(|module| module.minor_version)), [3, 0]);
    }
}
