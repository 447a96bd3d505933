//! `shuffle` and `shuffle2` for every type, input width and mask width.

use clvet_framework::language::shuffle::{LOCAL_SIZE, Shuffle, list_shuffles, run_shuffles};
use clvet_framework::prelude::*;

rules! {
    /// Each component of the result of `shuffle` or `shuffle2` is the input component that the low
    /// bits of its mask component select, whatever the higher bits are.
    SHUFFLE_SELECTS_BY_MASK: c("table-misc-vector", V1_1);
}

fn shuffle(t: &mut Test, scalar: Scalar, subcases: &[Subcase<Shuffle>]) -> TestResult {
    run_shuffles(t, scalar, subcases)
}
register!(
    shuffle,
    rule: SHUFFLE_SELECTS_BY_MASK,
    requires: [requirement::compiler(), requirement::group_size(LOCAL_SIZE)],
    cost: 1000,
    params: scalars(Scalar::ALL),
    batch: list_shuffles(),
);
