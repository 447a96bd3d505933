use crate::ast::*;
use crate::{Sample, ValidationError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng;

fn index_array(variable: usize, index: Expr) -> Lvalue {
    Lvalue { variable, path: vec![Step::Index(index)] }
}

fn get_local_id() -> Expr {
    Expr::from_kernel_value(KernelValue::LocalLinearId)
}

/// Runs `body` on two groups of four, with one local array.
fn interpret_body(body: &[Stmt]) -> Result<Vec<u32>, ValidationError> {
    let variables = [Storage::Totals, Storage::LOCAL]
        .map(|storage| Variable { ty: Ty::Primitive(UINT), storage })
        .into();
    let program = Program {
        local_size: [4, 1, 1],
        group_count: 2,
        variables,
        body: body.into(),
        ..Program::default()
    };
    Sample::from_program(program).map(|sample| sample.expected)
}

#[test]
fn the_interpreter_computes_what_is_defined_and_reports_what_is_not() {
    let write =
        Stmt::Assign(index_array(1, get_local_id()), get_local_id().apply_binary_constant("+", 10));
    let read = |index| Stmt::Emit(Expr { ty: UINT, node: Node::Load(index_array(1, index)) });
    let (next, total) = (read(get_local_id().apply_binary_constant("^", 1)), |name| {
        Stmt::Atomic(name, index_array(0, Expr::splat(UINT, 1)), get_local_id())
    });
    assert_eq!(
        interpret_body(&[write.clone(), Stmt::Barrier, next.clone(), total("add")]),
        Ok(vec![11, 10, 13, 12, 11, 10, 13, 12, 0, 12])
    );
    assert_eq!(interpret_body(&[write.clone(), next.clone()]), Err(ValidationError::Race));
    assert_eq!(
        interpret_body(&[write.clone(), Stmt::Barrier, next.clone(), write.clone()]),
        Err(ValidationError::Race)
    );
    assert_eq!(
        interpret_body(&[total("add"), Stmt::Barrier, total("xor")]),
        Err(ValidationError::Race)
    );
    assert_eq!(interpret_body(&[next]), Err(ValidationError::Uninitialized));
    assert_eq!(
        interpret_body(&[write, read(get_local_id().apply_binary_constant("+", 4))]),
        Err(ValidationError::OutOfBounds)
    );
    assert_eq!(
        interpret_body(&[
            Stmt::If(get_local_id(), vec![Stmt::Return(None)], vec![]),
            Stmt::Barrier
        ]),
        Err(ValidationError::DivergentBarrier)
    );
    assert_eq!(
        interpret_body(&[Stmt::Emit(get_local_id().apply_binary("/", get_local_id()))]),
        Err(ValidationError::Arithmetic)
    );
    assert_eq!(interpret_body(&[Stmt::Break]), Err(ValidationError::Malformed));
}

#[test]
fn a_few_hundred_seeds_use_every_feature() {
    let all: String = (0..300).map(|seed| Sample::generate(seed).render_source()).collect();
    let words = "union struct switch do continue break return fma atomic_add shared uchar3 long16 select zero fn1";
    assert_eq!(words.split(' ').find(|word| !crate::render::contains_identifier(&all, word)), None);
}

/// Baselines name generated kernels by their seeds, so a change here needs an upgrade note.
#[test]
fn kernels_are_pinned() {
    let text: String =
        (0..64).map(|seed| Sample::generate(seed).render_test_file("", "")).collect();
    assert_eq!(clvet_core::Random::new(0, &text).next_u64(), 11_664_007_329_057_388_370);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn generated_programs_are_valid(seed: u64) {
        let program = crate::generate::generate_program(&mut clvet_core::Random::new(seed, ""));
        prop_assert!(matches!(Sample::from_program(program).err(), None | Some(ValidationError::StepLimit)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn reduction_keeps_the_bug_and_ends_short(seed: u64) {
        let has_bug = |sample: &Sample| sample.list_features().starts_with(&["barrier"]) && sample.expected.iter().any(|&cell| cell != 0);
        let sample = (seed..).map(Sample::generate).find(has_bug).unwrap();
        let reduced = sample.reduce(&mut |candidate| Some(has_bug(candidate)));
        prop_assert!(has_bug(&reduced) && Sample::from_program(reduced.program.clone()).is_ok());
        prop_assert!(reduced.render_source().lines().count() < 20, "{}", reduced.render_source());
    }
}
