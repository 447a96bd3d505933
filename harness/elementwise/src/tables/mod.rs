//! Tables of builtins. A row is a [`BuiltinSignature`]: an expression, the roles of its types, and
//! its [`Semantics`]. [`declare_case`] creates a subcase for each type, width and input class.

mod config;
mod conversion;
pub mod domains;
mod float;
mod geometric;
mod integer;
mod sign_bits;
mod values;

pub use config::RunConfig;
pub use conversion::ConversionSemantics;
pub use float::FloatSemantics;
pub use geometric::GeometricSemantics;
pub use integer::IntegerSemantics;
pub use sign_bits::SignBitSemantics;

use crate::{Check, Inputs, Overload, Verifier};
use clvet_framework::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The widths of vectors.
pub const VECTOR_WIDTHS: &[usize] = WIDTHS.split_at(1).1;

/// How the type of an argument or a result follows from the type that a subcase is named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeRole {
    Same,
    Signed,
    Unsigned,
    /// One component.
    Element,
    /// The integer of twice the size.
    Doubled,
    /// The type after integer promotion, which vectors do not undergo.
    Promoted,
    /// `int` for a scalar, whose true is 1, and the signed type for a vector, whose true is -1.
    Boolean,
    /// Components of this type.
    VectorOf(Scalar),
    /// A scalar of this type.
    ScalarOf(Scalar),
}

impl TypeRole {
    pub fn resolve(self, ty: Type) -> Type {
        let Type { scalar, width } = ty;
        match self {
            Self::Promoted if width == 1 => clvet_oracle::integer::promote(scalar).times(1),
            Self::Boolean if width == 1 => Scalar::I32.times(1),
            Self::Same | Self::Promoted => ty,
            Self::Signed | Self::Boolean => scalar.signed().times(width),
            Self::Unsigned => scalar.unsigned().times(width),
            Self::Element => scalar.times(1),
            Self::Doubled => Scalar::INTEGERS[scalar as usize + 2].times(width),
            Self::VectorOf(other) => other.times(width),
            Self::ScalarOf(other) => other.times(1),
        }
    }
}

/// A class of inputs. Each has a subcase, so that a known failure in one hides none in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputClass {
    /// The subcase without a suffix.
    Main,
    Edges,
    /// Literals, for the compiler to evaluate.
    Folded,
    /// Vectors whose squares overflow.
    Huge,
    /// Vectors whose squares underflow.
    Tiny,
    Zero,
    Infinite,
    Nan,
}

impl InputClass {
    pub fn label(self) -> &'static str {
        ["", "edges", "folded", "huge", "tiny", "zero", "infinite", "nan"][self as usize]
    }
}

/// The types of one overload.
#[derive(Clone, Debug)]
pub struct OverloadTypes {
    /// The type that the subcase is named for.
    pub ty: Type,
    pub args: Vec<Type>,
    pub result: Type,
    /// The value of a result of 1: -1 in a vector of booleans.
    pub true_value: i8,
}

impl OverloadTypes {
    /// Whether a vector overload has a scalar argument.
    fn has_broadcast_scalar(&self) -> bool {
        self.args.iter().any(|arg| arg.width != self.ty.width)
    }
}

/// What a builtin computes, and the inputs on which it is tested.
pub trait Semantics: Send + Sync + 'static {
    /// All but the folded class, which the [`BuiltinSignature`] selects.
    fn get_input_classes(&self) -> &[InputClass] {
        &[InputClass::Main]
    }

    /// Widths with equal keys share their inputs and their verifier.
    fn get_sharing_key(&self, width: usize) -> usize {
        width.min(2)
    }

    fn create_inputs(
        &self,
        config: &RunConfig,
        signature: &OverloadTypes,
        input_class: InputClass,
    ) -> Arc<dyn Inputs>;

    fn create_verifier(&self, config: &RunConfig, signature: &OverloadTypes) -> Arc<dyn Verifier>;
}

type RuleFn = dyn Fn(Scalar, InputClass) -> Option<Rule> + Send + Sync;

/// One row of a table: the overloads of a builtin that share an expression and semantics.
pub struct BuiltinSignature {
    label: String,
    expression: String,
    args: Vec<TypeRole>,
    result: TypeRole,
    semantics: Box<dyn Semantics>,
    types: Vec<Scalar>,
    widths: &'static [usize],
    folded_width: Option<usize>,
    requirement: Option<Requirement>,
    uses_newest_c_version: bool,
    get_rule: Box<RuleFn>,
    secondary_rule: Option<Rule>,
}

impl BuiltinSignature {
    /// In `expression`, `$0` to `$3` are the arguments and `$R` is the type of the result.
    pub fn new(
        types: &[Scalar],
        expression: impl Into<String>,
        args: &[TypeRole],
        result: TypeRole,
        semantics: impl Semantics,
    ) -> Self {
        Self {
            label: String::new(),
            expression: expression.into(),
            args: args.to_vec(),
            result,
            semantics: Box::new(semantics),
            types: types.to_vec(),
            widths: if args.contains(&TypeRole::Element) { VECTOR_WIDTHS } else { &WIDTHS },
            folded_width: Some(1),
            requirement: None,
            uses_newest_c_version: false,
            get_rule: Box::new(|_, _| None),
            secondary_rule: None,
        }
    }

    /// A call of the function `name`.
    pub fn call(
        types: &[Scalar],
        name: &str,
        args: &[TypeRole],
        result: TypeRole,
        semantics: impl Semantics,
    ) -> Self {
        let arg_list = ["$0", "$1", "$2", "$3"][..args.len()].join(", ");
        Self::new(types, format!("{name}({arg_list})"), args, result, semantics)
    }

    /// Sets the prefix of its subcases' labels, for a case with several signatures.
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The default is all widths, or only the vector widths if an argument is an `Element`.
    pub fn with_widths(self, widths: &'static [usize]) -> Self {
        Self { widths, ..self }
    }

    /// Sets the width that is also tested with literals. The default is 1.
    pub fn with_folded_width(self, folded_width: Option<usize>) -> Self {
        Self { folded_width, ..self }
    }

    pub fn with_requirements(self, requirement: Requirement) -> Self {
        Self { requirement: Some(requirement), ..self }
    }

    /// For a builtin that OpenCL C 1.2 lacks: builds it as the device's newest version.
    pub fn with_newest_c_version(self, requirement: Requirement) -> Self {
        Self { uses_newest_c_version: true, ..self.with_requirements(requirement) }
    }

    /// Gives each subcase its rule, by its type and its inputs. `None` is the rule of the case.
    pub fn with_rules(
        self,
        get_rule: impl Fn(Scalar, InputClass) -> Option<Rule> + Send + Sync + 'static,
    ) -> Self {
        Self { get_rule: Box::new(get_rule), ..self }
    }

    /// Gives all of its subcases `rule` instead of the rule of the case.
    pub fn with_rule(self, rule: Rule) -> Self {
        self.with_rules(move |_, _| Some(rule.clone()))
    }

    /// See [`Check::with_secondary_rule`]. The semantics decide which mismatches are secondary.
    /// A subcase whose own rule is open has no secondary rule.
    pub fn with_secondary_rule(self, rule: impl Into<Option<Rule>>) -> Self {
        Self { secondary_rule: rule.into(), ..self }
    }

    fn resolve_types(&self, ty: Type) -> OverloadTypes {
        let one = if self.result == TypeRole::Boolean && ty.width > 1 { -1 } else { 1 };
        let args = self.args.iter().map(|role| role.resolve(ty)).collect();
        OverloadTypes { ty, args, result: self.result.resolve(ty), true_value: one }
    }

    fn list_subcases(&self) -> impl Iterator<Item = (String, Type, InputClass)> {
        let types = self
            .types
            .iter()
            .flat_map(|scalar| self.widths.iter().map(|&width| scalar.times(width)));
        types.flat_map(move |ty| {
            let folded = (self.folded_width == Some(ty.width)).then_some(InputClass::Folded);
            self.semantics.get_input_classes().iter().copied().chain(folded).map(
                move |input_class| {
                    let scalar = if self.types.len() > 1 { ty.scalar.label() } else { "" };
                    let mut words = vec![&self.label, scalar];
                    let width = format!("x{}", ty.width);
                    words.extend([&width, input_class.label()]);
                    words.retain(|word| !word.is_empty());
                    (words.join("_"), ty, input_class)
                },
            )
        })
    }
}

/// The index of a signature, a type and an input class.
type SubcaseParams = (usize, Type, InputClass);

/// Registers `case` with the subcases of all `builtins`, which share a program.
pub fn declare_case(
    registry: &mut Registry,
    case: Declare,
    builtins: impl IntoIterator<Item = BuiltinSignature>,
) {
    declare_collected(registry, case, builtins.into_iter().collect());
}

/// Not generic, so that it is compiled once.
fn declare_collected(registry: &mut Registry, case: Declare, builtins: Vec<BuiltinSignature>) {
    let subcases = builtins.iter().enumerate().flat_map(|(index, builtin)| {
        builtin
            .list_subcases()
            .map(move |(label, ty, input_class)| (label, (index, ty, input_class)))
    });
    let scalar_requirements = Scalar::ALL.map(requirement::scalar);
    let subcases = named(subcases).with_requirements(|&(index, ty, _): &SubcaseParams| {
        let scalars = [ty.scalar, builtins[index].result.resolve(ty).scalar];
        let [first, second] = scalars.map(|scalar| scalar_requirements[scalar as usize].clone());
        [builtins[index].requirement.clone(), first, second].into_iter().flatten()
    });
    let subcases = subcases
        .with_rules(|&(index, ty, input_class)| (builtins[index].get_rule)(ty.scalar, input_class));
    let overload_count: usize =
        builtins.iter().map(|builtin| builtin.types.len() * builtin.widths.len()).sum();
    let case = case.cost(200 + 6 * overload_count as u32).batch(subcases);
    case.add(registry, move |t, subcases| run_case(t, &builtins, subcases));
}

fn run_case(
    t: &mut Test,
    builtins: &[BuiltinSignature],
    subcases: &[Subcase<SubcaseParams>],
) -> TestResult {
    let (config, newest_c_option) = (RunConfig::new(t)?, t.device().format_newest_c_option());
    let mut shared = HashMap::new();
    crate::run(t, subcases, |&(index, ty, input_class)| {
        let (builtin, semantics) = (&builtins[index], &builtins[index].semantics);
        let signature = builtin.resolve_types(ty);
        let key = if signature.has_broadcast_scalar() {
            ty.width
        } else {
            semantics.get_sharing_key(ty.width)
        };
        let (inputs, verifier) =
            shared.entry((index, ty.scalar, key, input_class)).or_insert_with(|| {
                (
                    semantics.create_inputs(&config, &signature, input_class),
                    semantics.create_verifier(&config, &signature),
                )
            });
        let expression = builtin.expression.replace("$R", &signature.result.to_string());
        let overload = Overload::new(expression, &signature.args, signature.result);
        let is_open = (builtin.get_rule)(ty.scalar, input_class)
            .is_some_and(|rule| rule.clause.open_reason.is_some());
        let secondary_rule = builtin.secondary_rule.clone().filter(|_| !is_open);
        let check = Check::new(overload, inputs, verifier).with_secondary_rule(secondary_rule);
        let check = if builtin.uses_newest_c_version {
            check.with_options(&newest_c_option)
        } else {
            check
        };
        if input_class == InputClass::Folded { check.with_constant_folding() } else { check }
    })
}

#[cfg(test)]
mod tests;
