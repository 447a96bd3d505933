//! Decides when failures are reduced, so that a common bug does not take the time of the search.

use std::collections::BTreeMap;
use std::time::Duration;

pub struct Backlog<T> {
    /// For each kind of failure, how many were taken, and those that are pending.
    kinds: BTreeMap<String, (usize, Vec<T>)>,
    pub search_time: Duration,
    pub reduction_time: Duration,
}

impl<T> Backlog<T> {
    pub fn new() -> Self {
        Self { kinds: BTreeMap::new(), search_time: Duration::ZERO, reduction_time: Duration::ZERO }
    }

    pub fn add_failure(&mut self, kind: String, failure: T) {
        self.kinds.entry(kind).or_default().1.push(failure);
    }

    /// A failure of the kind that was taken least often. The first of its kind is always
    /// returned, and the others once `search_time` has reached `reduction_time`, or the search is
    /// over.
    pub fn take_failure(&mut self, is_search_over: bool) -> Option<T> {
        let kinds = self.kinds.values_mut().filter(|(_, pending)| !pending.is_empty());
        let (taken_count, pending) = kinds.min_by_key(|(taken_count, _)| *taken_count)?;
        if *taken_count > 0 && !is_search_over && self.reduction_time > self.search_time {
            return None;
        }
        *taken_count += 1;
        pending.pop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_kind_is_taken_first_and_a_repeat_waits_for_the_search() {
        let mut backlog = Backlog::new();
        (1..=3).for_each(|failure| backlog.add_failure("common".into(), failure));
        backlog.reduction_time = Duration::from_secs(9);
        assert_eq!([backlog.take_failure(false), backlog.take_failure(false)], [Some(3), None]);
        backlog.add_failure("rare".into(), 4);
        assert_eq!([backlog.take_failure(true), backlog.take_failure(true)], [Some(4), Some(2)]);
        backlog.search_time = backlog.reduction_time;
        assert_eq!([backlog.take_failure(false), backlog.take_failure(true)], [Some(1), None]);
    }
}
