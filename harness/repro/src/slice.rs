//! Chooses the steps that lead to an assertion.
//!
//! Each slice omits only what cannot change the result of a correct driver, so the expected values
//! hold for all of them. Whether the faulty driver still fails is left to a run.

use crate::assertion::{Assertion, AssertionKind};
use crate::parameter::{is_launch, is_release};
use crate::translate::{Script, Step};
use crate::{prune, relevance};
use clvet_cl::raw::Entry;
use std::collections::HashSet;

/// How many kernels of a program whose build fails are each tried alone.
const MAX_BUILT_KERNEL_COUNT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The steps that share objects or memory with the assertion, without their cleanup.
    Relevant,
    /// Every step but queries, from the creation of the oldest object that the assertion needs.
    Suffix,
    Whole,
}

#[derive(Clone)]
pub struct Slice {
    /// The indices of the steps, in ascending order.
    pub steps: Vec<usize>,
    /// Whether the contents of memory can matter.
    pub has_data: bool,
    /// Only one wrong value is checked, and unused events and host variables are omitted.
    pub is_reduced: bool,
    /// Sources keep only the kernels that the steps create, or `built_kernel`.
    pub prunes_sources: bool,
    /// The one kernel to keep, where the failing call is a build.
    pub built_kernel: Option<String>,
}

pub fn is_command(step: &Step) -> bool {
    step.entry().is_some_and(|entry| entry.name().starts_with("clEnqueue"))
}

pub fn is_release_step(step: &Step) -> bool {
    step.entry().is_some_and(is_release)
}

/// Whether `step` changes a context or a platform, and so affects later calls implicitly.
pub fn has_global_effect(step: &Step) -> bool {
    use Entry::*;
    let all = [
        clCreateCommandQueueWithProperties,
        clSetDefaultDeviceCommandQueue,
        clSetCommandQueueProperty,
        clUnloadCompiler,
        clUnloadPlatformCompiler,
    ];
    step.entry().is_some_and(|entry| all.contains(&entry))
}

/// Whether a launch may leave state in its program, which requires OpenCL C 2.0 or SPIR-V.
fn has_program_scope_state(step: &Step) -> bool {
    step.statement.as_ref().is_some_and(|statement| {
        let options = String::from_utf8_lossy(statement.call.get_bytes("options"));
        ["-cl-std=CL2", "-cl-std=CL3", "-cl-std=CLC++"]
            .iter()
            .any(|option| options.contains(option))
            || matches!(
                statement.call.entry(),
                Entry::clCreateProgramWithIL | Entry::clCreateProgramWithBinary
            )
    })
}

/// The index from which every step is kept.
fn find_start_index(
    steps: &[Step],
    assertion: &Assertion,
    is_stateless: &dyn Fn(&String) -> bool,
) -> usize {
    let find_definition = |name: &String, last_index: usize| {
        steps[..=last_index].iter().rposition(|step| step.defines.contains(name))
    };
    let mut start = steps.iter().position(has_global_effect).unwrap_or(assertion.end);
    // A wait may fail for any command that came before it.
    let last = &steps[assertion.end];
    if matches!(last.entry(), Some(Entry::clFinish | Entry::clFlush))
        || assertion.kind == AssertionKind::Completion && !is_command(last)
    {
        start = start.min(steps.iter().rposition(is_command).unwrap_or(start));
    }
    loop {
        let is_counted = |&index: &usize| {
            index == assertion.end || !is_release_step(&steps[index]) && !steps[index].is_optional
        };
        let used = (start..steps.len())
            .filter(is_counted)
            .flat_map(|index| steps[index].uses.iter().map(move |name| (name, index)));
        let used = used.chain(assertion.uses.iter().map(|name| (name, assertion.end)));
        let definitions = used
            .filter(|(name, _)| !is_stateless(name))
            .filter_map(|(name, index)| find_definition(name, index));
        // Commands that wait for a user event block those that follow them.
        let is_set = |event: &String| {
            steps[..start].iter().any(|step| {
                step.entry() == Some(Entry::clSetUserEventStatus) && step.uses.contains(event)
            })
        };
        let user_event_index = steps[..start].iter().position(|step| {
            step.entry() == Some(Entry::clCreateUserEvent) && !is_set(&step.defines[0])
        });
        match definitions.chain(user_event_index).min().filter(|&earlier| earlier < start) {
            Some(earlier) => start = earlier,
            None => return start,
        }
    }
}

/// The kernels of the source whose build should succeed, if that is the failing call.
fn list_built_kernels(script: &Script, assertion: &Assertion) -> Option<Vec<String>> {
    let build = &script.steps[assertion.end];
    let is_valid = assertion.expects_success && build.entry() == Some(Entry::clBuildProgram);
    let program = build.uses.first().filter(|_| is_valid)?;
    let creation = script.steps.iter().find(|step| step.defines.contains(program))?;
    Some(prune::list_kernels(str::from_utf8(&creation.sources.first()?.1).ok()?))
}

/// The slices to try, shortest first.
pub fn list_slices(script: &Script, assertion: &Assertion) -> Vec<Slice> {
    let [relevant, suffix, whole] = [Extent::Relevant, Extent::Suffix, Extent::Whole]
        .map(|extent| select_steps(script, assertion, extent));
    if !assertion.is_exact() {
        return vec![Slice { prunes_sources: true, ..suffix.clone() }, suffix, whole];
    }
    // Its status depends on which kernels the program has.
    let creates_kernel = script.steps[assertion.end].entry() == Some(Entry::clCreateKernel);
    let prune = |slice: &Slice, built_kernel| Slice {
        prunes_sources: !creates_kernel,
        built_kernel,
        ..slice.clone()
    };
    let kernels = list_built_kernels(script, assertion).unwrap_or_default().into_iter();
    let mut slices = Vec::from_iter(
        kernels.take(MAX_BUILT_KERNEL_COUNT).map(|name| prune(&relevant, Some(name))),
    );
    slices.extend([prune(&relevant, None), prune(&suffix, None), relevant, suffix, whole]);
    slices
}

fn select_steps(script: &Script, assertion: &Assertion, extent: Extent) -> Slice {
    let (is_minimal, is_reduced) = (extent != Extent::Whole, extent == Extent::Relevant);
    let steps = &script.steps[..=assertion.end];
    // Earlier launches leave no state in these objects.
    let only_results =
        assertion.kind == AssertionKind::Results && !steps.iter().any(has_program_scope_state);
    let is_stateless = |name: &String| {
        only_results
            && ["program", "kernel", "sampler"].iter().any(|prefix| name.starts_with(prefix))
    };
    let start = if is_minimal && assertion.kind != AssertionKind::Recurrence {
        find_start_index(steps, assertion, &is_stateless)
    } else {
        0
    };

    let is_relevant =
        is_reduced.then(|| relevance::find_relevant_steps(steps, assertion, &is_stateless));
    let is_selected =
        |index: usize| index >= start && is_relevant.as_ref().is_none_or(|it| it[index]);

    let (mut needed, mut kept) = (assertion.uses.iter().collect::<HashSet<_>>(), Vec::new());
    let mut arguments = HashSet::new();
    for (index, step) in steps.iter().enumerate().rev() {
        let is_needed = assertion.checks.contains_key(&index)
            || step.defines.iter().any(|name| needed.contains(name));
        let is_about_device =
            matches!(step.entry(), Some(Entry::clGetDeviceInfo | Entry::clGetPlatformInfo));
        let sets_up = step.defines.is_empty()
            && !is_command(step)
            && step.uses.first().is_some_and(|name| needed.contains(name))
            && step.uses.iter().all(is_stateless);
        let arg_index = step
            .statement
            .as_ref()
            .filter(|statement| statement.call.entry() == Entry::clSetKernelArg)
            .map(|statement| statement.call.get("arg_index"));
        let is_superseded =
            arg_index.is_some_and(|arg_index| !arguments.insert((step.uses.first(), arg_index)));
        if step.entry().is_some_and(is_launch) && is_selected(index) {
            arguments.clear();
        }
        let is_included = match step.is_optional {
            true => !is_minimal && !is_about_device,
            false => is_selected(index) || sets_up && !is_superseded,
        };
        if is_needed || is_included {
            needed.extend(step.uses.iter().filter(|_| is_needed || !is_release_step(step)));
            kept.push(index);
        }
    }
    kept.reverse();
    let defined: HashSet<_> = kept.iter().flat_map(|&index| &steps[index].defines).collect();
    kept.retain(|&index| {
        !is_release_step(&steps[index])
            || steps[index].uses.iter().all(|name| defined.contains(name))
    });
    if is_reduced {
        relevance::remove_cleanup(steps, assertion, &mut kept);
    }
    let launches = kept.iter().any(|&index| steps[index].entry().is_some_and(is_launch));
    Slice {
        steps: kept,
        has_data: !is_minimal
            || launches
            || assertion.kind != AssertionKind::Status
                && !(is_reduced && relevance::ignores_data(steps, assertion)),
        is_reduced,
        prunes_sources: false,
        built_kernel: None,
    }
}
