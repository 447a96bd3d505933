//! The engine against a host simulation of its kernel.

use super::access::{BLOCK_LEN, WINDOW_LEN};
use super::vectors::{BLOCK_COUNT_MULTIPLE, TestVectors};
use super::*;
use crate::POISON;
use clvet_core::{AddressSpace, Scalar};

/// Copies bytes, and also allows 1 to become 0.
struct FlushingCopy;

impl Reference for FlushingCopy {
    fn compute_expected(&self, input: u64) -> u64 {
        input
    }

    fn allows_alternative(&self, input: u64, result: u64) -> bool {
        (input, result) == (1, 0)
    }
}

const ALIGNED_3: Access = Access { space: AddressSpace::Local, width: 3, is_aligned: true };

fn create_vectors(direction: Direction) -> TestVectors<'static> {
    let family = Family { direction, element: Scalar::U8, value: Scalar::U8, rounding: None };
    TestVectors::new(family, &Vec::from_iter(1..100), &FlushingCopy)
}

/// For each value that [`ALIGNED_3`] moves, its index in the plain array and in the windows.
fn list_indices() -> impl Iterator<Item = (usize, usize)> {
    (0..BLOCK_COUNT_MULTIPLE * BLOCK_LEN).map(|index| {
        let (block, offset) = (index / BLOCK_LEN, index % BLOCK_LEN);
        (index, block * WINDOW_LEN + ((8 + block % 16) & !3) + offset / 3 * 4 + offset % 3)
    })
}

#[test]
fn a_load_from_a_wrong_index_is_rejected() {
    let vectors = create_vectors(Direction::Load);
    let load = |shift: usize| {
        list_indices().map(|(_, index)| vectors.inputs.bytes[index + shift]).collect()
    };
    assert!(vectors.verify_results(ALIGNED_3, load(0)).is_ok());
    assert!(vectors.verify_results(ALIGNED_3, load(1)).is_err());
}

#[test]
fn a_store_may_change_only_its_values_and_their_padding() {
    let vectors = create_vectors(Direction::Store);
    let mut windows = vec![POISON; vectors.get_result_size()];
    list_indices().for_each(|(source, target)| windows[target] = vectors.inputs.bytes[source]);
    // The first block occupies 8..72, and starts with the values 1, 2 and 3.
    for (index, is_allowed) in
        [(7, false), (8, true), (9, false), (11, true), (71, true), (72, false)]
    {
        let mut results = windows.clone();
        results[index] = 0;
        assert_eq!(vectors.verify_results(ALIGNED_3, results).is_ok(), is_allowed, "{index}");
    }
}

#[test]
fn each_access_is_a_case_of_the_macro() {
    let (element, value) = (Scalar::F16, Scalar::F32);
    let family = Family { direction: Direction::Load, element, value, rounding: None };
    let generic = Access { space: AddressSpace::Generic, width: 1, is_aligned: false };
    assert_eq!(
        family.format_macros(&[ALIGNED_3, generic]),
        r"#define BLOCK ushort16
#define VALUE float
#define GROUP 16
#define RUN 48
#define WINDOW 96
#define LOADS \
  case 0: PUT3(float3, vloada_half3(at.y, (local const half *)local_window + at.x)); break; \
  case 1: PUT(float, vload_half(at.y, GENERIC(const half) + at.x)); break;
"
    );
}
