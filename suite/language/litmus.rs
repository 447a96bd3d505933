//! Litmus tests. Each has just enough ordering that only sequentially consistent outcomes are
//! allowed.

use clvet_framework::groups;
use clvet_framework::language::litmus::{
    Dialect, Instruction, Placement, Threads, run_litmus_tests,
};
use clvet_framework::ordering::Order::{self, *};

use clvet_framework::prelude::*;
use clvet_oracle::interleaving::Access;

rules! {
    /// Atomics and fences of inclusive scope allow only the outcomes that their memory orders
    /// permit.
    MEMORY_MODEL_ORDERING: api("memory-ordering-rules", V2_0);
    /// If an acquire operation reads the value of a release operation of inclusive scope, all that
    /// precedes the release happens before all that follows the acquire.
    MEMORY_MODEL_RELEASE_ACQUIRE: api("memory-ordering-rules", V2_0);
    /// A release fence before an atomic store synchronizes with an acquire fence after a load that
    /// reads it, and sequentially consistent fences have one total order.
    MEMORY_MODEL_FENCES: api("memory-ordering-fence", V2_0);
    /// All work-items observe the `memory_order_seq_cst` operations in one total order that agrees
    /// with each program order.
    MEMORY_MODEL_SEQ_CST: api("memory-ordering-rules", V2_0);
    /// All work-items observe the modifications of one atomic object in one order that agrees with
    /// each program order, also with `memory_order_relaxed`.
    MEMORY_MODEL_COHERENCE: api("memory-ordering-rules", V2_0);
    /// Within a work-group, the atomics of OpenCL C 1.x on one object have one order, and
    /// `mem_fence`, `read_mem_fence` and `write_mem_fence` order those on different objects.
    MEMORY_MODEL_LEGACY: c("table-builtin-explicit-memory-fences", V1_1);
}

const X: usize = 0;
const Y: usize = 1;

const fn store(location: usize, value: u32, order: Order) -> Instruction {
    (Access::Store(location, value), Some(order))
}

const fn load(location: usize, order: Order) -> Instruction {
    (Access::Load(location), Some(order))
}

const fn exchange(location: usize, value: u32, order: Order) -> Instruction {
    (Access::Exchange(location, value), Some(order))
}

const fn fence(order: Order) -> Instruction {
    (Access::Fence, Some(order))
}

const PLAIN_STORE: Instruction = (Access::Store(X, 1), None);
const PLAIN_LOAD: Instruction = (Access::ConditionalLoad(X), None);
const STORE_X: Instruction = store(X, 1, Relaxed);
const STORE_Y: Instruction = store(Y, 1, Relaxed);
const LOAD_X: Instruction = load(X, Relaxed);
const LOAD_Y: Instruction = load(Y, Relaxed);

#[rustfmt::skip]
const TESTS: &[(&str, Threads)] = &[
    ("message_passing", &[&[STORE_X, store(Y, 1, Release)], &[load(Y, Acquire), LOAD_X]]),
    ("message_passing_plain", &[
        &[PLAIN_STORE, store(Y, 1, Release)],
        &[load(Y, Acquire), PLAIN_LOAD],
    ]),
    ("message_passing_swaps", &[
        &[PLAIN_STORE, exchange(Y, 1, AcqRel)],
        &[exchange(Y, 0, AcqRel), PLAIN_LOAD],
    ]),
    ("message_passing_fences", &[
        &[STORE_X, fence(Release), STORE_Y],
        &[LOAD_Y, fence(Acquire), LOAD_X],
    ]),
    ("message_passing_plain_fences", &[
        &[PLAIN_STORE, fence(Release), STORE_Y],
        &[LOAD_Y, fence(Acquire), PLAIN_LOAD],
    ]),
    ("store_buffering", &[
        &[store(X, 1, SeqCst), load(Y, SeqCst)],
        &[store(Y, 1, SeqCst), load(X, SeqCst)],
    ]),
    ("store_buffering_fences", &[
        &[STORE_X, fence(SeqCst), LOAD_Y],
        &[STORE_Y, fence(SeqCst), LOAD_X],
    ]),
    ("load_buffering", &[
        &[load(X, Acquire), store(Y, 1, Release)],
        &[load(Y, Acquire), store(X, 1, Release)],
    ]),
    ("load_buffering_fences", &[
        &[LOAD_X, fence(AcqRel), STORE_Y],
        &[LOAD_Y, fence(AcqRel), STORE_X],
    ]),
    ("crossed_stores", &[
        &[store(X, 1, SeqCst), store(Y, 2, SeqCst)],
        &[store(Y, 1, SeqCst), store(X, 2, SeqCst)],
    ]),
    ("causality", &[
        &[STORE_X],
        &[LOAD_X, store(Y, 1, Release)],
        &[load(Y, Acquire), LOAD_X],
    ]),
    ("independent_reads", &[
        &[store(X, 1, SeqCst)],
        &[store(Y, 1, SeqCst)],
        &[load(X, SeqCst), load(Y, SeqCst)],
        &[load(Y, SeqCst), load(X, SeqCst)],
    ]),
    ("coherent_read_read", &[&[STORE_X, store(X, 2, Relaxed)], &[LOAD_X, LOAD_X]]),
    ("coherent_read_write", &[&[LOAD_X, STORE_X], &[LOAD_X, store(X, 2, Relaxed)]]),
    ("coherent_write_read", &[&[STORE_X, LOAD_X], &[store(X, 2, Relaxed), LOAD_X]]),
    ("coherent_write_write", &[&[STORE_X, store(X, 2, Relaxed)], &[exchange(X, 3, Relaxed)]]),
];

/// The rule that excludes the other outcomes of a test of OpenCL C 2.0.
fn get_rule(threads: Threads) -> Rule {
    let instructions = threads.concat();
    let has_order = |order| instructions.iter().any(|instruction| instruction.1 == Some(order));
    if instructions.iter().any(|(access, _)| matches!(access, Access::Fence)) {
        MEMORY_MODEL_FENCES
    } else if has_order(SeqCst) {
        MEMORY_MODEL_SEQ_CST
    } else if has_order(Release) || has_order(AcqRel) {
        MEMORY_MODEL_RELEASE_ACQUIRE
    } else {
        MEMORY_MODEL_COHERENCE
    }
}

// Every instance of a test ends in an outcome of some interleaving of its threads.
register_table!(|registry| {
    for (name, placement, is_legacy) in [
        ("across_groups", Placement::AcrossGroups, false),
        ("global_in_group", Placement::GlobalInGroup, false),
        ("local", Placement::Local, false),
        ("legacy_global_in_group", Placement::GlobalInGroup, true),
        ("legacy_local", Placement::Local, true),
        ("mixed_scopes", Placement::GlobalInGroup, false),
    ] {
        let dialect = Dialect { placement, is_legacy, mixes_scopes: name == "mixed_scopes" };
        let tests = named(TESTS.iter().copied())
            .filter(|threads| dialect.can_express(threads))
            .with_rules(|threads| (!is_legacy).then(|| get_rule(threads)));
        let rule = if is_legacy { MEMORY_MODEL_LEGACY } else { MEMORY_MODEL_ORDERING };
        Declare::new(module_path!(), name, rule)
            .requires(dialect.mixes_scopes.then(|| requirement::version(3, 1)))
            .requires([requirement::compiler()])
            .requires((!is_legacy).then(groups::memory_model))
            .requires(dialect.get_thread_scope(1).requirement())
            .requires((placement == Placement::Local).then(|| requirement::local_memory(4096)))
            .cost(1200)
            .batch(tests.with_requirements(|threads| dialect.list_requirements(threads)))
            .add(registry, move |t, subcases| run_litmus_tests(t, dialect, subcases));
    }
});
