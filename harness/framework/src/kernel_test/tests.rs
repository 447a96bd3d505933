//! Tests of the parser and of the comparison of results.

use crate::kernel_test::number;
use crate::kernel_test::*;
use clvet_oracle::float::Tolerance;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SAMPLE: &str = "// licence\n/*!\n[config]\nkernel_name: k # default\nglobal_size: 2 0 0\n\n\
    [test]\nname: One\narg_in: 1 int3 1 -2 \\ # more\n  0x3\narg_out: 0 buffer float[2] repeat 0x1.8p1 tolerance 2 ulp\n\
    !*/\nkernel void k() {}\n";

fn parse_sample(text: &str) -> Result<KernelTest, String> {
    parse("a.cl".as_ref(), text).map_err(|error| error.to_string())
}

#[test]
fn test_section_inherits_defaults_from_config() {
    let [launch] = &parse_sample(SAMPLE).unwrap().launches[..] else { panic!() };
    assert_eq!((&*launch.kernel, &launch.global[..], launch.line), ("k", &[2][..], 7));
    let (input, output) = (launch.inputs[&1].data().unwrap(), launch.outputs[&0].data().unwrap());
    assert_eq!(
        (input.bytes(), &input.fill),
        (16, &argument::Fill::Values(vec![1, 0xffff_fffe, 3]))
    );
    assert_eq!(
        (output.tolerance, &output.fill),
        (Tolerance::Ulps(2.0), &argument::Fill::Values(vec![0x4040_0000]))
    );
    assert_eq!(
        parse_sample(&SAMPLE.replace('\n', "\r\n")).unwrap().launches,
        std::slice::from_ref(launch)
    );
}

#[test]
fn parse_error_has_line_number_and_message() {
    for (original, replacement, message) in [
        ("!*/", "*/", "a.cl:2: this /*! has no !*/"),
        ("kernel_name", "kernel", "a.cl:4: \"kernel\" is not a valid key"),
        ("kernel_name: k", "", "a.cl:7: this test has no kernel_name"),
        ("2 0 0", "2 0 0\ndimensions: 2", "a.cl:8: this test requires a global_size"),
        ("0x3", "", "a.cl:9: expected 3 values, but found 2"),
        ("-2", "1.5", "a.cl:9: \"1.5\" is not a value of type int"),
        ("float[2]", "float5[2]", "a.cl:11: \"float5\" is not a type"),
        (
            "float[2]",
            "float[4000000000]",
            "a.cl:11: the argument's size must be from 1 element to 1 GiB",
        ),
        ("arg_out: 0", "arg_out: 1", "a.cl:7: arg_in 1 and arg_out 1 differ"),
        ("2 ulp", "2 ulps", "a.cl:11: unexpected \"ulps\""),
    ] {
        let error = parse_sample(&SAMPLE.replace(original, replacement)).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn comparison_is_by_value() {
    let is_equal = |actual: f64, expected: f64| {
        number::is_within(
            Tolerance::Absolute(0.0),
            Scalar::F64,
            actual.to_bits(),
            expected.to_bits(),
        )
    };
    assert!(is_equal(-0.0, 0.0) && is_equal(-f64::NAN, f64::NAN));
    assert!(is_equal(f64::INFINITY, f64::INFINITY) && is_equal(5e-324, 5e-324));
    assert!(
        !is_equal(5e-324, 0.0) && !is_equal(f64::NAN, 0.0) && !is_equal(f64::MAX, f64::INFINITY)
    );
    let is_near_zero = |scalar| number::is_within(Tolerance::Absolute(1.5), scalar, 0xff, 0);
    assert!(is_near_zero(Scalar::I8) && !is_near_zero(Scalar::U8));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn corrupted_input_parses_or_fails_with_a_location(
        index in 0..SAMPLE.len(),
        removed_len in 0..6usize,
        inserted in "[ -~\né]{0,4}",
    ) {
        let end = (index + removed_len).min(SAMPLE.len());
        let text = [&SAMPLE[..index], &inserted, &SAMPLE[end..]].concat();
        prop_assert!(parse_sample(&text).err().is_none_or(|error| error.starts_with("a.cl:")));
    }

    #[test]
    fn hexadecimal_doubles_are_exact(fraction in 0..1u64 << 52, exponent in 0..2047u64) {
        let text = format!("-0x{}.{fraction:013x}p{}", exponent.min(1), exponent.max(1) as i64 - 1023);
        prop_assert_eq!(number::parse_bits(&text, Scalar::F64), Ok(1 << 63 | exponent << 52 | fraction));
    }

    #[test]
    fn ulp_tolerance_is_inclusive(bits in 0..0x7f00_0000u64, limit in 0..9u64) {
        let expected = bits & !0xff | 0x100;
        let tolerance = Tolerance::Ulps(limit as f64);
        let accepts =
            |distance| number::is_within(tolerance, Scalar::F32, expected + distance, expected);
        prop_assert!(accepts(limit) && !accepts(limit + 1));
    }
}
