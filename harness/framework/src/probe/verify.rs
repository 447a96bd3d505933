//! Compares the results of a probe with its expectations.

use super::builder::Expectation;
use super::components::decode_component;
use super::program::GeneratedProbe;
use crate::failure_info::{self, Mismatch};
use crate::guard::{check_guards, find_overwritten_byte};
use crate::prelude::*;
use std::ops::RangeInclusive;

/// Verifies `results`, the region of `probe` in the kernel's buffer. An expectation counts as one
/// value, however many work-items violate it.
pub(crate) fn verify_results(t: &Test, probe: &GeneratedProbe, results: &[u8]) -> TestResult {
    let (stride, count) = (probe.result_stride(), probe.first_item().expectations.len());
    let find_item = |index| find_failing_item(probe, results, index);
    let mismatches = (0..count).filter_map(|index| Some((index, find_item(index)?))).flat_map(
        |(index, item)| probe.items[item].expectations[index].list_mismatches(item, item * stride),
    );
    failure_info::record_mismatches(results, mismatches);
    let describe = |index| {
        let item = find_item(index).expect("only violated expectations are described");
        format_mismatch(probe, results, index, item)
    };
    t.expect_all("buffer results", count, |index| find_item(index).is_none(), describe)?;
    check_result_guards(probe, results)
}

/// The first work-item that violates the expectation at `index`.
fn find_failing_item(probe: &GeneratedProbe, results: &[u8], index: usize) -> Option<usize> {
    let mut items = probe.items.iter().zip(results.chunks(probe.result_stride()));
    items.position(|(item, results)| {
        let expectation = &item.expectations[index];
        let mut pairs = expectation.read_actual(results).zip(&expectation.components);
        pairs.any(|(bits, range)| !range.contains(&bits))
    })
}

fn format_mismatch(probe: &GeneratedProbe, results: &[u8], index: usize, item: usize) -> String {
    let expectation = &probe.items[item].expectations[index];
    let variables = probe.items[item].format_variables(&expectation.code);
    let comparison = expectation.format_comparison(&results[item * probe.result_stride()..]);
    format!("{comparison}, in work-item {item}{variables}")
}

/// The bytes after each work-item's results must be unchanged.
fn check_result_guards(probe: &GeneratedProbe, results: &[u8]) -> TestResult {
    let (size, stride) = (probe.first_item().result_size, probe.result_stride());
    let guards = (0..results.len()).step_by(stride).map(|start| start + size..start + stride);
    check_guards("buffer results", results, guards)
}

impl Expectation {
    /// One entry for each component, for the work-item `item` whose results begin at `start`.
    fn list_mismatches(&self, item: usize, start: usize) -> impl Iterator<Item = Mismatch> {
        self.components.iter().enumerate().map(move |(index, range)| {
            let label = format!("component {index} of `{}` in work-item {item}", self.code);
            let offset = start + self.offset + index * self.ty.scalar.bytes();
            Mismatch::within(label, offset, self.ty.scalar, vec![(*range.start(), *range.end())])
        })
    }

    fn read_actual(&self, results: &[u8]) -> impl Iterator<Item = u64> {
        let components = results[self.offset..].chunks(self.ty.scalar.bytes());
        components.take(self.components.len()).map(|bytes| decode_component(self.ty.scalar, bytes))
    }

    fn format_comparison(&self, results: &[u8]) -> String {
        let format_bits = |bits| format_value(self.ty.scalar, bits);
        let format_range = |range: &RangeInclusive<u64>| match (*range.start(), *range.end()) {
            (min, max) if min == max => format_bits(min),
            (min, max) => format!("{} to {}", format_bits(min), format_bits(max)),
        };
        let expected = Vec::from_iter(self.components.iter().map(format_range)).join(", ");
        let actual = match find_overwritten_byte(&results[self.offset..][..self.ty.bytes()]) {
            None => "not written".into(),
            Some(_) => Vec::from_iter(self.read_actual(results).map(format_bits)).join(", "),
        };
        format!("`{}` is ({actual}), expected ({})({expected})", self.code, self.ty)
    }
}

#[cfg(test)]
mod tests {
    use super::super::builder::create_probe;
    use super::super::program::tests::generate_probe;
    use super::*;
    use crate::POISON;

    #[test]
    fn a_wrong_component_or_an_overwritten_guard_is_found() {
        let probe = create_probe(|builder| {
            let variable = builder.declare_variable(Scalar::I8.times(2), |_| 255);
            builder.expect(variable.ty, format_args!("-{variable}"), &[1, 1]);
        });
        let probe = generate_probe("negate", &probe);
        let mut results = [POISON; 256];
        results[..2].fill(1);
        assert_eq!(find_failing_item(&probe, &results, 0), Some(1));
        assert!(format_mismatch(&probe, &results, 0, 1).contains("(not written)"));
        results[128..130].copy_from_slice(&[1, 2]);
        assert_eq!(find_failing_item(&probe, &results, 0), Some(1));
        assert_eq!(
            format_mismatch(&probe, &results, 0, 1),
            "`-v0` is (1 [0x01], 2 [0x02]), expected (char2)(1 [0x01], 1 [0x01]), in work-item 1, \
             char2 v0 = [-1, -1]"
        );
        results[129] = 1;
        assert_eq!(find_failing_item(&probe, &results, 0), None);
        assert!(check_result_guards(&probe, &results).is_ok());
        results[130] = 1;
        assert!(check_result_guards(&probe, &results).is_err());
    }
}
