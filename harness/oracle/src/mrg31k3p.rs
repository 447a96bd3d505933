//! The MRG31k3p generator of L'Ecuyer and Touzin, with streams 2^134 steps apart.

use bytemuck::{Pod, Zeroable};

const M1: u64 = (1 << 31) - 1;
const M2: u64 = 2_147_462_579;
const STREAM_DISTANCE_LOG2: u32 = 134;

/// The last three values of each of the two components, newest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub g1: [u32; 3],
    pub g2: [u32; 3],
}

/// A stream as the host passes it to a kernel: 72 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Stream {
    pub current: State,
    pub initial: State,
    pub substream: State,
}

/// A number of steps of one component, as a matrix over the integers modulo `modulus`.
#[derive(Clone, Copy)]
struct Transition {
    rows: [[u64; 3]; 3],
    modulus: u64,
}

const TRANSITION_1: Transition =
    Transition { rows: [[0, 1 << 22, (1 << 7) + 1], [1, 0, 0], [0, 1, 0]], modulus: M1 };
const TRANSITION_2: Transition =
    Transition { rows: [[1 << 15, 0, (1 << 15) + 1], [1, 0, 0], [0, 1, 0]], modulus: M2 };

impl Transition {
    fn dot(&self, row: [u64; 3], column: impl Fn(usize) -> u64) -> u64 {
        (0..3).map(|k| row[k] * column(k)).sum::<u64>() % self.modulus
    }

    fn apply(&self, values: [u32; 3]) -> [u32; 3] {
        self.rows.map(|row| self.dot(row, |k| values[k].into()) as u32)
    }

    /// This transition raised to the power 2^`exponent_log2`.
    fn square_repeatedly(self, exponent_log2: u32) -> Self {
        (0..exponent_log2).fold(self, |s, _| Self {
            rows: s.rows.map(|row| [0, 1, 2].map(|j| s.dot(row, |k| s.rows[k][j]))),
            ..s
        })
    }
}

impl State {
    /// The default seed.
    pub const SEED: Self = Self { g1: [12_345; 3], g2: [12_345; 3] };

    fn advance(self, first: &Transition, second: &Transition) -> Self {
        Self { g1: first.apply(self.g1), g2: second.apply(self.g2) }
    }

    /// Takes a step and gives its output, from 1 to 2^31 - 1.
    pub fn next_output(&mut self) -> u32 {
        *self = self.advance(&TRANSITION_1, &TRANSITION_2);
        let (x1, x2) = (self.g1[0], self.g2[0]);
        if x1 > x2 { x1 - x2 } else { x1 + (M1 as u32 - x2) }
    }
}

/// The uniform float of an output: its nearest float, scaled by 2^-31.
pub fn convert_to_uniform(output: u32) -> f32 {
    output as f32 / (1u32 << 31) as f32
}

/// The streams of the default seed, from the first on.
pub fn generate_streams() -> impl Iterator<Item = Stream> {
    let (first, second) = (
        TRANSITION_1.square_repeatedly(STREAM_DISTANCE_LOG2),
        TRANSITION_2.square_repeatedly(STREAM_DISTANCE_LOG2),
    );
    std::iter::successors(Some(State::SEED), move |state| Some(state.advance(&first, &second)))
        .map(|state| Stream { current: state, initial: state, substream: state })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn streams_and_outputs_are_those_of_clrng() {
        let table =
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/mrg31k3p.tsv"));
        let rows: Vec<_> =
            table.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit())).collect();
        assert_eq!(rows.len(), 10);
        for row in rows {
            let row: Vec<u32> = row.split('\t').map(|field| field.parse().unwrap()).collect();
            let mut state = generate_streams().nth(row[0] as usize).unwrap().current;
            assert_eq!([state.g1, state.g2].concat(), row[1..7]);
            assert_eq!([(); 4].map(|()| state.next_output()), row[7..]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_jump_equals_its_steps(g1 in [0..M1 as u32, 0..M1 as u32, 1..M1 as u32], g2 in [0..M2 as u32, 0..M2 as u32, 1..M2 as u32], log2 in 0..9u32) {
            let (start, mut stepped) = (State { g1, g2 }, State { g1, g2 });
            for _ in 0..1 << log2 {
                prop_assert!((1..=M1 as u32).contains(&stepped.next_output()));
            }
            prop_assert_eq!(start.advance(&TRANSITION_1.square_repeatedly(log2), &TRANSITION_2.square_repeatedly(log2)), stepped);
        }
    }
}
