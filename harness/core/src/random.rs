//! The generator of reproducible inputs. Sample from it with the traits of `rand`.

use bytemuck::Pod;
use rand::{Rng, RngExt, TryRng};
use rand_pcg::Pcg64Mcg;
use std::convert::Infallible;

#[derive(Clone, Debug)]
pub struct Random(Pcg64Mcg);

impl TryRng for Random {
    type Error = Infallible;

    /// The high half of a word, so that a sample from a range is the same in 32 and in 64 bits.
    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.0.next_u64() >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

impl Random {
    /// The stream that `name` has in a run with this seed.
    pub fn new(seed: u64, name: &str) -> Self {
        Self(Pcg64Mcg::new(xxhash_rust::xxh3::xxh3_128_with_seed(name.as_bytes(), seed)))
    }

    /// Fills `words` as repeated calls of `next_u64` do, in about half the time: each word depends
    /// on the previous one, so two halves of the stream are generated at once.
    #[inline]
    pub fn fill_words(&mut self, words: &mut [u64]) {
        let (first, second) = words.split_at_mut(words.len() / 2);
        let (mut early, mut late) = (self.0.clone(), self.0.clone());
        late.advance(first.len() as u128);
        for (first, second) in first.iter_mut().zip(&mut *second) {
            (*first, *second) = (early.next_u64(), late.next_u64());
        }
        self.0 = late;
        second[first.len()..].fill_with(|| self.next_u64());
    }

    /// Shuffles `items` by Fisher-Yates. Permutations appear in kernel text, which would change with
    /// the algorithm of `rand`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.random_range(0..=last)));
    }

    /// Values with every bit random. As floats they include NaNs and subnormals.
    pub fn generate_vec<T: Pod>(&mut self, len: usize) -> Vec<T> {
        let mut values = bytemuck::zeroed_vec(len);
        self.fill_bytes(bytemuck::cast_slice_mut(&mut values));
        values
    }

    /// Floats of every sign and exponent that are neither subnormal, infinite nor NaN, so that
    /// every device must carry them unchanged.
    pub fn generate_normal_floats(&mut self, len: usize) -> Vec<f32> {
        std::iter::repeat_with(|| f32::from_bits(self.next_u64() as u32))
            .filter(|x| x.is_normal())
            .take(len)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn streams_are_pinned() {
        assert_eq!(
            Random::new(0, "workloads::memcpy").generate_vec::<u32>(3),
            [3858267092, 1370449536, 2934181203]
        );
    }

    #[test]
    fn samples_of_rand_are_pinned() {
        use rand::seq::IndexedRandom;
        let (mut random, mut reference) = (Random::new(0, "pin"), Random::new(0, "pin"));
        let mut scale_word =
            |bound: usize| ((reference.next_u64() as u128 * bound as u128) >> 64) as usize;
        for bound in 1..100 {
            assert_eq!(random.random_range(0..bound), scale_word(bound));
            assert_eq!(random.random_range(0..bound as u64) as usize, scale_word(bound));
            assert_eq!(random.random_range(5..=5 + bound), 5 + scale_word(bound + 1));
            assert_eq!(Vec::from_iter(0..bound).choose(&mut random), Some(&scale_word(bound)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn samples_stay_in_range_and_follow_seed_and_name(seed: u64, name in "[a-z:]{1,9}", low in 0..99usize, span in 0..99usize) {
            let mut random = Random::new(seed, &name);
            prop_assert_ne!(random.clone().next_u64(), Random::new(seed ^ 1, &name).next_u64());
            prop_assert_ne!(random.clone().next_u64(), Random::new(seed, &name[1..]).next_u64());
            prop_assert!((low..=low + span).contains(&random.random_range(low..=low + span)));
            prop_assert!(random.generate_normal_floats(span).iter().all(|x| x.is_normal()));
            let (mut clone, mut words) = (random.clone(), vec![0; span]);
            clone.fill_words(&mut words);
            prop_assert!(words.into_iter().chain([clone.next_u64()]).all(|word| word == random.next_u64()));
            let mut items: Vec<_> = (0..span).collect();
            random.shuffle(&mut items);
            items.sort();
            prop_assert!(items.into_iter().eq(0..span));
        }
    }
}
