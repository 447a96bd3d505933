use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn covers(known: &str, actual: &str) -> bool {
    known.parse::<Signature>().unwrap().covers(&actual.parse().unwrap())
}

#[test]
fn a_description_keeps_calls_and_codes_and_drops_values() {
    for (message, expected) in [
        (
            "clCreateKernel { program: 0x7f0c, name: [1, (2)] } gave CL_INVALID_VALUE (-30), expected CL_SUCCESS (0)",
            "clCreateKernel gave CL_INVALID_VALUE expected CL_SUCCESS",
        ),
        ("clFinish returned UNKNOWN_ERROR (-9999)", "clFinish returned UNKNOWN_ERROR_9999"),
        ("the status is -14, expected 0", "the status is -14 expected N"),
        ("float4 x is -1.5e+7, NaN or \"a\\\"(\".\nsecond line", "float4 x is N or"),
    ] {
        assert_eq!(Signature::new(FailureKind::WrongResult, message).description(), expected);
    }
}

#[test]
fn another_check_code_or_signal_is_not_covered() {
    let known = "failed-call: clFinish returned CL_OUT_OF_RESOURCES";
    assert!(covers(known, known));
    assert!(!covers(known, "failed-call: clFinish returned CL_INVALID_VALUE"));
    assert!(!covers(known, "failed-call: clFlush returned CL_OUT_OF_RESOURCES"));
    assert!(!covers("crash: SIGSEGV", "crash: SIGABRT"));
    assert!(!covers("crash: clFinish", "hang: clFinish"));
}

#[test]
fn only_clearly_more_or_larger_errors_are_not_covered() {
    for (known, actual, expected) in [
        ("[100/4096 wrong]", "[160/4096 wrong]", true),
        ("[100/4096 wrong]", "[200/4096 wrong]", false),
        ("[100/4096 wrong]", "[1600/65536 wrong]", true),
        ("[1/65536 wrong]", "[4/65536 wrong]", true),
        ("[1/65536 wrong]", "[9/65536 wrong]", false),
        ("[1/4 wrong]", "[4/4 wrong]", false),
        ("[180/256 wrong]", "[256/256 wrong]", false),
        ("[230/256 wrong]", "[256/256 wrong]", true),
        ("[error 5]", "[error 12]", true),
        ("[error 5]", "[error 20]", false),
        ("[error 0]", "[error 3e8]", false),
        ("[error 2e7]", "[error 3e38]", true),
        ("[9/9 wrong] [error 50]", "[1/9 wrong] [error 5]", true),
    ] {
        let [known, actual] = [known, actual].map(|extent| format!("wrong-result: sin {extent}"));
        assert_eq!(covers(&known, &actual), expected, "{known} and {actual}");
    }
}

#[test]
fn malformed_text_is_rejected() {
    for text in [
        "",
        "0.25",
        "slow: x",
        "crash: x [1/0 wrong]",
        "hang: [error inf]",
        "hang: [1",
        "crash: * x",
    ] {
        assert!(text.parse::<Signature>().is_err(), "{text}");
    }
}

fn to_partial(text: &str) -> String {
    text.parse::<Signature>().unwrap().to_partial().to_string()
}

#[test]
fn a_partial_signature_keeps_kind_identifiers_and_extent() {
    for (full, expected) in [
        ("wrong-result: the output [3/9 wrong] [error 2]", "wrong-result: * [3/9 wrong] [error 2]"),
        ("wrong-result: clvet close gave code -17", "wrong-result: * -17"),
        (
            "wrong-result: clFlush succeeded expected CL_A",
            "wrong-result: * clFlush CL_SUCCESS CL_A",
        ),
        ("failed-call: clFinish returned UNKNOWN_ERROR_9999", "failed-call: * clFinish -9999"),
        ("crash: SIGSEGV in clLinkProgram", "crash: * SIGSEGV clLinkProgram"),
        ("crash: exit_status_2", "crash: * exit_status_2"),
    ] {
        assert_eq!(to_partial(full), expected);
        assert_eq!(expected.parse::<Signature>().unwrap().to_string(), expected);
        assert!(covers(expected, full) && covers(full, expected), "{full}");
    }
}

#[test]
fn a_partial_signature_covers_other_wording_but_no_other_identifiers() {
    let accepted = "wrong-result: clFlush succeeded expected CL_A";
    let counted = "wrong-result: the output [10/99 wrong]";
    for (known, actual, expected) in [
        (accepted, "wrong-result: clFlush returned CL_SUCCESS expected CL_A", true),
        (accepted, "wrong-result: clFlush returned CL_B expected CL_A", false),
        (accepted, "wrong-result: clFinish returned CL_SUCCESS expected CL_A", false),
        (counted, "wrong-result: CL_MEM_SIZE bytes of out [12/99 wrong]", true),
        (counted, "wrong-result: out [50/99 wrong]", false),
        (counted, "build-failure: clBuildProgram returned CL_BUILD_PROGRAM_FAILURE", false),
        ("wrong-result: clFlush gave CL_A", "failed-call: clFlush returned CL_A", true),
        ("wrong-result: code -17", "wrong-result: returned CL_LINK_PROGRAM_FAILURE", true),
        ("wrong-result: code -17", "wrong-result: CL_PROGRAM_BUILD_STATUS is -2", false),
        ("crash: SIGSEGV", "crash: SIGABRT", false),
        ("crash: SIGSEGV", "crash: SIGSEGV in clBuildProgram", false),
        ("hang: between driver calls", "hang: clFinish", false),
        ("hang: clFinish", "crash: clFinish", false),
    ] {
        assert_eq!(covers(&to_partial(known), actual), expected, "{known} and {actual}");
    }
}

#[test]
fn a_long_message_keeps_its_identifiers() {
    let signature = Signature::new(FailureKind::FailedCall, &("x ".repeat(50) + "clFinish y"));
    assert_eq!(signature.description(), "x ".repeat(40) + "clFinish");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_message_gives_a_plain_cell_that_reads_back_and_covers_itself(
        message in "[-a-cN0-9.,;:#\"\\\\()\\[\\]{}\t é]{0,30}",
        count in prop::option::of((1..1000u64, 0..1000u64)),
        error in prop::option::of(any::<f32>()),
    ) {
        let count = count.map(|(wrong, correct)| MismatchCount { wrong, total: wrong + correct });
        let signature = Signature::new(FailureKind::WrongResult, &message);
        let signature = signature.with_mismatches(count).with_max_error(error);
        let text = signature.to_string();
        prop_assert!(!text.contains([',', ';', '\t', '"', '#']), "{}", text);
        prop_assert!(signature.covers(&signature));
        let partial = signature.to_partial();
        prop_assert!(partial.covers(&signature));
        prop_assert_eq!(partial.to_string().parse(), Ok(partial));
        prop_assert_eq!(text.parse(), Ok(signature));
    }
}
