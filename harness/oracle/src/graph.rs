//! Random graphs of commands on several queues, with the one result that their order allows.
//!
//! A graph is generated as a sequential program. Two commands that access one buffer, at least one
//! of them writing, are always ordered: by their queue, a barrier, a wait list or a chain of these.
//! All other pairs are unordered, so each legal schedule has the result of the sequential program.

/// Sets of commands and of user events are bit masks.
pub const MAX_COMMAND_COUNT: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Fill {
        dst: usize,
        value: u32,
    },
    Write {
        dst: usize,
        value: u32,
    },
    Copy {
        dst: usize,
        src: usize,
    },
    Mix {
        dst: usize,
        src: usize,
        salt: u32,
    },
    Read {
        src: usize,
    },
    /// With an empty wait list, it waits for all earlier commands of its queue.
    Marker,
    /// A marker that also blocks the later commands of its queue.
    Barrier,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub action: Action,
    pub queue: usize,
    /// The earlier commands in its wait list.
    pub wait_list: Vec<usize>,
    /// The user event in its wait list.
    pub user_event: Option<usize>,
    /// Every command that must complete before it starts.
    pub ancestor_mask: u128,
    /// Every user event that must complete before it starts.
    pub user_event_mask: u128,
}

#[derive(Clone, Copy, Debug)]
pub struct GraphOptions<'a> {
    /// Whether each queue is in order.
    pub in_order: &'a [bool],
    pub command_count: usize,
    /// At least two.
    pub buffer_count: usize,
    pub user_event_count: usize,
    /// Whether there are markers and barriers.
    pub has_fences: bool,
}

/// The final value of each buffer, and the value that each `Read` command returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinalState {
    pub buffers: Vec<u32>,
    pub read_values: Vec<Option<u32>>,
}

/// Combines two values so that the result depends on the order of the combinations.
pub fn mix(dst: u32, src: u32, salt: u32) -> u32 {
    dst.wrapping_mul(31).wrapping_add(src) ^ salt
}

impl Action {
    /// The buffer that it writes, and another that it reads.
    fn get_operands(self) -> (Option<usize>, Option<usize>) {
        match self {
            Self::Fill { dst, .. } | Self::Write { dst, .. } => (Some(dst), None),
            Self::Copy { dst, src } | Self::Mix { dst, src, .. } => (Some(dst), Some(src)),
            Self::Read { src } => (None, Some(src)),
            Self::Marker | Self::Barrier => (None, None),
        }
    }

    fn conflicts_with(self, other: Self) -> bool {
        let writes_operand_of = |a: Self, b: Self| {
            let ((written, _), (dst, src)) = (a.get_operands(), b.get_operands());
            written.is_some() && (written == dst || written == src)
        };
        writes_operand_of(self, other) || writes_operand_of(other, self)
    }

    fn sample(
        GraphOptions { buffer_count, has_fences, .. }: GraphOptions,
        sample_below: &mut dyn FnMut(usize) -> usize,
    ) -> Self {
        let (dst, value) = (sample_below(buffer_count), sample_below(1 << 31) as u32);
        let src = (dst + 1 + sample_below(buffer_count - 1)) % buffer_count;
        match sample_below(12) {
            0 => Self::Fill { dst, value },
            1 => Self::Write { dst, value },
            2 => Self::Copy { dst, src },
            3..=5 => Self::Read { src },
            6 if has_fences => Self::Marker,
            7 if has_fences => Self::Barrier,
            _ => Self::Mix { dst, src, salt: value },
        }
    }
}

/// Generates a graph. `sample_below` returns a random number below its argument.
pub fn generate_graph(
    options: GraphOptions,
    sample_below: &mut dyn FnMut(usize) -> usize,
) -> Vec<Command> {
    assert!(
        options.command_count <= MAX_COMMAND_COUNT && options.user_event_count <= MAX_COMMAND_COUNT
    );
    let mut graph: Vec<Command> = Vec::new();
    for index in 0..options.command_count {
        let (action, queue) =
            (Action::sample(options, sample_below), sample_below(options.in_order.len()));
        let user_event =
            (index == 0 || sample_below(8) == 0).then(|| sample_below(options.user_event_count));
        let user_event_mask = user_event.map_or(0, |user_event| 1 << user_event);
        let mut command = Command {
            action,
            queue,
            wait_list: Vec::new(),
            user_event,
            ancestor_mask: 0,
            user_event_mask,
        };
        if index > 0 && sample_below(4) == 0 {
            command.wait_list.push(sample_below(index));
        }
        let waits_for_all = matches!(action, Action::Marker | Action::Barrier)
            && command.wait_list.is_empty()
            && user_event.is_none();
        for (earlier_index, earlier) in graph.iter().enumerate() {
            let is_implied = earlier.queue == queue
                && (options.in_order[queue] || waits_for_all || earlier.action == Action::Barrier);
            if is_implied || command.wait_list.contains(&earlier_index) {
                command.add_dependency(earlier_index, earlier);
            }
        }
        for (earlier_index, earlier) in graph.iter().enumerate().rev() {
            if command.ancestor_mask & 1 << earlier_index == 0
                && action.conflicts_with(earlier.action)
            {
                command.wait_list.push(earlier_index);
                command.add_dependency(earlier_index, earlier);
            }
        }
        graph.push(command);
    }
    graph
}

impl Command {
    fn add_dependency(&mut self, index: usize, earlier: &Command) {
        self.ancestor_mask |= earlier.ancestor_mask | 1 << index;
        self.user_event_mask |= earlier.user_event_mask;
    }
}

/// Runs the commands in the order of `schedule`, from the initial values in `buffers`.
pub fn simulate_schedule(
    graph: &[Command],
    schedule: impl IntoIterator<Item = usize>,
    buffers: &[u32],
) -> FinalState {
    let (mut buffers, mut read_values) = (buffers.to_vec(), vec![None; graph.len()]);
    for index in schedule {
        match graph[index].action {
            Action::Fill { dst, value } | Action::Write { dst, value } => buffers[dst] = value,
            Action::Copy { dst, src } => buffers[dst] = buffers[src],
            Action::Mix { dst, src, salt } => buffers[dst] = mix(buffers[dst], buffers[src], salt),
            Action::Read { src } => read_values[index] = Some(buffers[src]),
            Action::Marker | Action::Barrier => {}
        }
    }
    FinalState { buffers, read_values }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// The rules of queues, stated again without the masks that `generate_graph` computes.
    fn is_ready(graph: &[Command], in_order: &[bool], completed: &[usize], index: usize) -> bool {
        let Command { action, queue, wait_list, user_event, .. } = &graph[index];
        let is_fence = matches!(action, Action::Marker | Action::Barrier);
        let after_all =
            in_order[*queue] || is_fence && wait_list.is_empty() && user_event.is_none();
        let is_implied = |earlier_index: &usize| {
            graph[*earlier_index].queue == *queue
                && (after_all || graph[*earlier_index].action == Action::Barrier)
        };
        (0..index)
            .filter(is_implied)
            .chain(wait_list.iter().copied())
            .all(|earlier_index| completed.contains(&earlier_index))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_legal_schedule_has_the_same_result(
            mut state: u64,
            in_order in prop::collection::vec(any::<bool>(), 1..4),
            buffer_count in 2..6usize,
        ) {
            let mut sample_below = |bound: usize| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                (state >> 32) as usize % bound
            };
            let options = GraphOptions {
                in_order: &in_order,
                command_count: 30,
                buffer_count,
                user_event_count: 3,
                has_fences: true,
            };
            let graph = generate_graph(options, &mut sample_below);
            let mut completed = Vec::new();
            while completed.len() < graph.len() {
                let ready: Vec<_> = (0..graph.len())
                    .filter(|index| !completed.contains(index))
                    .filter(|index| is_ready(&graph, &in_order, &completed, *index))
                    .collect();
                let next = ready[sample_below(ready.len())];
                let completed_mask = completed.iter().fold(0u128, |mask, index| mask | 1 << index);
                prop_assert_eq!(graph[next].ancestor_mask & !completed_mask, 0);
                completed.push(next);
            }
            let initial_values: Vec<_> = (0..buffer_count as u32).collect();
            let expected = simulate_schedule(&graph, 0..graph.len(), &initial_values);
            prop_assert_eq!(simulate_schedule(&graph, completed, &initial_values), expected);
        }
    }
}
