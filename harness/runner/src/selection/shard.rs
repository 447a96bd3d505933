//! Splits cases into shards of equal cost, the same way on every machine.

use super::SelectedCase;
use clvet_results::Shard;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The cases of one shard, costliest first. `cases` are in the order of their names.
pub fn select_shard(mut cases: Vec<SelectedCase>, shard: Shard) -> Vec<SelectedCase> {
    cases.sort_by_key(|selected| Reverse(selected.case.cost));
    let shard_indices = assign_shards(cases.iter().map(|selected| selected.case.cost), shard.count);
    cases
        .into_iter()
        .zip(shard_indices)
        .filter(|(_, shard_index)| *shard_index == shard.index)
        .map(|(case, _)| case)
        .collect()
}

/// Assigns each of `costs` in order to the shard with the minimum load, and returns the shard
/// indices.
fn assign_shards(costs: impl Iterator<Item = u32>, count: u32) -> Vec<u32> {
    let mut loads: BinaryHeap<_> = (1..=count).map(|index| Reverse((0u64, index))).collect();
    let assign_cost = |cost: u32| {
        let mut min_load = loads.peek_mut().expect("there is at least one shard");
        min_load.0.0 += u64::from(cost.max(1));
        min_load.0.1
    };
    costs.map(assign_cost).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn shards_differ_by_no_more_than_one_case(costs in prop::collection::vec(1..9999u32, 1..200), count in 1..20u32) {
            let mut loads = vec![0; count as usize];
            for (shard_index, cost) in assign_shards(costs.iter().copied(), count).into_iter().zip(&costs) {
                loads[shard_index as usize - 1] += cost;
            }
            prop_assert_eq!(loads.iter().sum::<u32>(), costs.iter().sum::<u32>());
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= *costs.iter().max().unwrap());
        }
    }
}
