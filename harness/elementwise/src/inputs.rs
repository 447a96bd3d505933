//! Input generators.

use crate::column::scatter_lanes;
use crate::{BLOCK_LEN, ColumnMut, Lane};
use clvet_core::Scalar;
use clvet_framework::Random;
use clvet_oracle::simd::dispatch_simd;
use std::sync::Arc;

pub trait Inputs: Send + Sync {
    /// The number of lanes, which is not zero.
    fn lane_count(&self) -> u64;

    /// Fills a block of each of `args` with the lanes from `start` on. The last block extends past
    /// [`Inputs::lane_count`], and must have valid inputs there too. `random` is the block's own
    /// stream.
    fn fill(&self, start: u64, random: &mut Random, args: &mut [ColumnMut]);

    /// Whether there are enough inputs for a meaningful curve of error against magnitude.
    fn is_dense(&self) -> bool {
        true
    }
}

struct Generator<F>(u64, F);

impl<F: Fn(u64, &mut Random, &mut [ColumnMut]) + Send + Sync> Inputs for Generator<F> {
    fn lane_count(&self) -> u64 {
        self.0
    }

    fn fill(&self, start: u64, random: &mut Random, args: &mut [ColumnMut]) {
        self.1(start, random, args);
    }
}

/// Inputs whose [`Inputs::fill`] is a closure.
pub fn from_fn(
    lane_count: u64,
    fill: impl Fn(u64, &mut Random, &mut [ColumnMut]) + Send + Sync + 'static,
) -> Arc<dyn Inputs> {
    assert_ne!(lane_count, 0);
    Arc::new(Generator(lane_count, fill))
}

/// Every combination of a value from each list.
pub fn cartesian_product(lists: &[&[u64]]) -> Vec<Lane> {
    lists.iter().enumerate().fold(vec![Lane::default()], |lanes, (index, list)| {
        let with_bits = |mut lane: Lane, bits: u64| {
            lane[index] = bits;
            lane
        };
        list.iter().flat_map(|&bits| lanes.iter().map(move |&lane| with_bits(lane, bits))).collect()
    })
}

/// A list of lanes, and the number of times that it is repeated.
struct Cycle(Vec<Lane>, u64);

impl Inputs for Cycle {
    fn lane_count(&self) -> u64 {
        self.0.len() as u64 * self.1
    }

    fn fill(&self, start: u64, _: &mut Random, args: &mut [ColumnMut]) {
        let (before, after) = self.0.split_at((start % self.0.len() as u64) as usize);
        for (index, arg) in args.iter_mut().enumerate() {
            let mut lanes = after.iter().chain(before).cycle();
            arg.fill(|_| lanes.next().map_or(0, |lane| lane[index]));
        }
    }

    fn is_dense(&self) -> bool {
        false
    }
}

/// The lanes of `list`, in order.
pub fn from_list(list: Vec<Lane>) -> Arc<dyn Inputs> {
    Arc::new(Cycle(list, 1))
}

/// Each lane of `list` in every component of every width. Use it for edge cases.
pub fn cycle_through_components(mut list: Vec<Lane>) -> Arc<dyn Inputs> {
    // A period that is coprime to every width shifts by one component in each repetition.
    while list.len().is_multiple_of(2) || list.len().is_multiple_of(3) {
        list.push(list[0]);
    }
    Arc::new(Cycle(list, 16))
}

/// Every combination of bits of arguments with these `types`. The first argument changes fastest.
pub fn sweep(types: &[Scalar]) -> Arc<dyn Inputs> {
    let bits: u32 = types.iter().map(|scalar| scalar.bits()).sum();
    from_fn(1 << bits, |start, _, args| {
        let mut shift = 0;
        for arg in args {
            match shift {
                0 => dispatch_simd(
                    #[inline(always)]
                    || arg.fill(|index| start.wrapping_add(index as u64)),
                ),
                _ => arg.fill(|index| start.wrapping_add(index as u64) >> shift),
            }
            shift += arg.scalar.bits();
        }
    })
}

/// Lanes that `sample` generates one at a time, from their index and a random stream.
pub fn from_sampler(
    lane_count: u64,
    sample: impl Fn(u64, &mut Random) -> Lane + Send + Sync + 'static,
) -> Arc<dyn Inputs> {
    from_fn(lane_count, move |start, random, args| {
        let indices = start..start + args.first().map_or(0, ColumnMut::lane_count) as u64;
        let samples: Vec<_> = indices.map(|index| sample(index, random)).collect();
        scatter_lanes(&samples, args);
    })
}

/// Concatenates two sets of inputs. `first` is padded to whole blocks.
pub fn chain(first: Arc<dyn Inputs>, second: Arc<dyn Inputs>) -> Arc<dyn Inputs> {
    let split = first.lane_count().next_multiple_of(BLOCK_LEN as u64);
    from_fn(split + second.lane_count(), move |start, random, args| {
        match start.checked_sub(split) {
            None => first.fill(start, random, args),
            Some(start) => second.fill(start, random, args),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::WIDTHS;
    use std::collections::HashSet;

    fn generate_bytes(inputs: &dyn Inputs) -> [Vec<u8>; 2] {
        let mut columns = [(); 2].map(|()| vec![0; inputs.lane_count() as usize]);
        let [first, second] = &mut columns;
        let blocks = first.chunks_mut(BLOCK_LEN).zip(second.chunks_mut(BLOCK_LEN));
        for (start, (first, second)) in (0..).step_by(BLOCK_LEN).zip(blocks) {
            let mut args = [first, second].map(|bytes| ColumnMut { scalar: Scalar::U8, bytes });
            inputs.fill(start, &mut Random::new(0, ""), &mut args);
        }
        columns
    }

    #[test]
    fn sweep_has_every_pair() {
        let [x, y] = generate_bytes(&*sweep(&[Scalar::U8; 2]));
        assert_eq!(x.iter().zip(&y).collect::<HashSet<_>>().len(), 1 << 16);
    }

    #[test]
    fn every_lane_reaches_every_component() {
        for len in 1..20 {
            let values: Vec<_> = (0..len as u64).collect();
            let [x, y] =
                generate_bytes(&*cycle_through_components(cartesian_product(&[&values, &values])));
            for width in WIDTHS {
                let seen: HashSet<_> =
                    (0..x.len()).map(|index| (x[index], y[index], index % width)).collect();
                assert_eq!(seen.len(), len * len * width);
            }
        }
    }
}
