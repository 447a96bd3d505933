//! How a subcase ends early.

use clvet_core::{FailureKind, Finding, MismatchCount, Outcome, Rule, Signature, Version};

pub type TestResult = Result<(), TestError>;

#[derive(Clone, Debug)]
pub enum TestError {
    /// The device does not meet this requirement.
    Unsupported(String),
    /// A check failed. The worker goes on.
    Mismatch(Failure),
    /// A call that had to succeed did not. The context may be unusable, so the worker is retired.
    Fatal(Failure),
    /// A tool of the run failed, for this reason. It is a skip that says nothing of the driver.
    ToolFailed(String),
}

/// The message of a failure, and the fields of its [`Signature`].
#[derive(Clone, Debug)]
pub struct Failure {
    kind: FailureKind,
    /// The words of its first line are the signature's description, and so are stored in baselines.
    message: String,
    mismatches: Option<MismatchCount>,
    /// Further lines, such as examples or a listing.
    appendix: String,
    /// `None` for the rule of the subcase.
    rule: Option<Box<Rule>>,
    /// It is not advisory under any rule.
    is_binding: bool,
}

impl Failure {
    /// `wrong_count` of the `total_count` values that `label` names are wrong. Each line of
    /// `examples` starts with a line break.
    pub fn mismatches(label: &str, wrong_count: u64, total_count: u64, examples: String) -> Self {
        let mismatches = Some(MismatchCount { wrong: wrong_count, total: total_count });
        Self { mismatches, appendix: examples, ..label.into() }
    }

    /// Whether the rule or the class is known without knowing the subcase.
    pub(crate) fn has_own_class(&self) -> bool {
        self.rule.is_some() || self.is_binding
    }

    pub(crate) fn create_finding(&self, subcase_rule: &Rule, device_version: Version) -> Finding {
        let rule = self.rule.as_deref().unwrap_or(subcase_rule);
        match self.is_binding {
            true => rule.create_binding_finding(self.kind),
            false => rule.create_finding(self.kind, device_version),
        }
    }

    /// Whether the failure has a rule of its own, under which it is advisory.
    pub(crate) fn is_advisory(&self, device_version: Version) -> bool {
        let finding = self.rule.as_ref().map(|rule| self.create_finding(rule, device_version));
        finding.is_some_and(|finding| finding.advisory_reason.is_some())
    }

    pub(crate) fn into_outcome(self, max_error: Option<f32>) -> Outcome {
        let signature = Signature::new(self.kind, &self.message);
        let count = self
            .mismatches
            .map(|MismatchCount { wrong, total }| format!(": {wrong} of {total} values are wrong"));
        Outcome::failed(
            signature.with_mismatches(self.mismatches).with_max_error(max_error),
            [self.message, count.unwrap_or_default(), self.appendix].concat(),
        )
    }

    pub(crate) fn format_detail(&self) -> String {
        self.clone().into_outcome(None).detail
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self {
            kind: FailureKind::WrongResult,
            message,
            mismatches: None,
            appendix: String::new(),
            rule: None,
            is_binding: false,
        }
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<clvet_cl::Error> for Failure {
    fn from(error: clvet_cl::Error) -> Self {
        let kind = match error {
            clvet_cl::Error::Code { .. } => FailureKind::FailedCall,
            clvet_cl::Error::Build { .. } => FailureKind::BuildFailure,
            _ => FailureKind::WrongResult,
        };
        Self { kind, ..error.to_string().into() }
    }
}

impl TestError {
    /// A skip for a requirement that is found while the case runs, worded to follow "needs". Baselines
    /// record the wording, so it holds nothing that the device reported.
    pub fn unsupported(requirement: impl Into<String>) -> Self {
        Self::Unsupported(requirement.into())
    }

    pub fn mismatch(failure: impl Into<Failure>) -> Self {
        Self::Mismatch(failure.into())
    }

    pub fn fatal(failure: impl Into<Failure>) -> Self {
        Self::Fatal(failure.into())
    }

    /// Puts `context` in front of a failure's message.
    pub fn with_context(mut self, context: &str) -> Self {
        if let Self::Mismatch(failure) | Self::Fatal(failure) = &mut self {
            failure.message = format!("{context}: {}", failure.message);
        }
        self
    }

    /// Makes `rule` that of a failure that has none of its own yet. [`Test::check_rule`] also
    /// covers a crash, and goes on after an advisory mismatch.
    ///
    /// [`Test::check_rule`]: crate::Test::check_rule
    pub fn with_rule(mut self, rule: Rule) -> Self {
        if let Self::Mismatch(failure) | Self::Fatal(failure) = &mut self {
            failure.rule.get_or_insert_with(|| Box::new(rule));
        }
        self
    }

    /// Marks a failure that no rule makes advisory, such as a write outside a buffer.
    pub fn into_binding(mut self) -> Self {
        if let Self::Mismatch(failure) | Self::Fatal(failure) = &mut self {
            failure.is_binding = true;
        }
        self
    }

    /// Adds `lines` below a failure's message. They are no part of its signature.
    pub fn append_lines(mut self, lines: &str) -> Self {
        if let Self::Mismatch(failure) | Self::Fatal(failure) = &mut self {
            failure.appendix.extend(["\n", lines]);
        }
        self
    }
}

impl From<clvet_cl::Error> for TestError {
    fn from(error: clvet_cl::Error) -> Self {
        match error {
            clvet_cl::Error::Code { .. } => Self::fatal(error),
            clvet_cl::Error::Offline(_) => Self::ToolFailed(error.to_string()),
            _ => Self::mismatch(error),
        }
    }
}
