//! The outcomes of a litmus test under sequential consistency, by enumerating every interleaving.

use std::collections::BTreeSet;

/// The number of memory locations. Each is initially 0.
pub const LOCATION_COUNT: usize = 2;

/// An access to the location with the given index. One that reads is assigned the next register,
/// in thread order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Store(usize, u32),
    Load(usize),
    Exchange(usize, u32),
    /// A load that executes only if the previous register is nonzero, and otherwise returns 0.
    ConditionalLoad(usize),
    Fence,
}

impl Access {
    pub fn is_read(self) -> bool {
        !matches!(self, Self::Store(..) | Self::Fence)
    }
}

/// Each outcome is the final values of the locations, followed by the registers.
pub fn enumerate_outcomes(threads: &[Vec<Access>]) -> BTreeSet<Vec<u32>> {
    let (mut state_len, mut cursors) = (LOCATION_COUNT, Vec::new());
    for thread in threads {
        cursors.push((&thread[..], state_len));
        state_len += thread.iter().filter(|access| access.is_read()).count();
    }
    let mut outcomes = BTreeSet::new();
    explore_interleavings(&cursors, vec![0; state_len], &mut outcomes);
    outcomes
}

/// Each of `cursors` is a thread's remaining accesses and the index of its next register.
fn explore_interleavings(
    cursors: &[(&[Access], usize)],
    state: Vec<u32>,
    outcomes: &mut BTreeSet<Vec<u32>>,
) {
    for (thread, &(accesses, register)) in cursors.iter().enumerate() {
        let Some((&access, remaining)) = accesses.split_first() else { continue };
        let (mut cursors, mut next_state) = (cursors.to_vec(), state.clone());
        match access {
            Access::Store(location, value) => next_state[location] = value,
            Access::Exchange(location, value) => {
                (next_state[register], next_state[location]) = (state[location], value)
            }
            Access::ConditionalLoad(_) if state[register - 1] == 0 => {}
            Access::Load(location) | Access::ConditionalLoad(location) => {
                next_state[register] = state[location]
            }
            Access::Fence => {}
        }
        cursors[thread] = (remaining, register + usize::from(access.is_read()));
        explore_interleavings(&cursors, next_state, outcomes);
    }
    if cursors.iter().all(|(accesses, _)| accesses.is_empty()) {
        outcomes.insert(state);
    }
}

#[cfg(test)]
mod tests {
    use super::Access::*;
    use super::*;

    fn list_register_values(threads: &[Vec<Access>]) -> Vec<Vec<u32>> {
        enumerate_outcomes(threads)
            .iter()
            .map(|outcome| outcome[LOCATION_COUNT..].to_vec())
            .collect()
    }

    #[test]
    fn weak_outcomes_are_excluded() {
        let writer = vec![Store(0, 1), Fence, Store(1, 1)];
        assert_eq!(
            list_register_values(&[writer.clone(), vec![Load(1), Load(0)]]),
            [[0, 0], [0, 1], [1, 1]]
        );
        assert_eq!(
            list_register_values(&[writer, vec![Load(1), ConditionalLoad(0)]]),
            [[0, 0], [1, 1]]
        );
        let buffering = [vec![Store(0, 1), Load(1)], vec![Store(1, 1), Load(0)]];
        assert_eq!(list_register_values(&buffering), [[0, 1], [1, 0], [1, 1]]);
        assert_eq!(
            list_register_values(&[vec![Exchange(0, 1)], vec![Exchange(0, 2)]]),
            [[2, 0], [0, 1]]
        );
    }
}
