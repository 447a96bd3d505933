//! The fast path for sweeps. Over a segment of consecutive `float` values, a function is a parabola
//! to within a small fraction of an ulp, so it is approximated at only a few nodes.
//!
//! That holds for functions of one argument that are not correctly rounded. They are analytic
//! except at their edge cases, and the argument of an edge case has so few significant bits that it
//! is the first of its segment. Like the rest of the fast path, this never rejects.

use super::basic::clamped_ulp;
use super::fast_path::{Approximations, ArgumentBlock, FastPath, UNDECIDED, Values};
use super::function::SamplingHint;
use super::simd_block::{SIMD_BLOCK_LEN, UNKNOWN};
use super::{AccuracySpec, OperandType};
use crate::float::{FloatFormat, binade, pow2};
use crate::simd::dispatch;
use std::array::from_fn;

/// The length of a segment, whose bit patterns count up from a multiple of this.
pub const SEGMENT_LEN: usize = 1024;
/// The maximum number of segments that are processed together.
pub const MAX_SEGMENT_COUNT: usize = SIMD_BLOCK_LEN / NODES.len();

/// The parabola interpolates the first three nodes, and must fit the others.
const NODES: [usize; 8] = [0, SEGMENT_LEN / 2, SEGMENT_LEN - 1, 1, 216, 389, 807, 941];
/// The maximum distance in ulps between the parabola and a node.
const MAX_RESIDUAL: f64 = pow2(-15);
/// Above this argument, a segment is not short compared with the period of zeros or poles.
const MAX_PERIODIC_ARGUMENT: f32 = 128.0;

/// The approximations for the segments at the start of `args`.
pub struct Segments<'a> {
    fast_path: FastPath<'a>,
    spec: &'a AccuracySpec,
    args: &'a [f32],
    nodes: Approximations,
    /// `None` for arguments that are not a segment.
    segments: Vec<Option<Segment>>,
}

struct Segment {
    /// The function is almost constant, far beyond the range of `float`, or a NaN throughout.
    is_near_constant: bool,
    /// `None` if none fits, or if the values are close to a power of two or not finite.
    parabola: Option<Parabola>,
    /// Errors below this are accepted.
    ulps: f32,
}

/// Values within one binade, in ulps from `origin`.
#[derive(Clone, Copy)]
struct Parabola {
    /// The bits of a `float`.
    origin: u32,
    start: f32,
    /// A high and a low part.
    slope: [f32; 2],
    curvature: f32,
    /// The distance in ulps from its values to the nearer end of the binade.
    headroom: f32,
}

/// The index and the error in ulps of the worst result of a segment.
pub type WorstResult = (usize, f32);

impl<'a> Segments<'a> {
    /// `None` if this method does not apply to the function, or `args` has no segment.
    pub fn new(fast_path: FastPath<'a>, spec: &'a AccuracySpec, args: &'a [f32]) -> Option<Self> {
        let (function, ulps) = (fast_path.function, fast_path.ulps?);
        if fast_path.format != FloatFormat::FLOAT
            || [function.args, function.results] != [[OperandType::Float]; 2]
        {
            return None;
        }
        let is_periodic =
            matches!(function.sampling_hint, SamplingHint::Periodic(_) | SamplingHint::Gamma);
        let is_smooth = |segment| {
            is_segment(segment)
                && !(is_periodic && (MAX_PERIODIC_ARGUMENT..).contains(&segment[0].abs()))
        };
        let are_segments: Vec<_> =
            args.as_chunks().0.iter().take(MAX_SEGMENT_COUNT).map(is_smooth).collect();
        if !are_segments.contains(&true) {
            return None;
        }
        let (mut node_args, mut nodes) = (ArgumentBlock::default(), Approximations::default());
        node_args.set(0, Values::F32(&gather_nodes(args, are_segments.len())));
        fast_path.approximate(0, &node_args, &mut nodes);
        // The parabola combines three approximations, and its error is larger between the nodes.
        let ulps = (ulps - 4.0 * (fast_path.margin + MAX_RESIDUAL)) as f32;
        let segments = are_segments.into_iter().zip(nodes.values.as_chunks().0);
        let segments =
            segments.map(|(is_segment, values)| is_segment.then(|| Segment::new(values, ulps)));
        Some(Self { fast_path, spec, args, segments: segments.collect(), nodes })
    }

    /// For each segment, the worst of its `results` if all of them are accepted.
    pub fn measure(&self, results: &[f32]) -> Vec<Option<WorstResult>> {
        let mut errors = [0.0; SIMD_BLOCK_LEN];
        self.fast_path.measure(
            &self.nodes,
            Values::F32(&gather_nodes(results, self.segments.len())),
            &mut errors,
        );
        let lanes = self.args.as_chunks().0.iter().zip(results.as_chunks().0);
        let segments = self.segments.iter().zip(lanes).zip(errors.as_chunks_mut().0);
        segments
            .map(|((segment, (args, results)), errors): (_, &mut [f32; NODES.len()])| {
                let (segment, args): (_, &[f32; SEGMENT_LEN]) = (segment.as_ref()?, args);
                // Many consecutive results may be next to a power of two.
                let undecided =
                    errors.iter_mut().zip(NODES).filter(|(error, _)| **error == UNDECIDED);
                for (error, index) in undecided.filter(|_| segment.is_near_constant) {
                    *error = self.measure_exactly(args[index], results[index])?;
                }
                segment.measure(results, errors)
            })
            .collect()
    }

    /// `None` unless the exact check accepts the result and measures it.
    fn measure_exactly(&self, arg: f32, result: f32) -> Option<f32> {
        let (function, args) = (self.fast_path.function, [arg.into(), 0.0, 0.0]);
        let references = function.compute_reference(args, self.spec);
        let (is_accepted, error) =
            self.spec.verify(function, args, &references, [result.into(); 2]);
        error.filter(|_| is_accepted).map(|error| error as f32)
    }
}

fn is_segment(args: &[f32; SEGMENT_LEN]) -> bool {
    let first = args[0].to_bits();
    let accumulate_difference =
        |difference, (index, arg): (u32, &f32)| difference | arg.to_bits() ^ (first + index);
    first.is_multiple_of(SEGMENT_LEN as u32)
        && dispatch!((0..SEGMENT_LEN as u32).zip(args).fold(0, accumulate_difference)) == 0
}

/// The values at the nodes of the first `segment_count` segments of `lanes`.
fn gather_nodes(lanes: &[f32], segment_count: usize) -> Vec<f32> {
    let nodes = lanes.as_chunks::<SEGMENT_LEN>().0[..segment_count]
        .iter()
        .map(|segment| NODES.map(|index| segment[index]));
    nodes.collect::<Vec<_>>().into_flattened()
}

impl Segment {
    fn new(values: &[f64; NODES.len()], ulps: f32) -> Self {
        let threshold = clamped_ulp(FloatFormat::FLOAT, values[0]) * pow2(-12);
        let is_near_constant = values.iter().all(|value| (value - values[0]).abs() < threshold)
            || values.iter().all(|value| value * values[0].signum() > pow2(129))
            || values.iter().all(|value| value.is_nan());
        let is_near_constant = is_near_constant && !values.contains(&UNKNOWN);
        Self { is_near_constant, parabola: Parabola::fit(values), ulps }
    }

    /// `errors` holds the fast path's errors at the nodes.
    fn measure(
        &self,
        results: &[f32; SEGMENT_LEN],
        errors: &[f32; NODES.len()],
    ) -> Option<WorstResult> {
        let select_worse =
            |worst: WorstResult, node: WorstResult| if node.1 > worst.1 { node } else { worst };
        let worst = NODES
            .into_iter()
            .zip(*errors)
            .reduce(select_worse)
            .filter(|value| value.1 < self.ulps)?;
        let first = results[0];
        let is_same = move |other: f32| {
            (other.to_bits() == first.to_bits()) | other.is_nan() & first.is_nan()
        };
        // A value that is acceptable at every node is then acceptable between them.
        let is_constant = self.is_near_constant
            && dispatch!(
                results.iter().fold(0, |count, &value| count + u32::from(!is_same(value)))
            ) == 0;
        if is_constant { Some(worst) } else { self.parabola?.measure(results, self.ulps) }
    }
}

impl Parabola {
    fn fit(values: &[f64; NODES.len()]) -> Option<Self> {
        let (origin, format) = (values[0] as f32, FloatFormat::FLOAT);
        let unit = clamped_ulp(format, values[0]);
        let inverse_unit = 1.0 / unit.copysign(values[0]);
        let steps = values.map(|value| (value - f64::from(origin)) * inverse_unit);
        let [middle_slope, end_slope]: [_; 2] =
            from_fn(|index| (steps[index + 1] - steps[0]) / NODES[index + 1] as f64);
        let curvature = (end_slope - middle_slope) / (NODES[2] - NODES[1]) as f64;
        let slope = middle_slope - curvature * NODES[1] as f64;
        let residual = |(index, step): (usize, f64)| {
            (steps[0] + index as f64 * (slope + index as f64 * curvature) - step).abs()
        };
        let fits =
            NODES.into_iter().zip(steps).map(residual).all(|residual| residual < MAX_RESIDUAL);

        // Bits count ulps only as far as the ends of the binade, or from zero for subnormals.
        let magnitude = f64::from(origin.abs());
        let binade_start = if magnitude < format.min_normal() { 0.0 } else { binade(magnitude) };
        let (offset, len) = ((magnitude - binade_start) / unit, pow2(format.precision() - 1));
        let get_headroom = |step: f64| (offset + step).min(len - offset - step);
        let max_deviation = curvature.abs() * (SEGMENT_LEN * SEGMENT_LEN) as f64;
        let headroom = get_headroom(steps[0]).min(get_headroom(steps[2])) - max_deviation - 1.0;
        (fits && origin.is_finite() && headroom > 0.0 && max_deviation < 64.0).then(|| Self {
            origin: origin.to_bits(),
            start: steps[0] as f32,
            slope: [slope as f32, (slope - f64::from(slope as f32)) as f32],
            curvature: curvature as f32,
            headroom: headroom as f32,
        })
    }

    #[inline(always)]
    fn compute_error(self, index: u32, result: f32) -> f32 {
        let (steps, index) =
            (result.to_bits().wrapping_sub(self.origin) as i32 as f32, index as i32 as f32);
        let offset = self.curvature.mul_add(index, self.slope[1]).mul_add(index, self.start);
        (self.slope[0].mul_add(-index, steps) - offset).abs()
    }

    fn measure(self, results: &[f32; SEGMENT_LEN], ulps: f32) -> Option<WorstResult> {
        // The low bits of an error are replaced with its index, so that one maximum finds both.
        const INDEX_MASK: u32 = SEGMENT_LEN as u32 - 1;
        let select_worse = move |worst: u32, (index, &result): (u32, &f32)| {
            worst.max(self.compute_error(index, result).to_bits() & !INDEX_MASK | index)
        };
        let worst = dispatch!((0..SEGMENT_LEN as u32).zip(results).fold(0, select_worse));
        let index = worst & INDEX_MASK;
        (f32::from_bits(worst | INDEX_MASK) < ulps.min(self.headroom)).then(|| {
            (index as usize, dispatch!(self.compute_error(index, results[index as usize])))
        })
    }
}
