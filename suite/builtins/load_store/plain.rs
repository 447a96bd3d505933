//! `vloadn` and `vstoren` for every type, width, address space and alignment.

use super::accesses::{list_loads, list_stores};
use super::{TEMPLATE, declare_case};
use clvet_framework::language::load_store::{
    Access, Direction, Family, LoadStoreRunner, Reference,
};
use clvet_framework::prelude::*;
use clvet_oracle::elements::make_nan_quiet;

rules! {
    /// `vloadn` returns the n elements at `p + offset * n`, an address that need only be aligned
    /// for one element.
    VLOAD_READS_ELEMENTS: c("table-vector-loadstore", V1_0);
    /// `vstoren` writes its n elements, and no other memory, at `p + offset * n`, an address that
    /// need only be aligned for one element.
    VSTORE_WRITES_ELEMENTS: c("table-vector-loadstore", V1_0);
}

struct Identity;

impl Reference for Identity {
    fn compute_expected(&self, input: u64) -> u64 {
        input
    }
}

fn move_elements(
    t: &mut Test,
    direction: Direction,
    scalar: Scalar,
    subcases: &[Subcase<(Access, ())>],
) -> TestResult {
    let family = Family { direction, element: scalar, value: scalar, rounding: None };
    let len = t.depth().select(6144, 1 << 20, 1 << 22);
    let values: Vec<_> =
        t.generate_random(len).into_iter().map(|bits| make_nan_quiet(scalar, bits)).collect();
    let runner = LoadStoreRunner { family, template: TEMPLATE, reference: &Identity };
    runner.run(t, subcases, |()| Box::new([values.clone()].into_iter()))
}
register_table!(|registry| {
    let functions = [
        ("vload", Direction::Load, list_loads(), VLOAD_READS_ELEMENTS),
        ("vstore", Direction::Store, list_stores(), VSTORE_WRITES_ELEMENTS),
    ];
    for (name, direction, accesses, rule) in functions {
        declare_case(name, rule)
            .params(scalars(Scalar::ALL))
            .batch(accesses.filter(|access| access.width > 1).map(|access| (access, ())))
            .add(registry, move |t, scalar, subcases| {
                move_elements(t, direction, scalar, subcases)
            });
    }
});
