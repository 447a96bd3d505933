//! Subcases with a module of their own, for SPIR-V features that are visible through the API.

use super::{Source, SpirvTest, assemble_for};
use crate::prelude::*;

/// Gets the assembly of each module.
type Check = dyn Fn(&Test, &[String]) -> TestResult + Send + Sync;

pub struct ModuleTest {
    label: String,
    modules: Vec<String>,
    rule: Option<Rule>,
    requirements: Vec<Requirement>,
    check: Box<Check>,
}

impl ModuleTest {
    /// `check` gets the program that was built from the assembly `text`.
    pub fn new(
        label: impl Into<String>,
        text: impl Into<String>,
        check: impl Fn(&Test, &Program) -> TestResult + Send + Sync + 'static,
    ) -> Self {
        let check =
            move |t: &Test, modules: &[String]| check(t, &Source::new(&modules[0]).build(t)?.0);
        Self::from_check(label.into(), vec![text.into()], Box::new(check))
    }

    /// `check` gets a program for the assembly of each of `modules`, and builds or compiles them.
    pub fn from_unbuilt_modules(
        label: impl Into<String>,
        modules: Vec<String>,
        check: impl Fn(&Test, &[Program]) -> TestResult + Send + Sync + 'static,
    ) -> Self {
        let check = move |t: &Test, modules: &[String]| {
            let create_program = |text: &String| -> Result<_, TestError> {
                Ok(Program::create_with_spirv(t.context(), &assemble_for(t.device(), text)?.words)?)
            };
            check(t, &modules.iter().map(create_program).collect::<Result<Vec<_>, _>>()?)
        };
        Self::from_check(label.into(), modules, Box::new(check))
    }

    fn from_check(label: String, modules: Vec<String>, check: Box<Check>) -> Self {
        Self { label, modules, rule: None, requirements: Vec::new(), check }
    }

    pub fn with_requirements(
        mut self,
        requirements: impl IntoIterator<Item = Requirement>,
    ) -> Self {
        self.requirements.extend(requirements);
        self
    }
}

impl SpirvTest for ModuleTest {
    fn label(&self) -> &str {
        &self.label
    }

    fn set_rule(&mut self, rule: Rule) {
        self.rule = Some(rule);
    }

    fn append_assembly(&mut self, lines: &str) {
        self.modules.iter_mut().for_each(|text| *text += lines);
    }

    fn generate_sources(tests: &[Self]) -> Vec<Source> {
        tests.iter().flat_map(|test| &test.modules).map(Source::new).collect()
    }

    fn register(tests: Vec<Self>, case: Declare, registry: &mut Registry) {
        let subcases = labelled(0..tests.len(), |&index| tests[index].label.clone())
            .with_rules(|&index| tests[index].rule.clone())
            .with_requirements(|&index| tests[index].requirements.clone());
        let case = case.cost(200 * tests.len() as u32).subcases(subcases);
        case.add(registry, move |t, index: usize| (tests[index].check)(t, &tests[index].modules));
    }
}

/// Formats a module whose kernel `k` has the parameter `global*uint %out`, and then `parameters`.
pub fn format_module(declarations: &str, parameters: &str, body: &str) -> String {
    format!(
        "OpEntryPoint Kernel %k \"k\"\n{declarations}
        %k = OpFunction void None global*uint %out {parameters}\n{body}\nOpReturn\nOpFunctionEnd"
    )
}

/// Formats the stores of `values` to consecutive elements of `%out`.
pub fn format_stores(values: &[&str]) -> String {
    let format_store = |(index, value)| format!("OpStore (at %out #{index}) ({value})\n");
    values.iter().enumerate().map(format_store).collect()
}

/// Launches one work-group of `kernel` with `%out` and `args`, and compares `%out` with `expected`.
pub fn expect_output(
    t: &Test,
    kernel: &Kernel,
    local_size: &[usize],
    args: &[&dyn Arg],
    expected: &[u32],
) -> TestResult {
    let out = t.create_output_buffer::<u32>(expected.len())?;
    let range = Range::new(local_size).local(local_size);
    t.launch(kernel, range, &[&[&out as &dyn Arg], args].concat())?;
    t.expect_eq(&format!("buffer out (local size {local_size:?})"), &out.read()?, expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_stored_to_consecutive_elements() {
        let stores = format_stores(&["%x", "OpNot uint %x"]);
        assert_eq!(stores, "OpStore (at %out #0) (%x)\nOpStore (at %out #1) (OpNot uint %x)\n");
        let module = crate::spirv::assemble(&format_module("", "uint %x", &stores), 64).unwrap();
        assert_eq!(module.disassemble().matches("OpFunctionParameter").count(), 2);
    }
}
