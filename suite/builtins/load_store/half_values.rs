//! The values that are loaded from halves and stored to them, as bits.

use clvet_framework::language::load_store::Batches;
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;
use half::f16;

/// The input class of a subcase. If a driver fails on one class, the others are still checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Normal halves.
    Exact,
    /// Between two normal halves.
    Rounded,
    /// Below or above the normal halves, and NaNs.
    Edges,
}

const MAX_HALF_BITS: u16 = f16::MAX.to_bits();
const BATCH_LEN: u64 = 1 << 20;

pub fn decode_magnitude(scalar: Scalar, bits: u64) -> f64 {
    FloatFormat::of(scalar).decode(bits).abs()
}

fn get_fraction_bits(scalar: Scalar) -> u32 {
    FloatFormat::of(scalar).fraction_bits
}

impl Class {
    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        let normal = f16::MIN_POSITIVE.to_f64_const()..=f16::MAX.to_f64_const();
        match bits.trailing_zeros() >= get_fraction_bits(scalar) - get_fraction_bits(Scalar::F16) {
            _ if !normal.contains(&decode_magnitude(scalar, bits)) => Self::Edges,
            true => Self::Exact,
            false => Self::Rounded,
        }
    }
}

/// Every half, twice. An aligned load of 3 skips every fourth, so the first batch is rotated.
pub fn generate_halves(class: Class) -> Batches {
    let values =
        Vec::from_iter((0..1 << 16).filter(|&bits| Class::from_bits(Scalar::F16, bits) == class));
    Box::new([[&values[1..], &values[..1]].concat(), values].into_iter())
}

/// The floats or doubles of `class`.
pub fn generate_floats(scalar: Scalar, class: Class, depth: Depth, mut random: Random) -> Batches {
    let batches: Batches = if depth == Depth::Exhaustive && scalar == Scalar::F32 {
        Box::new(
            (0..1 << 32)
                .step_by(BATCH_LEN as usize)
                .map(|start| (start..start + BATCH_LEN).collect()),
        )
    } else {
        let (batch_count, len) = depth.select((1, 28_672), (16, BATCH_LEN), (256, BATCH_LEN));
        let mut edge_values = list_edge_values(scalar, depth, &mut random);
        Box::new((0..batch_count).map(move |_| {
            edge_values
                .drain(..)
                .chain((0..len).map(|_| sample_float(scalar, &mut random)))
                .collect()
        }))
    };
    Box::new(batches.map(move |mut batch| {
        batch.retain(|&bits| Class::from_bits(scalar, bits) == class);
        batch
    }))
}

/// The positive `half` and the midpoint to the next half, with the neighbours of both.
pub fn list_rounding_neighbours(scalar: Scalar, half: u16) -> [u64; 6] {
    let low = f16::from_bits(half).to_f64();
    let high = if half == MAX_HALF_BITS { 65_536.0 } else { f16::from_bits(half + 1).to_f64() };
    let [low, midpoint] =
        [low, (low + high) / 2.0].map(|value| FloatFormat::of(scalar).encode(value));
    [low.saturating_sub(1), low, low + 1, midpoint - 1, midpoint, midpoint + 1]
}

/// The rounding boundaries and the first and last value of every binade, with both signs.
fn list_edge_values(scalar: Scalar, depth: Depth, random: &mut Random) -> Vec<u64> {
    let is_edge = |half: u16| [0, 1, 2, 0x1ff, 0x200, 0x3fe, 0x3ff].contains(&(half % 0x400));
    let mut is_selected =
        |half| depth != Depth::Quick || is_edge(half) || random.random_range(0..10) == 0;
    let selected = (0..=MAX_HALF_BITS).filter(|&half| is_selected(half));
    let mut values: Vec<_> =
        selected.flat_map(|half| list_rounding_neighbours(scalar, half)).collect();

    let fraction = get_fraction_bits(scalar);
    let exponents = 0..1u64 << (scalar.bits() - 1 - fraction);
    values.extend(
        exponents.flat_map(|exponent| [exponent << fraction, ((exponent + 1) << fraction) - 1]),
    );
    // One low bit decides the rounding, or distinguishes a NaN from an infinity.
    let bases = [0, 2, 0x3ff, 0x3c00, MAX_HALF_BITS]
        .into_iter()
        .map(|half| list_rounding_neighbours(scalar, half));
    let bases = bases.flat_map(|[_, low, _, _, midpoint, _]| [low, midpoint]);
    for base in bases.chain([FloatFormat::of(scalar).infinity]) {
        values.extend((0..fraction).map(|bit| base | 1 << bit));
    }
    values.into_iter().flat_map(|bits| [bits, bits | 1 << (scalar.bits() - 1)]).collect()
}

/// Seven in eight have an exponent in or near the range of halves.
fn sample_float(scalar: Scalar, random: &mut Random) -> u64 {
    let (bits, fraction) = (random.next_u64() & scalar.mask(), get_fraction_bits(scalar));
    if random.random_range(0..8) == 0 {
        return bits;
    }
    let min_bits = FloatFormat::of(scalar).encode(1.0 / f64::from(1 << 27));
    bits & !FloatFormat::of(scalar).infinity
        | (min_bits + ((random.random_range(0..45) as u64) << fraction))
}
