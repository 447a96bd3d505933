//! Parameter spaces: the labelled values that a case or its subcases range over.

use crate::requirement::{self, Requirement};
use clvet_core::{Rule, Scalar, WIDTHS};
use std::fmt::{Debug, Display};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Param<T> {
    pub label: String,
    pub requirements: Vec<Requirement>,
    /// `None` for the rule of the case.
    pub rule: Option<Arc<Rule>>,
    pub value: T,
}

/// Labels become parts of names, so they are in `[a-z0-9_]` and do not change once released.
#[derive(Clone)]
pub struct ParamSet<T>(pub(crate) Vec<Param<T>>);

/// Values with a label each.
pub fn named<T>(params: impl IntoIterator<Item = (impl Into<String>, T)>) -> ParamSet<T> {
    ParamSet(
        params
            .into_iter()
            .map(|(label, value)| Param {
                label: label.into(),
                requirements: Vec::new(),
                rule: None,
                value,
            })
            .collect(),
    )
}

/// Values labelled by a function.
pub fn labelled<T>(
    values: impl IntoIterator<Item = T>,
    label: impl Fn(&T) -> String,
) -> ParamSet<T> {
    named(values.into_iter().map(|value| (label(&value), value)))
}

/// Numbers labelled like `len_7`.
pub fn numbered<T: Display>(prefix: &str, values: impl IntoIterator<Item = T>) -> ParamSet<T> {
    labelled(values, |value| format!("{prefix}_{value}"))
}

/// Enum variants labelled by their names: `UseHostPtr` is `use_host_ptr`.
pub fn variants<T: Debug>(values: impl IntoIterator<Item = T>) -> ParamSet<T> {
    labelled(values, |value| {
        let mut label = String::new();
        for letter in format!("{value:?}").chars() {
            if letter.is_ascii_uppercase() && !label.is_empty() {
                label.push('_');
            }
            label.push(letter.to_ascii_lowercase());
        }
        label
    })
}

/// Types labelled like `f32`, each with its requirement.
pub fn scalars(types: impl IntoIterator<Item = Scalar>) -> ParamSet<Scalar> {
    labelled(types, |scalar| scalar.label().into())
        .with_requirements(|&scalar| requirement::scalar(scalar))
}

/// Every width, labelled like `x4`.
pub fn widths() -> ParamSet<usize> {
    labelled(WIDTHS, |width| format!("x{width}"))
}

impl<T> ParamSet<T> {
    /// Adds to each value its own requirements.
    pub fn with_requirements<N: IntoIterator<Item = Requirement>>(
        mut self,
        requirements: impl Fn(&T) -> N,
    ) -> Self {
        self.0.iter_mut().for_each(|param| param.requirements.extend(requirements(&param.value)));
        self
    }

    /// Gives each value its own rule. Where `get_rule` returns `None`, a value keeps the rule that
    /// it has, which is at first that of its case.
    pub fn with_rules<R: Into<Option<Rule>>>(mut self, get_rule: impl Fn(&T) -> R) -> Self {
        for param in &mut self.0 {
            param.rule = get_rule(&param.value).into().map(Arc::new).or(param.rule.take());
        }
        self
    }

    /// Gives the values with one of `labels` the rule `rule`.
    pub fn with_rule(mut self, labels: &[&str], rule: Rule) -> Self {
        let rule = Arc::new(rule);
        for label in labels {
            let param = self.0.iter_mut().find(|param| param.label == *label);
            param.unwrap_or_else(|| panic!("no value has the label {label}")).rule =
                Some(rule.clone());
        }
        self
    }

    /// Every pair, with the labels joined by `_`. A rule in `other` replaces one in `self`.
    pub fn cross<U: Clone>(self, other: ParamSet<U>) -> ParamSet<(T, U)>
    where
        T: Clone,
    {
        let pair = |a: &Param<T>, b: &Param<U>| Param {
            label: [&a.label, "_", &b.label].concat(),
            requirements: [&a.requirements[..], &b.requirements[..]].concat(),
            rule: b.rule.clone().or(a.rule.clone()),
            value: (a.value.clone(), b.value.clone()),
        };
        ParamSet(self.0.iter().flat_map(|a| other.0.iter().map(move |b| pair(a, b))).collect())
    }

    pub fn chain(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn filter(mut self, keep: impl Fn(&T) -> bool) -> Self {
        self.0.retain(|param| keep(&param.value));
        self
    }

    /// Changes the values and keeps labels, requirements and rules.
    pub fn map<U>(self, change: impl Fn(T) -> U) -> ParamSet<U> {
        let change = |Param { label, requirements, rule, value }| Param {
            label,
            rule,
            requirements,
            value: change(value),
        };
        ParamSet(self.0.into_iter().map(change).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug)]
    enum Fill {
        UseHostPtr,
        F64,
    }

    #[test]
    fn a_product_joins_labels_and_requirements() {
        let fills = variants([Fill::UseHostPtr, Fill::F64])
            .with_requirements(|fill| matches!(fill, Fill::F64).then(requirement::fp64));
        let product = fills.cross(numbered("len", [1, 7]));
        let params: Vec<_> =
            product.0.iter().map(|param| (&*param.label, param.requirements.len())).collect();
        assert_eq!(
            params,
            [
                ("use_host_ptr_len_1", 0),
                ("use_host_ptr_len_7", 0),
                ("f64_len_1", 1),
                ("f64_len_7", 1)
            ]
        );
    }
}
