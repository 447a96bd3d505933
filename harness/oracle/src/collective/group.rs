//! The expected result of a collective function in each lane of a group.

use super::function::{Function, Operator, Span};
use crate::float::AcceptanceInterval;
use crate::serial::Update;
use clvet_core::Scalar;

#[derive(Clone, Debug)]
pub struct Lane<'a> {
    pub is_active: bool,
    pub value: &'a [u64],
    pub selector: usize,
}

/// A work-group or a sub-group.
pub struct CollectiveGroup<'a> {
    pub scalar: Scalar,
    pub lanes: Vec<Lane<'a>>,
    /// The size of the largest group of the launch.
    pub max_size: usize,
    pub selector: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    Undefined,
    Bits(Vec<u64>),
    /// Any nonzero value is true.
    Boolean(bool),
    /// Zeros of both signs are equal.
    Float(f64),
}

impl Expected {
    pub fn accepts(&self, scalar: Scalar, result: &[u64]) -> bool {
        match self {
            Self::Undefined => true,
            Self::Bits(bits) => result.starts_with(bits),
            Self::Boolean(boolean) => (result[0] != 0) == *boolean,
            Self::Float(float) => {
                AcceptanceInterval::Equal(*float).contains(scalar.decode_float(result[0]))
            }
        }
    }
}

impl Operator {
    fn get_identity(self, scalar: Scalar) -> Expected {
        let max_value = scalar.mask() >> u32::from(scalar.is_signed_integer());
        let (bits, float) = match self {
            _ if self.is_logical() => return Expected::Boolean(self == Self::LogicalAnd),
            Self::Mul => (1, 1.0),
            Self::Min => (max_value, f64::INFINITY),
            Self::Max => (!max_value & scalar.mask(), f64::NEG_INFINITY),
            Self::And => (scalar.mask(), 0.0),
            _ => (0, 0.0),
        };
        if scalar.is_float() { Expected::Float(float) } else { Expected::Bits(vec![bits]) }
    }

    /// Accumulates `value` into `result`.
    fn accumulate(self, scalar: Scalar, result: &mut Expected, value: u64) {
        let update = match self {
            Self::Min => Update::Min,
            Self::Max => Update::Max,
            Self::And | Self::LogicalAnd => Update::And,
            Self::Or | Self::LogicalOr => Update::Or,
            Self::Xor | Self::LogicalXor => Update::Xor,
            Self::Add | Self::Mul => Update::Add,
        };
        match (result, self) {
            (Expected::Boolean(boolean), _) => {
                *boolean = update.apply(scalar, (*boolean).into(), (value != 0).into()) == 1;
            }
            (Expected::Float(sum), Self::Add) => *sum += scalar.decode_float(value),
            (Expected::Float(product), Self::Mul) => *product *= scalar.decode_float(value),
            (Expected::Float(min), Self::Min) => *min = min.min(scalar.decode_float(value)),
            (Expected::Float(max), _) => *max = max.max(scalar.decode_float(value)),
            (Expected::Bits(bits), Self::Mul) => {
                bits[0] = bits[0].wrapping_mul(value) & scalar.mask()
            }
            (Expected::Bits(bits), _) => bits[0] = update.apply(scalar, bits[0], value),
            (Expected::Undefined, _) => {}
        }
    }
}

/// The size of a ballot mask.
const BALLOT_BIT_COUNT: usize = 128;

fn encode_ballot(lanes: impl Iterator<Item = usize>) -> Expected {
    let mut words = vec![0; BALLOT_BIT_COUNT / 32];
    lanes
        .filter(|&lane| lane < BALLOT_BIT_COUNT)
        .for_each(|lane| words[lane / 32] |= 1 << (lane % 32));
    Expected::Bits(words)
}

impl CollectiveGroup<'_> {
    /// The result of `function` in each lane. The entries of inactive lanes are unspecified.
    pub fn compute_expected(&self, function: Function) -> Vec<Expected> {
        match function {
            Function::Fold(_, Span::Cluster(size)) | Function::Rotate(Some(size))
                if size > self.max_size =>
            {
                vec![Expected::Undefined; self.lanes.len()]
            }
            Function::Fold(operator, span) => self.compute_fold(operator, span),
            _ => (0..self.lanes.len()).map(|lane| self.compute_lane(function, lane)).collect(),
        }
    }

    fn compute_fold(&self, operator: Operator, span: Span) -> Vec<Expected> {
        let size = if let Span::Cluster(size) = span { size } else { self.lanes.len() };
        let mut results = Vec::new();
        for cluster in self.lanes.chunks(size) {
            let (start_index, mut accumulator) =
                (results.len(), operator.get_identity(self.scalar));
            for lane in cluster {
                results.extend((span == Span::Exclusive).then(|| accumulator.clone()));
                if lane.is_active {
                    operator.accumulate(self.scalar, &mut accumulator, lane.value[0]);
                }
                results.extend((span == Span::Inclusive).then(|| accumulator.clone()));
            }
            results.resize(start_index + cluster.len(), accumulator);
        }
        results
    }

    fn get_active_lane(&self, lane: usize) -> Option<&Lane<'_>> {
        self.lanes.get(lane).filter(|lane| lane.is_active)
    }

    fn compute_lane(&self, function: Function, lane: usize) -> Expected {
        let (size, Lane { value, selector: choice, .. }) = (self.lanes.len(), &self.lanes[lane]);
        let mut active = (0..size).filter(|&other| self.lanes[other].is_active);
        let read_lane = |source| {
            self.get_active_lane(source)
                .map_or(Expected::Undefined, |lane| Expected::Bits(lane.value.into()))
        };
        let is_bit_set = |bit_index: &usize| {
            *bit_index < BALLOT_BIT_COUNT && value[bit_index / 32] >> (bit_index % 32) & 1 == 1
        };
        let to_expected = |index: Option<usize>| {
            index.map_or(Expected::Undefined, |index| Expected::Bits(vec![index as u64]))
        };
        match function {
            Function::Fold(operator, span) => self.compute_fold(operator, span).swap_remove(lane),
            Function::Broadcast => read_lane(self.selector % size),
            Function::BroadcastFirst => read_lane(active.next().unwrap_or(lane)),
            Function::Shuffle => read_lane(choice % size),
            Function::ShuffleUp => read_lane(lane - choice % (lane + 1)),
            Function::ShuffleDown => read_lane(lane + choice % (size - lane)),
            Function::Rotate(cluster) => {
                let cluster = cluster.unwrap_or(self.max_size);
                read_lane(lane / cluster * cluster + (lane + self.selector) % cluster)
            }
            Function::Elect => Expected::Boolean(active.next() == Some(lane)),
            Function::AllEqual => {
                self.compute_all_equal(active.map(|other| self.lanes[other].value[0]))
            }
            Function::Ballot => {
                encode_ballot(active.filter(|&other| self.lanes[other].value[0] != 0))
            }
            Function::InverseBallot => Expected::Boolean(is_bit_set(&lane)),
            Function::BitExtract => Expected::Boolean(is_bit_set(&(choice % size))),
            Function::BitCount(Span::Inclusive) => {
                to_expected(Some((0..=lane).filter(is_bit_set).count()))
            }
            Function::BitCount(Span::Exclusive) => {
                to_expected(Some((0..lane).filter(is_bit_set).count()))
            }
            Function::BitCount(_) => {
                to_expected(Some((0..self.max_size).filter(is_bit_set).count()))
            }
            Function::FindLowest => to_expected((0..self.max_size).find(is_bit_set)),
            Function::FindHighest => to_expected((0..self.max_size).rfind(is_bit_set)),
            Function::Mask(is_set_by_ordering) => {
                encode_ballot((0..self.max_size).filter(|bit_index| {
                    is_set_by_ordering[(bit_index.cmp(&lane) as isize + 1) as usize]
                }))
            }
        }
    }

    fn compute_all_equal(&self, values: impl Iterator<Item = u64>) -> Expected {
        let values: Vec<_> = values.collect();
        if !self.scalar.is_float() {
            return Expected::Boolean(values.iter().all(|&value| value == values[0]));
        }
        let decode = |bits| self.scalar.decode_float(bits);
        match values[..] {
            // A single NaN is compared with no other value.
            [only] if decode(only).is_nan() => Expected::Undefined,
            _ => Expected::Boolean(values.iter().all(|&value| decode(value) == decode(values[0]))),
        }
    }
}
