//! Random sequences of commands.

use crate::memory::{Operation, ShadowMemory, Span, View};
use crate::prelude::*;

/// One operation of a sequence, with its arguments.
#[derive(Debug)]
struct Step {
    queue_index: usize,
    blocking: bool,
    span: Span,
    /// The second operand, or `span` if the operation has none.
    other: Span,
}

impl ShadowMemory<'_, '_> {
    /// In each of `round_count` rounds, applies each of `operations` once, in random order, to
    /// random spans of `views` on random queues, and then verifies. `views` must cover at least two
    /// backing stores.
    pub fn run_sequence(
        &mut self,
        views: &[View],
        operations: &[Operation],
        round_count: usize,
    ) -> TestResult {
        let (mut random, mut operations) = (self.t.split_rng(), operations.to_vec());
        for _ in 0..round_count {
            random.shuffle(&mut operations);
            for &operation in &operations {
                let step = sample_step(&mut random, operation, views, self.queues.len());
                (self.queue_index, self.blocking) = (step.queue_index, step.blocking);
                operation.apply_with(self, step.span, step.other)?;
            }
            self.verify()?;
        }
        Ok(())
    }
}

fn sample_step(
    random: &mut Random,
    operation: Operation,
    views: &[View],
    queue_count: usize,
) -> Step {
    let (queue_index, blocking) =
        (random.random_range(0..queue_count), random.random_range(0..4) == 0);
    let view = *views.choose(random).unwrap();
    // A copy, unlike a kernel, may use two sub-buffers of one parent that do not overlap.
    let is_kernel = matches!(operation, Operation::KernelFrom | Operation::KernelTo);
    let is_disjoint = |other: &View| match is_kernel {
        true => other.store_index != view.store_index,
        false => !other.overlaps(view),
    };
    let candidates: Vec<_> = views.iter().copied().filter(is_disjoint).collect();
    let other_view = *candidates.choose(random).unwrap();
    let alignment = 1 << random.random_range(0usize..8).saturating_sub(1);
    let max_len = if operation.is_binary() { view.len.min(other_view.len) } else { view.len };
    let len = match random.random_range(0..4) {
        0 => max_len,
        1 => random.random_range(1..=max_len.min(9)),
        _ => random.random_range(1..=max_len).next_multiple_of(alignment).min(max_len),
    };
    let span = sample_span(random, view, len, alignment);
    let other = match operation.is_binary() {
        true => sample_span(random, other_view, len, alignment),
        false => span,
    };
    Step { queue_index, blocking, span, other }
}

/// Samples `len` bytes at the start of `view`, at its end, or at a multiple of `alignment`.
fn sample_span(random: &mut Random, view: View, len: usize, alignment: usize) -> Span {
    let offset = match random.random_range(0..6) {
        0 => 0,
        1 => view.len - len,
        _ => random.random_range(0..=view.len - len) / alignment * alignment,
    };
    view.span(offset, len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    /// A buffer, two disjoint sub-buffers of it, and a second buffer.
    const VIEWS: [View; 4] = [
        View { id: 0, store_index: 0, origin: 0, len: 1000 },
        View { id: 1, store_index: 0, origin: 0, len: 256 },
        View { id: 2, store_index: 0, origin: 256, len: 300 },
        View { id: 3, store_index: 1, origin: 0, len: 77 },
    ];

    fn sample_steps(operation: Operation) -> Vec<Step> {
        let mut random = Random::new(0, "sequence");
        (0..500).map(|_| sample_step(&mut random, operation, &VIEWS, 3)).collect()
    }

    fn has_shared_store(step: &Step) -> bool {
        step.span.view.store_index == step.other.view.store_index
    }

    #[test]
    fn copy_operands_have_one_length_and_may_be_disjoint_sub_buffers() {
        let steps = sample_steps(Operation::CopyTo);
        for Step { span, other, .. } in &steps {
            assert!(span.len == other.len && !span.view.overlaps(other.view), "{span}, {other}");
        }
        assert!(steps.iter().any(has_shared_store));
    }

    #[test]
    fn kernel_operands_never_share_a_backing_store() {
        assert!(!sample_steps(Operation::KernelTo).iter().any(has_shared_store));
    }

    #[test]
    fn steps_cover_all_queues_blocking_modes_and_view_boundaries() {
        let steps = sample_steps(Operation::Fill);
        let modes: HashSet<_> =
            steps.iter().map(|step| (step.queue_index, step.blocking)).collect();
        let boundaries: HashSet<_> = steps
            .iter()
            .map(|Step { span, .. }| (span.offset == 0, span.offset + span.len == span.view.len))
            .collect();
        assert_eq!((modes.len(), boundaries.len()), (6, 4));
    }
}
