//! Runs calls on several host threads at once.

use clvet_cl::Result;
use std::sync::Barrier;

/// Calls `task` with each index below `thread_count`, on threads that start together. Returns the
/// results in the order of the indices, or the first error.
pub fn run_concurrently<T: Send>(
    thread_count: usize,
    task: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let barrier = Barrier::new(thread_count);
    let run_task = |index| {
        barrier.wait();
        task(index)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..thread_count).map(|index| scope.spawn(move || run_task(index))).collect();
        threads.into_iter().map(|thread| thread.join().expect("task does not panic")).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn each_index_has_its_own_thread_and_results_are_in_order() {
        let results = run_concurrently(3, |index| Ok((index, std::thread::current().id())));
        let (indices, threads): (Vec<_>, HashSet<_>) = results.unwrap().into_iter().unzip();
        assert_eq!((indices, threads.len()), (vec![0, 1, 2], 3));
    }

    #[test]
    fn the_error_of_the_lowest_index_is_returned() {
        let result = run_concurrently(3, |index| clvet_cl::check_code("clFinish", -(index as i32)));
        assert_eq!(result.unwrap_err().code(), Some(-1));
    }
}
