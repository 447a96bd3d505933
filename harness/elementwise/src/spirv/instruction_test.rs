//! Tests of element-wise instructions, which the element-wise engine checks against the oracles of
//! the corresponding OpenCL C functions.

use super::kernels::generate_source;
use super::math_rules::{create_math_rule, get_tolerance};
use crate::math::TypedFunction;
use crate::tables::{InputClass, OverloadTypes, RunConfig, Semantics, TypeRole};
use crate::{Check, Inputs, Overload, ProgramSpec, SwitchCase, Verifier};
use clvet_core::AddressSpace;
use clvet_framework::prelude::*;
use clvet_framework::spirv::{
    Source, SpirvTest, create_instruction_rule, format_label, requirements,
};
use clvet_oracle::float::FloatFormat;
use clvet_oracle::math::{self, AccuracySpec, Function};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

enum Oracle {
    Semantics(Box<dyn Semantics>),
    Math(&'static Function),
}

/// An instruction, which has a subcase for each type, width and kind of input.
pub struct InstructionTest {
    label: String,
    text: String,
    types: Vec<Scalar>,
    args: Vec<TypeRole>,
    result: TypeRole,
    second_result: Option<(TypeRole, AddressSpace)>,
    oracle: Oracle,
    widths: &'static [usize],
    /// Whether each type is tested as a scalar and in one vector width, instead of in all `widths`.
    is_sampled: bool,
    kinds: Option<&'static [InputClass]>,
    preamble: String,
    /// `None` for the rule of the case, or for rules that the table of math functions gives.
    rule: Option<Rule>,
    /// Rules that replace `rule` for one kind of input.
    input_class_rules: Vec<(InputClass, Rule)>,
    requirements: Vec<Requirement>,
}

/// The index of a test, a type and a kind of input.
type SubcaseParams = (usize, Type, InputClass);

impl InstructionTest {
    /// In `text`, `$0` to `$3` are the arguments, `$T` the type of the first, `$R` that of the
    /// result, and `$N` the width suffix of a type name, which is empty for a scalar.
    pub fn new(
        label: impl Into<String>,
        types: &[Scalar],
        text: impl Into<String>,
        args: &[TypeRole],
        result: TypeRole,
        semantics: impl Semantics,
    ) -> Self {
        Self::from_oracle(
            Oracle::Semantics(Box::new(semantics)),
            label.into(),
            types,
            text.into(),
            args,
            result,
        )
    }

    fn from_oracle(
        oracle: Oracle,
        label: String,
        types: &[Scalar],
        text: String,
        args: &[TypeRole],
        result: TypeRole,
    ) -> Self {
        Self {
            label,
            text,
            types: types.to_vec(),
            args: args.to_vec(),
            result,
            second_result: None,
            oracle,
            widths: &WIDTHS,
            is_sampled: true,
            kinds: None,
            preamble: String::new(),
            rule: None,
            input_class_rules: Vec::new(),
            requirements: Vec::new(),
        }
    }

    /// The instruction `name` with all `args` as its operands. [`format_label`] gives the label,
    /// and [`create_instruction_rule`] the rule.
    pub fn from_name(
        name: &str,
        types: &[Scalar],
        args: &[TypeRole],
        result: TypeRole,
        semantics: impl Semantics,
    ) -> Self {
        let text = format!("{name} $R {}", ["$0", "$1", "$2", "$3"][..args.len()].join(" "));
        Self::new(format_label(name), types, text, args, result, semantics)
            .with_rule(create_instruction_rule(name))
    }

    /// A math `function`. Its second result, if any, is stored through `$p`, a pointer into `address_space`.
    pub fn from_math(
        label: impl Into<String>,
        function: &'static Function,
        text: impl Into<String>,
        address_space: AddressSpace,
    ) -> Self {
        let to_role = |kind: &math::OperandType| match kind {
            math::OperandType::Float => TypeRole::Same,
            math::OperandType::Integer => TypeRole::VectorOf(Scalar::I32),
        };
        let args: Vec<_> = function.args.iter().map(to_role).collect();
        let types: Vec<_> = function.formats.iter().map(|format| format.scalar).collect();
        let result = to_role(&function.results[0]);
        let mut test = Self::from_oracle(
            Oracle::Math(function),
            label.into(),
            &types,
            text.into(),
            &args,
            result,
        );
        test.second_result = function.results.get(1).map(|kind| (to_role(kind), address_space));
        test.requirements
            .extend((address_space == AddressSpace::Generic).then(requirements::generic_pointers));
        test
    }

    /// Removes the types that are not in `types`.
    pub fn restrict_types(mut self, types: &[Scalar]) -> Self {
        self.types.retain(|ty| types.contains(ty));
        self
    }

    pub fn with_args(self, args: &[TypeRole]) -> Self {
        Self { args: args.to_vec(), ..self }
    }

    /// Tests each type in all `widths`.
    pub fn with_widths(self, widths: &'static [usize]) -> Self {
        Self { widths, is_sampled: false, ..self }
    }

    /// Tests each type in one vector width of `widths`, and as a scalar if `widths` contains 1.
    pub fn with_sampled_widths(self, widths: &'static [usize]) -> Self {
        Self { widths, is_sampled: true, ..self }
    }

    /// Replaces the oracle's kinds of input. [`InputClass::Folded`] makes constants of the
    /// arguments, and under `OpSpecConstantOp` specialisation constants.
    pub fn with_kinds(self, kinds: &'static [InputClass]) -> Self {
        Self { kinds: Some(kinds), ..self }
    }

    /// Gives the subcases of `input_classes` the rule `rule`.
    pub fn with_input_class_rule(mut self, input_classes: &[InputClass], rule: Rule) -> Self {
        self.input_class_rules.extend(input_classes.iter().map(|&class| (class, rule.clone())));
        self
    }

    /// Declarations, such as a capability or an execution mode of the kernel `$K`.
    pub fn with_preamble(self, preamble: impl Into<String>) -> Self {
        Self { preamble: preamble.into(), ..self }
    }

    pub fn with_requirements(
        mut self,
        requirements: impl IntoIterator<Item = Requirement>,
    ) -> Self {
        self.requirements.extend(requirements);
        self
    }

    /// A sampled width depends on the label, so that a new test renames no subcase, and on the size
    /// of `scalar`.
    fn select_widths(&self, scalar: Scalar) -> Vec<usize> {
        let (mut widths, vectors): (Vec<_>, Vec<_>) =
            self.widths.iter().partition(|&&width| width == 1);
        if !self.is_sampled || vectors.is_empty() {
            return self.widths.to_vec();
        }
        let hash =
            self.label.bytes().map(usize::from).sum::<usize>() + scalar.bytes().ilog2() as usize;
        widths.push(vectors[hash % vectors.len()]);
        widths
    }

    pub(super) fn list_subcases(&self) -> impl Iterator<Item = (String, Type, InputClass)> {
        let kinds = self.kinds.unwrap_or(match &self.oracle {
            Oracle::Semantics(semantics) => semantics.get_input_classes(),
            Oracle::Math(_) => &[InputClass::Main, InputClass::Edges],
        });
        let types = self.types.iter().flat_map(|&scalar| {
            self.select_widths(scalar).into_iter().map(move |width| scalar.times(width))
        });
        types.flat_map(move |ty| {
            kinds.iter().map(move |&kind| {
                let label =
                    format!("{}_{}_x{}_{}", self.label, ty.scalar.label(), ty.width, kind.label());
                (label.trim_end_matches('_').into(), ty, kind)
            })
        })
    }

    fn create_rule(&self, scalar: Scalar, input_class: InputClass) -> Option<Rule> {
        let class_rule = self.input_class_rules.iter().find(|(class, _)| *class == input_class);
        match (class_rule.map(|(_, rule)| rule).or(self.rule.as_ref()), &self.oracle) {
            (None, Oracle::Math(function)) => {
                let instruction = self.text.split(' ').next().unwrap_or_default();
                Some(create_math_rule(instruction, function, scalar, input_class))
            }
            (rule, _) => rule.cloned(),
        }
    }

    fn create_signature(&self, ty: Type) -> OverloadTypes {
        let args = self.args.iter().map(|role| role.resolve(ty)).collect();
        OverloadTypes { ty, args, result: self.result.resolve(ty), true_value: 1 }
    }

    fn create_overload(&self, ty: Type) -> Overload {
        let OverloadTypes { args, result, .. } = self.create_signature(ty);
        let text = self.text.replace("$T", &args[0].to_string()).replace("$R", &result.to_string());
        let overload = Overload::new(text.replace("$N", &ty.suffix()), &args, result)
            .with_preamble(&self.preamble);
        self.second_result.into_iter().fold(overload, |overload, (role, address_space)| {
            overload.with_second_result(role.resolve(ty), address_space)
        })
    }

    fn create_inputs_and_verifier(
        &self,
        t: &Test,
        setting: &RunConfig,
        ty: Type,
        kind: InputClass,
    ) -> Result<InputsAndVerifier, TestError> {
        let function = match &self.oracle {
            Oracle::Math(function) => function,
            Oracle::Semantics(semantics) => {
                let signature = self.create_signature(ty);
                return Ok((
                    semantics.create_inputs(setting, &signature, kind),
                    semantics.create_verifier(setting, &signature),
                ));
            }
        };
        let format = FloatFormat::ALL.into_iter().find(|format| format.scalar == ty.scalar);
        let subject = TypedFunction {
            function,
            format: format.expect("a math function has a floating-point type"),
        };
        let tolerance = get_tolerance(function, ty.scalar, t.device().is_embedded()?);
        let accuracy_spec = AccuracySpec { tolerance, ..subject.query_accuracy_spec(t)? };
        Ok(match kind {
            InputClass::Main => (
                subject.create_samples(t.depth()),
                subject
                    .create_verifier(AccuracySpec { has_exact_edge_cases: false, ..accuracy_spec }),
            ),
            InputClass::Folded => {
                (subject.create_literals(t.depth()), subject.create_verifier(accuracy_spec))
            }
            _ => (subject.create_edge_cases(), subject.create_verifier(accuracy_spec)),
        })
    }

    /// Widths of the same class share their inputs and their verifier.
    fn get_width_class(&self, width: usize) -> usize {
        let is_uniform =
            |role: &TypeRole| !matches!(role, TypeRole::Element | TypeRole::ScalarOf(_));
        match &self.oracle {
            _ if !self.args.iter().all(is_uniform) => width,
            Oracle::Semantics(semantics)
                if semantics.get_sharing_key(3) != semantics.get_sharing_key(2) =>
            {
                width
            }
            _ => 0,
        }
    }
}

type InputsAndVerifier = (Arc<dyn Inputs>, Arc<dyn Verifier>);

fn run_tests(
    t: &mut Test,
    tests: &[InstructionTest],
    subcases: &[Subcase<SubcaseParams>],
) -> TestResult {
    let (setting, mut shared) = (RunConfig::new(t)?, HashMap::new());
    let get_key = |&(index, ty, kind): &SubcaseParams| {
        (index, ty.scalar, tests[index].get_width_class(ty.width), kind)
    };
    for params @ &(index, ty, kind) in subcases.iter().map(|subcase| subcase.value) {
        if let Entry::Vacant(entry) = shared.entry(get_key(params)) {
            entry.insert(tests[index].create_inputs_and_verifier(t, &setting, ty, kind)?);
        }
    }
    let build = |t: &Test, program: &ProgramSpec| Ok(generate_source(program).build(t)?.0);
    crate::run_with_builder(t, subcases, build, |params @ &(index, ty, kind)| {
        let (test, (inputs, verifier)) = (&tests[index], &shared[&get_key(params)]);
        let check = Check::new(test.create_overload(ty), inputs, verifier);
        if kind == InputClass::Folded { check.with_constant_folding() } else { check }
    })
}

impl SpirvTest for InstructionTest {
    fn label(&self) -> &str {
        &self.label
    }

    fn set_rule(&mut self, rule: Rule) {
        self.rule = Some(rule);
    }

    fn append_assembly(&mut self, lines: &str) {
        self.preamble += lines;
    }

    /// One program for all subcases, in which every constant argument is 1.
    fn generate_sources(tests: &[Self]) -> Vec<Source> {
        let overloads = tests.iter().flat_map(|test| {
            test.list_subcases()
                .map(|(_, ty, kind)| (test.create_overload(ty), kind == InputClass::Folded))
        });
        let mut overloads: Vec<_> = overloads.collect();
        overloads.dedup();
        let cases = overloads.iter().map(|(overload, is_folded)| SwitchCase {
            overload,
            literals: is_folded.then(|| vec![[1; 4]; overload.width()]),
        });
        let cases: Vec<_> = cases.collect();
        vec![generate_source(&ProgramSpec {
            cases: &cases,
            cases_per_kernel: cases.len(),
            max_group_size: 64,
            options: "",
        })]
    }

    fn register(tests: Vec<Self>, case: Declare, registry: &mut Registry) {
        let subcases = tests.iter().enumerate().flat_map(|(index, test)| {
            test.list_subcases().map(move |(label, ty, kind)| (label, (index, ty, kind)))
        });
        let scalar_requirements = Scalar::ALL.map(requirement::scalar);
        let subcases = named(subcases).with_requirements(|&(index, ty, _): &SubcaseParams| {
            let roles = tests[index].args.iter().chain([&tests[index].result]);
            let type_requirements = roles
                .filter_map(|role| scalar_requirements[role.resolve(ty).scalar as usize].clone());
            tests[index].requirements.iter().cloned().chain(type_requirements).collect::<Vec<_>>()
        });
        let subcases =
            subcases.with_rules(|&(index, ty, kind)| tests[index].create_rule(ty.scalar, kind));
        let case = case.cost(300 + 25 * tests.len() as u32).batch(subcases);
        case.add(registry, move |t, subcases| run_tests(t, &tests, subcases));
    }
}
