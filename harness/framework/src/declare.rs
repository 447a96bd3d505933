//! The declaration of a case, as [`register!`](crate::register) and tables write it.
//!
//! The function takes the [`Test`], then the value of `params` if there are any, then the value of
//! `subcases` or the [`Subcase`]s of `batch`.

use crate::param_set::{Param, ParamSet, named};
use crate::registry::{Body, Case, Definition, FUSED};
use crate::requirement::Requirement;
use crate::spec::Rule;
use crate::{Registry, Subcase, Test, TestResult};
use std::sync::Arc;

/// Subcases that are run together.
pub struct Batch<S>(ParamSet<S>);

#[derive(Clone)]
struct Common {
    name: String,
    rule: Arc<Rule>,
    requirements: Vec<Requirement>,
    cost: Option<u32>,
    isolated: bool,
    as_source: bool,
    definition: Option<Arc<Definition>>,
}

pub struct Declare<P = (), S = ()> {
    common: Common,
    params: P,
    subcases: S,
}

impl Declare {
    /// The case is named after `module`, less its crate, and `name`, which may hold `::`. A name
    /// that only repeats its module's is left out.
    pub fn new(module: &str, name: &str, rule: Rule) -> Self {
        let name = match module.split_once("::") {
            Some((_, path)) if path.rsplit("::").next() == Some(name) => path.into(),
            Some((_, path)) => format!("{path}::{name}"),
            None => name.into(),
        };
        let common = Common {
            name,
            rule: Arc::new(rule),
            requirements: Vec::new(),
            cost: None,
            isolated: false,
            as_source: false,
            definition: None,
        };
        Self { common, params: (), subcases: () }
    }
}

impl<P, S> Declare<P, S> {
    /// Declare every requirement that could skip the whole case: nextest shows no other skip as one.
    pub fn requires(mut self, requirements: impl IntoIterator<Item = Requirement>) -> Self {
        self.common.requirements.extend(requirements);
        self
    }

    /// Roughly the milliseconds of one case on a CPU driver with a cold cache. Costly cases start
    /// first, and shards are balanced by it. The default suits a case with one small program.
    pub fn cost(mut self, milliseconds: u32) -> Self {
        self.common.cost = Some(milliseconds);
        self
    }

    pub fn defined_by(mut self, definition: Arc<Definition>) -> Self {
        self.common.definition = Some(definition);
        self
    }

    /// For a case that changes the driver's global state: its worker runs nothing else.
    pub fn isolated(mut self, isolated: bool) -> Self {
        self.common.isolated = isolated;
        self
    }

    /// For a case about the source compiler, or about what only a program from source promises:
    /// `--via` leaves its programs alone.
    pub fn as_source(mut self, as_source: bool) -> Self {
        self.common.as_source = as_source;
        self
    }
}

impl<S> Declare<(), S> {
    /// Makes a case of each value, named `case::label`.
    pub fn params<P>(self, params: ParamSet<P>) -> Declare<ParamSet<P>, S> {
        Declare { common: self.common, params, subcases: self.subcases }
    }
}

impl<P> Declare<P, ()> {
    /// Makes a subcase of each value, named `case@label`. The function is called for each.
    pub fn subcases<S>(self, subcases: ParamSet<S>) -> Declare<P, ParamSet<S>> {
        Declare { common: self.common, params: self.params, subcases }
    }

    /// Like `subcases`, but the function gets all pending subcases at once, to fuse them into one
    /// program with [`Test::run_batch`].
    pub fn batch<S>(self, subcases: ParamSet<S>) -> Declare<P, Batch<S>> {
        Declare { common: self.common, params: self.params, subcases: Batch(subcases) }
    }
}

/// What the values and functions of a case must be, to live in the registry.
pub trait Shared: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Shared for T {}

impl Declare {
    pub fn add(self, registry: &mut Registry, run: impl Fn(&mut Test) -> TestResult + Shared) {
        self.subcases(named([("", ())])).add(registry, move |t, ()| run(t));
    }
}

impl<S: Clone + Shared> Declare<(), ParamSet<S>> {
    pub fn add(self, registry: &mut Registry, run: impl Fn(&mut Test, S) -> TestResult + Shared) {
        let (columns, values) = split_columns(self.subcases);
        let body: Body = Box::new(move |t, pending| run(t, values[pending[0]].clone()));
        self.common.push(registry, columns, false, body);
    }
}

impl<S: Shared> Declare<(), Batch<S>> {
    pub fn add(
        self,
        registry: &mut Registry,
        run: impl Fn(&mut Test, &[Subcase<S>]) -> TestResult + Shared,
    ) {
        let (columns, values) = split_columns(self.subcases.0);
        let body: Body = Box::new(move |t, pending| {
            let case = t.case;
            let subcase = |&index: &usize| Subcase {
                index,
                label: &case.labels[index],
                value: &values[index],
            };
            run(t, &pending.iter().map(subcase).collect::<Vec<_>>())
        });
        self.common.push(registry, columns, true, body);
    }
}

impl<P: Clone + Shared> Declare<ParamSet<P>> {
    pub fn add(self, registry: &mut Registry, run: impl Fn(&mut Test, P) -> TestResult + Shared) {
        self.subcases(named([("", ())])).add(registry, move |t, param, ()| run(t, param));
    }
}

impl<P: Clone + Shared, S: Clone + Shared> Declare<ParamSet<P>, ParamSet<S>> {
    pub fn add(
        self,
        registry: &mut Registry,
        run: impl Fn(&mut Test, P, S) -> TestResult + Shared,
    ) {
        let run = Arc::new(run);
        for (case, param) in self.common.split_by_param(self.params) {
            let run = run.clone();
            case.subcases(self.subcases.clone())
                .add(registry, move |t, sub| run(t, param.clone(), sub));
        }
    }
}

impl<P: Clone + Shared, S: Clone + Shared> Declare<ParamSet<P>, Batch<S>> {
    pub fn add(
        self,
        registry: &mut Registry,
        run: impl Fn(&mut Test, P, &[Subcase<S>]) -> TestResult + Shared,
    ) {
        let run = Arc::new(run);
        for (case, param) in self.common.split_by_param(self.params) {
            let run = run.clone();
            case.batch(self.subcases.0.clone())
                .add(registry, move |t, subcases| run(t, param.clone(), subcases));
        }
    }
}

/// What a [`Case`] stores of each subcase.
#[derive(Default)]
struct Columns {
    labels: Vec<String>,
    subcase_requirements: Vec<Vec<Requirement>>,
    subcase_rules: Vec<Option<Arc<Rule>>>,
}

fn split_columns<S>(subcases: ParamSet<S>) -> (Columns, Vec<S>) {
    let (mut columns, mut values) = (Columns::default(), Vec::with_capacity(subcases.0.len()));
    for Param { label, requirements, rule, value } in subcases.0 {
        columns.labels.push(label);
        columns.subcase_requirements.push(requirements);
        columns.subcase_rules.push(rule);
        values.push(value);
    }
    (columns, values)
}

impl Common {
    fn split_by_param<P>(self, params: ParamSet<P>) -> impl Iterator<Item = (Declare, P)> {
        params.0.into_iter().map(move |Param { label, requirements, rule, value }| {
            let (name, rule) =
                (format!("{}::{label}", self.name), rule.unwrap_or(self.rule.clone()));
            let common = Self { name, rule, ..self.clone() };
            (Declare { common, params: (), subcases: () }.requires(requirements), value)
        })
    }

    fn push(self, registry: &mut Registry, columns: Columns, batch: bool, body: Body) {
        let Columns { mut labels, subcase_requirements, subcase_rules } = columns;
        let Self { name, rule, requirements, cost, isolated, as_source, definition } = self;
        let cost = cost.unwrap_or(200 + 10 * labels.len() as u32);
        if batch && labels.len() > 1 {
            labels.push(FUSED.into());
        }
        registry.cases.push(Case {
            name,
            rule,
            subcase_rules,
            labels,
            cost,
            isolated,
            as_source,
            definition,
            batch,
            requirements,
            subcase_requirements,
            body,
        });
    }
}
