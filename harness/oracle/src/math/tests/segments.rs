//! The fast path for sweeps, against the exact check.

use super::fast_path::list_candidate_results;
use super::*;
use crate::math::fast_path::FastPath;
use crate::math::segments::{SEGMENT_LEN, Segments};
use std::collections::BTreeSet;

fn create_segment(first: u32) -> Vec<f32> {
    (0..SEGMENT_LEN as u32).map(|index| f32::from_bits(first + index)).collect()
}

/// Results for a segment: the correct ones, then with one lane changed, with all lanes offset
/// equally, and with one value in all lanes. Each comes with the lanes that were changed.
fn list_variants(
    references: &[Reference],
    spec: &AccuracySpec,
    lane: usize,
) -> Vec<(Vec<f64>, Vec<usize>)> {
    let candidates: Vec<_> = references
        .iter()
        .map(|&reference| list_candidate_results(reference, OperandType::Float, spec))
        .collect();
    let correct: Vec<_> = candidates.iter().map(|values| values[0]).collect();
    let (mut all, all_lanes) =
        (vec![(correct.clone(), Vec::new())], Vec::from_iter(0..SEGMENT_LEN));
    for (choice, &value) in candidates[lane].iter().enumerate() {
        for lane in [0, lane] {
            let mut results = correct.clone();
            results[lane] = candidates[lane][choice];
            all.push((results, vec![lane]));
        }
        all.push((candidates.iter().map(|values| values[choice]).collect(), all_lanes.clone()));
        all.push((vec![value; SEGMENT_LEN], all_lanes.clone()));
    }
    all
}

/// Verifies each variant of the segment at `first`. Returns whether the correct one was accepted.
fn verify_variants(function: &Function, spec: &AccuracySpec, first: u32, lane: usize) -> bool {
    let args = create_segment(first);
    let Some(segments) = Segments::new(FastPath::new(function, spec).unwrap(), spec, &args) else {
        return false;
    };
    let call = |index: usize| [args[index].into(), 0.0, 0.0];
    let references: Vec<_> =
        (0..SEGMENT_LEN).map(|index| function.compute_reference(call(index), spec)).collect();
    let firsts: Vec<_> = references.iter().map(|references| references[0]).collect();
    let mut is_correct_accepted = false;
    for (results, changed) in list_variants(&firsts, spec, lane) {
        let floats: Vec<_> = results.iter().map(|&result| result as f32).collect();
        let Some((worst_index, worst)) = segments.measure(&floats)[0] else { continue };
        let verify = |index: usize| {
            spec.verify(function, call(index), &references[index], [results[index]; 2])
        };
        let name =
            |index: usize| format!("{}({:e}) = {:e}", function.name, args[index], floats[index]);
        is_correct_accepted |= changed.is_empty();
        let lanes = if changed.is_empty() { Vec::from_iter(0..SEGMENT_LEN) } else { changed };
        for index in lanes.into_iter().chain([worst_index]) {
            let (is_accepted, error) = verify(index);
            assert!(is_accepted, "{}", name(index));
            if let (Tolerance::Ulps(..100.0), Some(error), true) =
                (spec.tolerance, error, floats[index].is_finite())
            {
                let excess = error - f64::from(worst);
                assert!(
                    excess < 0.002 && (index != worst_index || excess > -0.002),
                    "{}",
                    name(index)
                );
            }
        }
    }
    is_correct_accepted
}

#[test]
fn segment_is_accepted_only_if_the_exact_check_accepts_all_its_results() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let is_unary = |row: &&Function| [row.args, row.results] == [[OperandType::Float]; 2];
    for function in list_functions().iter().filter(is_unary) {
        let mut spec = create_spec(function, FloatFormat::FLOAT);
        spec.config.flushes_subnormals = function.may_flush;
        if matches!(spec.tolerance, Tolerance::CorrectlyRounded) {
            continue;
        }
        let mut accepts_segment = |bits: u32| {
            verify_variants(
                function,
                &spec,
                bits / SEGMENT_LEN as u32 * SEGMENT_LEN as u32,
                random.next_u32() as usize % SEGMENT_LEN,
            )
        };
        let edge_bits = generate_calls(function, FloatFormat::FLOAT, 20).into_iter().take(90);
        let edge_bits =
            edge_bits.map(|[x, ..]| (x as f32).to_bits() / SEGMENT_LEN as u32 * SEGMENT_LEN as u32);
        BTreeSet::from_iter(edge_bits).into_iter().for_each(|bits| _ = accepts_segment(bits));
        let accepted_count =
            (0..32u32).filter(|index| accepts_segment(index.wrapping_mul(0x9e37_79b9))).count();
        assert!(accepted_count >= 12, "{} is rarely accepted by the fast path", function.name);
    }
}

#[test]
fn only_consecutive_floats_are_a_segment() {
    let function = find_row("exp");
    let spec = create_spec(function, FloatFormat::FLOAT);
    let has_segment = |args: &[f32]| {
        Segments::new(FastPath::new(function, &spec).unwrap(), &spec, args).is_some()
    };
    let mut args = create_segment(1.5f32.to_bits());
    assert!(has_segment(&args) && !has_segment(&args[..SEGMENT_LEN - 1]));
    assert!(!has_segment(&create_segment(1.5f32.to_bits() + 1)));
    args.swap(600, 601);
    assert!(!has_segment(&args));
}
