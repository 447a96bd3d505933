//! What a failed check compared, as `clvet repro` reads it from a trace.

use crate::{Scalar, decode_bits};
use serde::{Deserialize, Serialize};

/// How many wrong values a reproducer checks.
pub const MAX_MISMATCH_COUNT: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FailureInfo {
    /// The status of a call. `label` may name the entry point.
    Code {
        label: String,
        actual: i32,
        allowed: Vec<i32>,
    },
    /// Two values of `size` bytes, as `Debug` writes them.
    Value {
        label: String,
        size: usize,
        actual: String,
        expected: String,
    },
    /// Memory that came from the driver, or a copy of it, with wrong values at `mismatches`.
    Bytes {
        address: u64,
        actual: Vec<u8>,
        mismatches: Vec<Mismatch>,
    },
    /// The latest capture of stdout is none of the `accepted` texts, of which there is at least one.
    Stdout {
        label: String,
        accepted: Vec<Vec<u8>>,
    },
    /// A check failed with this message. Its other records come just before.
    Failed(String),
    /// Stdout is captured from here on.
    Capturing,
    Captured(Vec<u8>),
    /// The case checks this value, which no call returned.
    Unobserved(String),
    /// Calls that only repeat a failure, on a smaller scale, begin or end.
    Diagnostic(bool),
}

/// A wrong number in memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    pub label: String,
    pub offset: usize,
    pub size: usize,
    pub is_float: bool,
    pub is_signed: bool,
    /// The bits that count.
    pub mask: u64,
    /// The first and the last of each interval of acceptable bit patterns.
    pub accepted: Vec<(u64, u64)>,
}

impl Mismatch {
    pub fn within(label: String, offset: usize, scalar: Scalar, accepted: Vec<(u64, u64)>) -> Self {
        let (is_float, is_signed) = (scalar.is_float(), scalar.is_signed_integer());
        Self {
            label,
            offset,
            size: scalar.bytes(),
            is_float,
            is_signed,
            mask: scalar.mask(),
            accepted,
        }
    }

    pub fn exactly(label: String, offset: usize, scalar: Scalar, bits: u64) -> Self {
        Self::within(label, offset, scalar, vec![(bits & scalar.mask(), bits & scalar.mask())])
    }

    /// Finds the intervals that `accepts` around each of `hints` and each special value of the type.
    pub fn search_accepted(
        label: String,
        offset: usize,
        scalar: Scalar,
        hints: &[u64],
        accepts: impl Fn(u64) -> bool,
    ) -> Self {
        let mut mismatch = Self::within(label, offset, scalar, Vec::new());
        let seeds =
            hints.iter().map(|hint| hint & scalar.mask()).chain(list_special_values(scalar));
        let seeds: Vec<_> = seeds.filter(|&seed| accepts(seed)).collect();
        // An integer of which only some bits are specified, such as the quotient of `remquo`.
        let has_free_bits =
            |seed: &&u64| scalar.bits() > 8 && !scalar.is_float() && !accepts(*seed ^ 1);
        if let Some(seed) = seeds.first().filter(has_free_bits) {
            let free = (7..scalar.bits()).map(|bit| 1 << bit).filter(|bit| accepts(seed ^ bit));
            let free: u64 = free.sum();
            mismatch.mask ^= if free.count_ones() > scalar.bits() / 2 { free } else { 0 };
        }
        for seed in seeds {
            let seed = seed & mismatch.mask;
            if !mismatch.accepts(seed) {
                let below = find_max_distance(seed, |distance| accepts(seed - distance));
                let above =
                    find_max_distance(scalar.mask() - seed, |distance| accepts(seed + distance));
                mismatch.accepted.push((seed - below, seed + above));
            }
        }
        mismatch.accepted.sort_unstable();
        mismatch
    }

    pub fn accepts(&self, bits: u64) -> bool {
        self.accepted.iter().any(|&(first, last)| (first..=last).contains(&(bits & self.mask)))
    }

    pub fn read_bits(&self, memory: &[u8]) -> u64 {
        decode_bits(&memory[self.offset..][..self.size])
    }
}

/// Every value of a byte; otherwise the zeros, ones, extremes, infinities and NaNs.
pub fn list_special_values(scalar: Scalar) -> Vec<u64> {
    let sign = 1 << (scalar.bits() - 1);
    let fraction = match scalar {
        Scalar::I8 | Scalar::U8 => return (0..256).collect(),
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        Scalar::F64 => 52,
        _ => return vec![0, 1, sign - 1, sign, scalar.mask()],
    };
    let infinity: u64 = (sign - 1) >> fraction << fraction;
    let positive = [0, infinity >> 1 & infinity, infinity - 1, infinity, sign - 1];
    positive.into_iter().flat_map(|bits| [bits, bits | sign]).collect()
}

/// The greatest distance up to `max_distance` that `accepts`, where it accepts zero and then stops.
fn find_max_distance(max_distance: u64, accepts: impl Fn(u64) -> bool) -> u64 {
    let (mut distance, mut step) = (0, 1u64);
    while step <= max_distance - distance && accepts(distance + step) {
        (distance, step) = (distance + step, step.saturating_mul(2));
    }
    while step > 1 {
        step = step.div_ceil(2);
        distance +=
            if step <= max_distance - distance && accepts(distance + step) { step } else { 0 };
    }
    distance
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn search(scalar: Scalar, hint: u64, accepts: impl Fn(u64) -> bool) -> Mismatch {
        Mismatch::search_accepted(String::new(), 0, scalar, &[hint], accepts)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(0),
            ..ProptestConfig::default()
        })]

        #[test]
        fn an_interval_is_found_from_any_value_in_it(ends: [u64; 3], shift in 0..64) {
            let mut ends = ends.map(|end| end >> shift);
            ends.sort_unstable();
            let [first, hint, last] = ends;
            let mismatch = search(Scalar::F64, hint, |bits| (first..=last).contains(&bits));
            prop_assert_eq!(mismatch.accepted, [(first, last)]);
        }
    }

    #[test]
    fn nans_are_found_without_a_hint() {
        let mismatch = search(Scalar::F32, 0, |bits| f32::from_bits(bits as u32).is_nan());
        assert_eq!(mismatch.accepted, [(0x7f80_0001, 0x7fff_ffff), (0xff80_0001, 0xffff_ffff)]);
    }

    #[test]
    fn unspecified_bits_do_not_count() {
        let mismatch = search(Scalar::I32, -5i64 as u64, |bits| bits as i32 % 128 == -5);
        let holds =
            [-5, -133, -5 - (1 << 20), 5, 123, -6].map(|x| mismatch.accepts(x as u32 as u64));
        assert_eq!(holds, [true, true, true, false, false, false]);
    }
}
