//! The components of a subcase.

use crate::{Inputs, Verifier};
use clvet_core::{AddressSpace, Rule, Type};
use std::sync::Arc;

/// An expression of OpenCL C, with the types of its arguments and results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Overload {
    pub expression: String,
    pub args: Vec<Type>,
    pub results: Vec<Type>,
    /// Where `$p` points. `Generic` points to each of the other three in turn, and requires a
    /// version of OpenCL C that has it.
    pub address_space: Option<AddressSpace>,
    pub preamble: String,
}

impl Overload {
    /// `$0` to `$3` stand for the arguments. The vectors among the types have one width.
    pub fn new(expression: impl Into<String>, args: &[Type], result: Type) -> Self {
        let (expression, args, results) = (expression.into(), args.to_vec(), vec![result]);
        let overload =
            Self { expression, args, results, address_space: None, preamble: String::new() };
        assert!(overload.args.len() <= 4);
        assert!(overload.types().all(|ty| ty.width == 1 || ty.width == overload.width()));
        overload
    }

    /// Adds a second result, which the expression stores through the pointer `$p`.
    pub fn with_second_result(mut self, second: Type, space: AddressSpace) -> Self {
        self.results.push(second);
        Self { address_space: Some(space), ..self }
    }

    /// Adds lines, such as a pragma, at the start of the block that holds the expression.
    pub fn with_preamble(self, preamble: impl Into<String>) -> Self {
        Self { preamble: preamble.into(), ..self }
    }

    /// The number of lanes that one call takes.
    pub fn width(&self) -> usize {
        self.types().map(|ty| ty.width).max().unwrap_or(1)
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.args.iter().chain(&self.results).copied()
    }

    /// The expression with `args` substituted for `$0` to `$3`.
    pub(crate) fn substitute_args(&self, args: &[String]) -> String {
        let start = self.expression.replace("$p", "p");
        (0..).zip(args).fold(start, |text, (index, arg)| text.replace(&format!("${index}"), arg))
    }
}

/// One subcase.
#[derive(Clone)]
pub struct Check {
    pub(crate) overload: Overload,
    pub(crate) inputs: Arc<dyn Inputs>,
    pub(crate) verifier: Arc<dyn Verifier>,
    pub(crate) is_folded: bool,
    pub(crate) options: String,
    pub(crate) secondary_rule: Option<Rule>,
}

impl Check {
    pub fn new(overload: Overload, inputs: &Arc<dyn Inputs>, verifier: &Arc<dyn Verifier>) -> Self {
        let (inputs, verifier) = (inputs.clone(), verifier.clone());
        Self {
            overload,
            inputs,
            verifier,
            is_folded: false,
            options: String::new(),
            secondary_rule: None,
        }
    }

    /// Sets the rule of a failure whose mismatches are all
    /// [secondary](crate::VerifyResult::record_classified_mismatch). Any other failure has the rule
    /// of the subcase, which must bind wherever `rule` does.
    pub fn with_secondary_rule(self, rule: impl Into<Option<Rule>>) -> Self {
        Self { secondary_rule: rule.into(), ..self }
    }

    /// Writes the inputs into the program as literals, for the compiler to evaluate. Each call
    /// costs compile time, so use a short [`inputs::from_list`](crate::inputs::from_list).
    pub fn with_constant_folding(self) -> Self {
        Self { is_folded: true, ..self }
    }

    /// Sets the build options. Each distinct string costs a program.
    pub fn with_options(self, options: impl Into<String>) -> Self {
        Self { options: options.into(), ..self }
    }
}
