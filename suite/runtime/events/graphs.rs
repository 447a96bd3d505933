//! Random dependency graphs over several queues, checked against a sequential model.

use super::MIX_SOURCE;
use clvet_framework::prelude::*;
use clvet_framework::runtime::QueueOrder::{self, InOrder, OutOfOrder};
use clvet_framework::runtime::event_graph::{BUFFER_COUNT, USER_EVENT_COUNT, run_graph};
use clvet_oracle::graph::{GraphOptions, MAX_COMMAND_COUNT, generate_graph};

rules! {
    /// A command starts only after its wait list, the earlier barriers of its queue and, in an
    /// in-order queue, the previous command are complete, and then sees all that they wrote.
    EVENT_GRAPH_ORDER: api("_execution_model", V1_1);
}

/// Each graph has the result of its sequential program, whichever user event completes first, and
/// no command starts before the user events that it depends on are complete.
fn graphs(t: &mut Test, (orders, has_fences): (&[QueueOrder], bool)) -> TestResult {
    let queues = orders.iter().map(|order| order.create_queue(t)).collect::<Result<Vec<_>, _>>()?;
    let in_order: Vec<_> = orders.iter().map(|&order| order == InOrder).collect();
    let (kernel, mut rng) = (t.build_kernel(MIX_SOURCE, "mix_in")?, t.split_rng());
    for graph_index in 0..t.depth().select(10, 200, 2000) {
        let command_count = rng.random_range(8..=MAX_COMMAND_COUNT);
        let options = GraphOptions {
            in_order: &in_order,
            command_count,
            buffer_count: BUFFER_COUNT,
            user_event_count: USER_EVENT_COUNT,
            has_fences,
        };
        let graph = generate_graph(options, &mut |bound| rng.random_range(0..bound));
        run_graph(t, &queues, &kernel, &graph).map_err(|error| {
            error.with_context(&format!("in graph {graph_index} of {command_count} commands"))
        })?;
    }
    Ok(())
}
register!(
    graphs,
    rule: EVENT_GRAPH_ORDER,
    requires: [requirement::compiler()],
    cost: 1500,
    subcases: named::<&[QueueOrder]>([
        ("one_in_order", &[InOrder][..]),
        ("one_out_of_order", &[OutOfOrder]),
        ("three_in_order", &[InOrder; 3]),
        ("mixed", &[InOrder, OutOfOrder, InOrder, OutOfOrder]),
    ])
    .with_requirements(|orders| orders.iter().find_map(|order| order.requirement()))
    .cross(named([("lists", false), ("lists_and_fences", true)])),
);
