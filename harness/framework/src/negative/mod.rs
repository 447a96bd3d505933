//! Negative test tables: one valid call, and rows that each make one thing in it invalid.
//!
//! ```no_run
//! use clvet_framework::negative::*;
//! use clvet_framework::prelude::*;
//!
//! fn read() -> NegativeTestTable<clEnqueueReadBuffer> {
//!     NegativeTestTable::new(|s| {
//!         let (buffer, ptr) = (s.create_buffer(0, 64)?, s.allocate_host(64));
//!         let command_queue = s.queue().raw();
//!         Ok(clEnqueueReadBuffer { command_queue, buffer, size: 64, ptr, ..default() })
//!     })
//!     .enqueue_rows()
//!     .row("past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| c.offset = 1)
//!     .try_row("other_context", "`buffer` is of another context", CL_INVALID_CONTEXT, |c, s| {
//!         set(&mut c.buffer, s.create_foreign_buffer(64)?)
//!     })
//! }
//! register_negative_tests!(read, spec: spec::api("clEnqueueReadBuffer", V1_0));
//! # fn main() {}
//! ```
//!
//! Each row has a rule, whose text is made of the entry point, the codes and the row's condition:
//! "clEnqueueReadBuffer returns CL_INVALID_VALUE if the region ends outside `buffer`."
//!
//! Each row is a subcase that creates the call twice. The first call is unchanged and must succeed.
//! The row mutates the second, which must return an allowed code and no object. Separate rules
//! cover that it returns no event and keeps the postconditions of its [`CallFixture`]. `event` and
//! `errcode_ret` are set before the row sees the call, and whatever a call returns is released,
//! unmapped or freed.
//!
//! Tables are trusted as `unsafe` code is: each pointer is null or valid for what the driver may
//! access, each string is null or terminated, and each handle is null or live. A failure prints an
//! array by value only if the fixture allocated it.

mod fixture;
mod run;
mod shared;

pub use clvet_cl::calls::*;
pub use fixture::CallFixture;
pub use shared::set_argument;
pub use std::ptr::{null, null_mut};

use crate::param_set::{Param, ParamSet};
pub use crate::register_negative_tests;
use crate::requirement::Requirement;
use crate::spec::{Clause, Rule, V1_0, Version};
use crate::{Declare, TestError, TestResult};
use clvet_cl::raw::Entry;
use clvet_cl::sys::{CL_SUCCESS, cl_int};
use clvet_cl::{format_code, get_code_name};
use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

type CreateCall = dyn Fn(&CallFixture) -> Result<Box<dyn Call>, TestError> + Send + Sync;
type MutateCall = dyn Fn(&mut dyn Call, &CallFixture) -> TestResult + Send + Sync;

/// The table of the entry point `C`.
pub struct NegativeTestTable<C> {
    table: Table,
    call: PhantomData<C>,
}

struct Table {
    create_call: Arc<CreateCall>,
    rows: Vec<Param<Row>>,
    /// The index of the row that modifiers apply to.
    selected_index: usize,
    rule_infix: Option<&'static str>,
}

#[derive(Clone)]
pub struct Row {
    create_call: Arc<CreateCall>,
    mutate_call: Arc<MutateCall>,
    allowed_codes: Vec<cl_int>,
    /// The codes of other error conditions that the call arguably meets too.
    advisory_codes: Vec<cl_int>,
    fails_command: bool,
    /// What is invalid, worded to follow "if".
    condition: String,
    /// The lowest version that has the condition, where that is higher than the table's.
    since: Version,
    open_reason: Option<&'static str>,
}

/// One code, or an array of the codes that the specification allows.
pub trait Codes {
    fn into_vec(self) -> Vec<cl_int>;
}

impl Codes for cl_int {
    fn into_vec(self) -> Vec<cl_int> {
        vec![self]
    }
}

impl<const N: usize> Codes for [cl_int; N] {
    fn into_vec(self) -> Vec<cl_int> {
        self.into()
    }
}

/// Assigns `value` to `argument`, as the body of a [`NegativeTestTable::try_row`].
pub fn set<T>(argument: &mut T, value: T) -> TestResult {
    *argument = value;
    Ok(())
}

/// A call whose arguments are all zero or null.
pub fn default<C: Call + Default>() -> C {
    C::default()
}

impl Table {
    fn add_row(
        &mut self,
        label: &str,
        condition: &str,
        allowed_codes: Vec<cl_int>,
        mutate_call: Arc<MutateCall>,
    ) {
        let value = Row {
            create_call: self.create_call.clone(),
            mutate_call,
            allowed_codes,
            advisory_codes: Vec::new(),
            fails_command: false,
            condition: condition.into(),
            since: V1_0,
            open_reason: None,
        };
        self.selected_index = self.rows.len();
        self.rows.push(Param { label: label.into(), requirements: Vec::new(), rule: None, value });
    }

    fn get_selected_row(&mut self) -> &mut Param<Row> {
        &mut self.rows[self.selected_index]
    }

    fn find_row(&self, label: &str) -> usize {
        let index = self.rows.iter().position(|row| row.label == label);
        index.unwrap_or_else(|| panic!("no row has the label {label}"))
    }

    fn declare(
        mut self,
        module: &str,
        name: &str,
        entry: Entry,
        clause: Clause,
    ) -> Declare<(), ParamSet<Row>> {
        let prefix = match self.rule_infix {
            Some(infix) => format!("{}.{infix}", entry.name()),
            None => entry.name().into(),
        };
        for Param { label, rule, value: row, .. } in &mut self.rows {
            *rule =
                Some(Arc::new(row.create_rule(format!("{prefix}.{label}"), entry, clause.clone())));
        }
        let text = format!("{} succeeds if its arguments are valid.", entry.name());
        let rule = Rule::new(format!("{prefix}.valid_call"), text, clause);
        Declare::new(module, name, rule).subcases(ParamSet(self.rows))
    }
}

impl Row {
    /// The allowed results, as they follow "expected" in a failure.
    fn format_allowed_results(&self) -> String {
        let codes: Vec<_> = self.allowed_codes.iter().map(|&code| format_code(code)).collect();
        if codes.is_empty() { "NULL".into() } else { codes.join(" or ") }
    }

    /// `clause` is that of the entry point `entry`.
    fn create_rule(&self, id: String, entry: Entry, mut clause: Clause) -> Rule {
        clause.since = clause.since.max(self.since);
        if let Some(reason) = self.open_reason {
            clause = clause.open(reason);
        }
        let codes: Vec<_> = self.allowed_codes.iter().map(|&code| get_code_name(code)).collect();
        // The result of clLinkProgram has its own rule.
        let returns_null = entry != Entry::clLinkProgram
            && !self.allowed_codes.contains(&CL_SUCCESS)
            && entry.parameters().iter().any(|&(name, _)| name == "errcode_ret");
        let result = match codes.join(" or ") {
            codes if codes.is_empty() => "NULL".into(),
            codes if returns_null => format!("NULL with {codes}"),
            codes => codes,
        };
        let text = format!("{} returns {result} if {}.", entry.name(), self.condition);
        Rule::new(id, text, clause.validation())
    }
}

impl<C: Call + Default> NegativeTestTable<C> {
    /// `create_call` returns a valid call.
    pub fn new(
        create_call: impl Fn(&CallFixture) -> Result<C, TestError> + Send + Sync + 'static,
    ) -> Self {
        let table = Table {
            create_call: erase_type(create_call),
            rows: Vec::new(),
            selected_index: 0,
            rule_infix: None,
        };
        Self { table, call: PhantomData }
    }

    /// Makes the rule identifiers `entry.infix.label`, for tables of one entry point whose rows have
    /// the same labels and different rules.
    pub fn with_rule_infix(mut self, infix: &'static str) -> Self {
        self.table.rule_infix = Some(infix);
        self
    }

    /// Sets the valid call of the rows that follow.
    pub fn with_valid_call(
        mut self,
        create_call: impl Fn(&CallFixture) -> Result<C, TestError> + Send + Sync + 'static,
    ) -> Self {
        self.table.create_call = erase_type(create_call);
        self
    }

    /// Adds a row. `condition` says what is invalid, worded to follow "if". For an entry point with
    /// no code, such as `clSVMAlloc`, `allowed_codes` is `[]` and the call must return null.
    pub fn row(
        self,
        label: &str,
        condition: &str,
        allowed_codes: impl Codes,
        mutate_call: fn(&mut C, &CallFixture),
    ) -> Self {
        self.add_infallible_row(label, condition, allowed_codes.into_vec(), mutate_call)
    }

    fn add_infallible_row(
        self,
        label: &str,
        condition: &str,
        allowed_codes: Vec<cl_int>,
        mutate_call: fn(&mut C, &CallFixture),
    ) -> Self {
        self.add_row(label, condition, allowed_codes, move |call, fixture| {
            mutate_call(call, fixture);
            Ok(())
        })
    }

    /// Adds a row that captures values, creates objects or skips.
    pub fn try_row(
        self,
        label: &str,
        condition: &str,
        allowed_codes: impl Codes,
        mutate_call: impl Fn(&mut C, &CallFixture) -> TestResult + Send + Sync + 'static,
    ) -> Self {
        self.add_row(label, condition, allowed_codes.into_vec(), mutate_call)
    }

    fn add_row(
        mut self,
        label: &str,
        condition: &str,
        allowed_codes: Vec<cl_int>,
        mutate_call: impl Fn(&mut C, &CallFixture) -> TestResult + Send + Sync + 'static,
    ) -> Self {
        let mutate_call: Arc<MutateCall> = Arc::new(move |call, fixture| {
            mutate_call((call as &mut dyn Any).downcast_mut().expect("`call` is a `C`"), fixture)
        });
        self.table.add_row(label, condition, allowed_codes, mutate_call);
        self
    }

    /// Makes the modifiers that follow apply to the row `label` instead of the last one.
    pub fn select_row(mut self, label: &str) -> Self {
        self.table.selected_index = self.table.find_row(label);
        self
    }

    /// Marks the last row as a condition that the specification has from `version` on.
    pub fn since(mut self, version: Version) -> Self {
        self.table.get_selected_row().value.since = version;
        self
    }

    /// Applies [`Clause::open`] to the rule of the last row.
    pub fn open(mut self, reason: &'static str) -> Self {
        self.table.get_selected_row().value.open_reason = Some(reason);
        self
    }

    /// Makes it advisory if the call of the last row returns one of `codes`, which are those of
    /// other error conditions that it arguably meets too. Any other result still violates the row.
    pub fn with_advisory_codes(mut self, codes: impl Codes) -> Self {
        self.table.get_selected_row().value.advisory_codes = codes.into_vec();
        self
    }

    /// Adds a requirement to the last row.
    pub fn with_requirements(mut self, requirement: Requirement) -> Self {
        self.table.get_selected_row().requirements.push(requirement);
        self
    }

    /// Marks the last row as making a command fail. It runs in a new context, and only the code
    /// and the return value are checked: the rest is implementation-defined.
    pub fn with_command_failure(mut self) -> Self {
        self.table.get_selected_row().value.fails_command = true;
        self
    }

    /// Removes a shared row that the specification of this entry point does not have.
    pub fn without_row(mut self, label: &str) -> Self {
        self.table.rows.remove(self.table.find_row(label));
        self
    }

    /// Like [`Declare::new`], with a subcase for each row. `clause` is that of the entry point, and
    /// the rule of the case is that the valid call succeeds. Add the case with [`Row::RUN`].
    pub fn declare(self, module: &str, name: &str, clause: Clause) -> Declare<(), ParamSet<Row>> {
        self.table.declare(module, name, C::default().entry(), clause)
    }
}

fn erase_type<C: Call>(
    create_call: impl Fn(&CallFixture) -> Result<C, TestError> + Send + Sync + 'static,
) -> Arc<CreateCall> {
    Arc::new(move |fixture| Ok(Box::new(create_call(fixture)?)))
}

/// Registers a function that returns a [`NegativeTestTable`] as a case, with the
/// [`Clause`] of its entry point as `spec`, and the keys of [`register!`](crate::register) other than
/// `rule`, `params`, `subcases` and `batch`.
#[macro_export]
macro_rules! register_negative_tests {
    ($table:ident, spec: $spec:expr $(, $key:ident: $value:expr)* $(,)?) => {
        $crate::register_table!(|registry| {
            $table()
                .declare(module_path!(), stringify!($table), $spec)
                $(.$key($value))*
                .add(registry, $crate::negative::Row::RUN)
        });
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{V3_1, api};
    use clvet_cl::sys::{CL_INVALID_CONTEXT, CL_INVALID_VALUE};

    fn create_table<C: Call + Default>(codes: impl Codes) -> NegativeTestTable<C> {
        NegativeTestTable::new(|_| Ok(default())).row("label", "`size` is 0", codes, |_, _| ())
    }

    fn create_rule<C: Call + Default>(table: NegativeTestTable<C>) -> Rule {
        table.table.rows[0].value.create_rule(
            "ID".into(),
            C::default().entry(),
            api("anchor", V1_0),
        )
    }

    #[test]
    fn rule_text_names_the_codes_and_a_null_result() {
        let codes = [CL_INVALID_VALUE, CL_INVALID_CONTEXT];
        assert_eq!(
            create_rule(create_table::<clEnqueueReadBuffer>(codes)).text(),
            "clEnqueueReadBuffer returns CL_INVALID_VALUE or CL_INVALID_CONTEXT if `size` is 0."
        );
        assert_eq!(
            create_rule(create_table::<clCreateBuffer>(CL_INVALID_VALUE)).text(),
            "clCreateBuffer returns NULL with CL_INVALID_VALUE if `size` is 0."
        );
        assert_eq!(
            create_rule(create_table::<clSVMAlloc>([])).text(),
            "clSVMAlloc returns NULL if `size` is 0."
        );
    }

    #[test]
    fn rule_has_the_version_and_the_open_reason_of_its_row() {
        let rule = create_rule(create_table::<clSVMAlloc>([]).since(V3_1).open("Reason."));
        assert_eq!(rule.clause.since, V3_1);
        assert_eq!(rule.clause.open_reason.as_deref(), Some("Reason."));
    }
}
