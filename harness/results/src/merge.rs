//! Joins shards into one run per device.

use crate::{Run, Shard, WORKER_EXIT};
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::path::PathBuf;

type Shards = Vec<(PathBuf, Run)>;

/// Joins the shards of each device. A run that was not sharded stands for itself.
pub fn merge_shards(logs: Vec<(PathBuf, Run)>) -> Result<Vec<Run>> {
    let mut groups: Vec<Shards> = Vec::new();
    for (path, run) in logs {
        let is_compatible = |group: &Shards| {
            group[0].1.header.find_conflict(&run.header).is_none()
                && group.iter().all(|(_, other)| other.header.shard != run.header.shard)
        };
        // Identical devices in one machine differ in their index.
        let candidates = groups.iter_mut().filter(|group| is_compatible(group));
        match candidates
            .min_by_key(|group| group[0].1.header.device.index != run.header.device.index)
        {
            Some(group) => group.push((path, run)),
            None => groups.push(vec![(path, run)]),
        }
    }
    for group in &groups {
        check_all_present(group, &groups)?;
    }
    groups.into_iter().map(join_shards).collect()
}

fn check_all_present(group: &Shards, groups: &[Shards]) -> Result<()> {
    let (path, Run { header, .. }) = &group[0];
    let count = header.shard.count;
    let has_shard = |index: u32| group.iter().any(|(_, run)| run.header.shard.index == index);
    let Some(index) = (1..=count).find(|&index| !has_shard(index)) else { return Ok(()) };
    let missing =
        format!("shard {} is missing from the run in {}", Shard { index, count }, path.display());
    let other_shards = groups.iter().flatten().filter(|(_, run)| run.header.shard.index == index);
    let mut conflicts =
        other_shards.filter_map(|(path, run)| Some((path, header.find_conflict(&run.header)?)));
    match conflicts.next_back() {
        Some((other_path, conflict)) => {
            bail!("{missing}; {} is of another run, as {conflict}", other_path.display())
        }
        None => bail!("{missing}"),
    }
}

fn join_shards(mut shards: Shards) -> Result<Run> {
    shards.sort_by_key(|(_, run)| run.header.shard.index);
    let mut merged = Run { header: shards[0].1.header.clone(), records: Vec::new() };
    (merged.header.shard, merged.header.planned) = (Shard::default(), 0);
    let mut seen = HashSet::new();
    for (path, run) in shards {
        let mut cases = run.records.iter().filter(|record| record.case != WORKER_EXIT);
        if let Some(record) = cases.find(|record| !seen.insert(record.case.clone())) {
            bail!("{} is in two shards, the second being {}", record.case, path.display());
        }
        merged.header.planned += run.header.planned;
        run.records.into_iter().for_each(|record| merged.add_record(record));
    }
    merged.sort();
    Ok(merged)
}
