//! Which steps can affect an assertion, by the objects and the memory that they share.

use crate::assertion::{Assertion, AssertionKind};
use crate::parameter::{is_launch, is_query};
use crate::slice::{has_global_effect, is_command, is_release_step};
use crate::translate::Step;
use clvet_cl::raw::Entry;
use std::collections::HashSet;

fn is_wait(step: &Step) -> bool {
    matches!(step.entry(), Some(Entry::clFinish | Entry::clFlush | Entry::clWaitForEvents))
}

/// Whether `step` returns only after every earlier command of an in-order queue has completed.
fn is_blocking(step: &Step) -> bool {
    step.statement.as_ref().is_some_and(|statement| {
        statement.call.is_blocking() || statement.call.entry() == Entry::clFinish
    })
}

/// Whether the only order among `steps` is that of the shared in-order queue, with no memory that the
/// host accesses while a command may. A command then does not depend on unrelated ones.
fn is_sequential(steps: &[Step]) -> bool {
    steps.iter().all(|step| {
        let Some(statement) = &step.statement else { return true };
        let (entry, name) = (statement.call.entry(), statement.call.entry().name());
        let shares_memory =
            step.blocks.iter().any(|block| !block.is_source) || name.starts_with("clEnqueueMap");
        entry.is_core()
            && !["clCreateCommandQueue", "clCreateUserEvent", "clSVMAlloc"]
                .iter()
                .any(|it| name.starts_with(it))
            && (!shares_memory || is_blocking(step))
    })
}

/// Whether `step` is a command that only moves data.
fn is_transfer(step: &Step) -> bool {
    let verbs = ["Read", "Write", "Copy", "Fill", "Memcpy"];
    is_command(step)
        && step.entry().is_some_and(|entry| verbs.iter().any(|verb| entry.name().contains(verb)))
}

/// Whether `assertion` is about a status or a query, which no contents of memory can affect.
pub fn ignores_data(steps: &[Step], assertion: &Assertion) -> bool {
    let is_about_call = match assertion.kind {
        AssertionKind::Status | AssertionKind::Completion => true,
        AssertionKind::Value => steps[assertion.end].entry().is_some_and(is_query),
        AssertionKind::Results | AssertionKind::Recurrence => false,
    };
    is_about_call && !steps.iter().any(|step| step.entry().is_some_and(is_launch))
}

/// Whether each of `steps` is connected to `assertion` by variables. One that `is_stateless` does
/// not connect its users.
pub fn find_relevant_steps(
    steps: &[Step],
    assertion: &Assertion,
    is_stateless: &dyn Fn(&String) -> bool,
) -> Vec<bool> {
    let last = &steps[assertion.end];
    // A transfer then matters only through its event.
    let omits_transfers = ignores_data(steps, assertion)
        && !steps.iter().any(|step| step.entry() == Some(Entry::clCreateUserEvent));
    let is_sequential = omits_transfers || is_sequential(steps);
    // A crash or an error may surface in a call after the command that caused it.
    let has_crashed_between_calls =
        assertion.kind == AssertionKind::Completion && last.code().is_some();
    let last_command = steps
        .iter()
        .rposition(is_command)
        .filter(|_| is_wait(last) || last.statement.is_none() || has_crashed_between_calls);
    let is_root = |(index, step): (usize, &Step)| {
        assertion.checks.contains_key(&index)
            || Some(index) == last_command
            || !step.is_optional && step.uses.is_empty() && step.defines.is_empty()
            || has_global_effect(step)
            || (is_command(step) || is_wait(step)) && !is_sequential
            || step.entry() == Some(Entry::clSetUserEventStatus)
    };
    let mut is_relevant = Vec::from_iter(steps.iter().enumerate().map(is_root));
    // What a command prints is in no variable.
    if let Some(start) = steps.iter().rposition(|step| step.is_capture_start) {
        (start..steps.len()).for_each(|index| is_relevant[index] |= is_command(&steps[index]));
    }
    let mut connected: HashSet<_> = assertion.uses.iter().collect();
    loop {
        let connected_count = connected.len();
        for (step, is_relevant) in steps.iter().zip(&mut is_relevant).rev() {
            let variables =
                || step.uses.iter().chain(&step.defines).filter(|name| !is_stateless(name));
            let is_passive = omits_transfers && is_transfer(step);
            let is_link = |name: &&String| {
                !is_passive || name.starts_with("event") && step.defines.contains(name)
            };
            *is_relevant |= !step.is_optional
                && variables().filter(is_link).any(|name| connected.contains(name));
            if *is_relevant {
                connected.extend(variables());
            }
        }
        if connected.len() == connected_count {
            return is_relevant;
        }
    }
}

/// Removes from `kept` the releases and the waits on which the expected result does not depend.
pub fn remove_cleanup(steps: &[Step], assertion: &Assertion, kept: &mut Vec<usize>) {
    let is_checked = |index: &usize| assertion.checks.contains_key(index);
    let is_invalid_call = assertion.kind == AssertionKind::Status && !assertion.expects_success;
    if is_invalid_call
        || matches!(assertion.kind, AssertionKind::Results | AssertionKind::Completion)
    {
        kept.retain(|index| is_checked(index) || !is_release_step(&steps[*index]));
    }
    let is_sequential = is_sequential(steps);
    let is_redundant = |position: usize| {
        let is_observer = |index: &&usize| {
            let step = &steps[**index];
            is_checked(index) || is_blocking(step) || step.statement.is_none() || step.is_optional
        };
        let is_asynchronous =
            |step: &Step| is_command(step) || step.entry() == Some(Entry::clCreateUserEvent);
        let follows_command = kept[..position].iter().any(|&index| is_asynchronous(&steps[index]));
        let next = kept[position + 1..].iter().find(is_observer);
        let is_followed_by_wait = is_sequential
            && next
                .is_some_and(|&index| is_blocking(&steps[index]) && steps[index].code() == Some(0));
        let step = &steps[kept[position]];
        is_wait(step)
            && step.code() == Some(0)
            && !is_checked(&kept[position])
            && (!follows_command || is_followed_by_wait)
    };
    *kept =
        (0..kept.len()).filter(|&position| !is_redundant(position)).map(|it| kept[it]).collect();
}
