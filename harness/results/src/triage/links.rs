//! Joins failures that probably have one cause. Two failures are linked if they share a key, and a
//! group is all that is connected by links.

use super::Failure;
use super::symptom::{Effect, Symptom, is_type_or_size, split_words};
use crate::{Class, USER_AREA};
use std::collections::HashMap;

/// Any kernel's crash surfaces in these calls, so they say nothing about its cause.
const GENERIC_CALLS: [&str; 4] = ["", "clBuildProgram", "clFinish", "clWaitForEvents"];

/// What two failures of one class and one effect must share, besides the text of their symptom.
#[derive(PartialEq, Eq, Hash)]
enum Link {
    Origin(String),
    Rule(String),
    Area(String),
    Call(String),
    CallInArea(String, String),
    CallInCase(String, String),
    Label(String),
    LabelInArea(String, String),
}

type Key = (Class, Effect, String, Link);

/// The identifier of `rule` without the type that it is for.
pub fn format_rule_family(rule: &str) -> String {
    rule.split('.').filter(|it| !is_type_or_size(it)).collect::<Vec<_>>().join(".")
}

fn list_keys(failure: Failure) -> Vec<Key> {
    let Symptom { effect, text, call, origin } = Symptom::new(failure);
    let (case, label, area) =
        (&failure.record.case, &failure.subcase.label, failure.record.get_area());
    let (class, rule) = (failure.get_class(), format_rule_family(failure.get_rule()));
    let with_text = |link| (class, effect, text.clone(), link);
    let without_text = |link| (class, effect, String::new(), link);
    let mut keys = Vec::from_iter(origin.map(Link::Origin).map(without_text));
    // The rule of a row in a negative test table ends in its label.
    let is_row =
        rule.starts_with("cl") && rule.rsplit('.').next() == Some(&format_rule_family(label));
    if area == USER_AREA {
        // A user's files share their rule and their messages, and their labels mean nothing here.
        keys.push(with_text(Link::CallInCase(call.into(), case.clone())));
    } else if effect == Effect::WrongBuiltin {
        keys.extend([with_text(Link::Area(area.into())), without_text(Link::Rule(rule))]);
    } else if is_row {
        keys.extend([Link::Label(label.clone()), Link::Call(call.into())].map(with_text));
    } else {
        keys.extend([Link::Rule(rule), Link::CallInCase(call.into(), case.clone())].map(with_text));
        keys.extend(match effect {
            Effect::FailedCall => Some(with_text(Link::CallInArea(call.into(), area.into()))),
            Effect::Crash if !GENERIC_CALLS.contains(&call) => {
                Some(with_text(Link::Call(call.into())))
            }
            _ => None,
        });
        let parameters =
            split_words(label).filter(|word| !is_type_or_size(word)).collect::<Vec<_>>().join("_");
        if !["", "fused"].contains(&&*parameters) {
            let link = Link::LabelInArea(parameters, area.into());
            keys.push(if effect == Effect::WrongValue {
                without_text(link)
            } else {
                with_text(link)
            });
        }
    }
    keys
}

/// Groups failures as they arrive.
#[derive(Default)]
pub struct Grouper {
    /// The first failure that had each key.
    first_indices: HashMap<Key, usize>,
    /// A disjoint-set forest over the failures.
    parents: Vec<usize>,
}

impl Grouper {
    /// Adds `failure`, and returns whether it has no link to an earlier one.
    pub fn add_failure(&mut self, failure: Failure) -> bool {
        let index = self.parents.len();
        self.parents.push(index);
        for key in list_keys(failure) {
            let first_index = *self.first_indices.entry(key).or_insert(index);
            let roots = [index, first_index].map(|index| self.find_root(index));
            self.parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
        }
        self.parents[index] == index
    }

    /// The index of the first failure in the group of the one with `index`.
    pub(super) fn find_root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }
}
