//! Which classes of failures fail the gate. A failure of another class has the status `Warn`.

use crate::{Class, Outcome};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GatePolicy {
    /// The classes of `--class`. Empty for all of them.
    pub classes: BTreeSet<Class>,
    /// Advisory findings fail the gate too.
    pub strict: bool,
}

impl GatePolicy {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn selects(&self, class: Class) -> bool {
        self.classes.is_empty() || self.classes.contains(&class)
    }

    /// Whether `outcome` is a failure that does not fail the gate. Older results have no class.
    pub fn is_warning(&self, outcome: &Outcome) -> bool {
        outcome.get_class().is_some_and(|class| match class {
            Class::Advisory => !self.strict,
            _ => !self.selects(class),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::create_failure;

    fn list_gated(classes: &[Class], strict: bool) -> Vec<Class> {
        let policy = GatePolicy { classes: classes.iter().copied().collect(), strict };
        let is_gated =
            |class: &Class| !policy.is_warning(&create_failure(*class, "crash: SIGSEGV"));
        Class::ALL.into_iter().filter(is_gated).collect()
    }

    #[test]
    fn only_strict_gates_advisory_findings() {
        assert_eq!(list_gated(&[], false), Class::ALL[..6]);
        assert_eq!(list_gated(&[], true), Class::ALL);
        assert_eq!(list_gated(&[Class::Query, Class::Advisory], false), [Class::Query]);
        assert_eq!(list_gated(&[Class::Query], true), [Class::Query, Class::Advisory]);
    }
}
