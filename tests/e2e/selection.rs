//! `--extension` and `--entry-point`.

use crate::create_sandbox;

fn list_cases(arguments: &str) -> Vec<String> {
    let listing = create_sandbox().run(&format!("{arguments} --list --format terse"));
    listing.assert_exit_code(0).stdout.lines().map(|line| line.replace(": test", "")).collect()
}

#[test]
fn an_extension_selects_all_its_cases_as_a_flag_and_as_a_filter() {
    let expected = list_cases("extensions::command_buffer::");
    for arguments in ["--extension cl_khr_command_buffer", "cl_khr_command_buffer"] {
        let selected = list_cases(arguments);
        let missing: Vec<_> = expected.iter().filter(|case| !selected.contains(case)).collect();
        assert!(missing.is_empty(), "{arguments} omits {missing:?}");
        assert!(!selected.iter().any(|case| case.starts_with("builtins::")), "{selected:?}");
    }
}

#[test]
fn a_filter_narrows_an_extension() {
    assert_eq!(list_cases("math::sin:: --extension cl_khr_fp16"), ["builtins::math::sin::f16"]);
}

#[test]
fn an_entry_point_selects_the_cases_that_call_it() {
    let selected = list_cases("--entry-point clEnqueueCopyBufferRect");
    for case in
        ["runtime::buffer::rectangles::ends_with_the_buffer", "runtime::model::buffers::in_order"]
    {
        assert!(selected.iter().any(|it| it == case), "{case} is not in {selected:?}");
    }
    assert!(!selected.iter().any(|case| case.starts_with("builtins::")), "{selected:?}");
}

#[test]
fn an_unknown_feature_is_refused() {
    for arguments in ["--extension cl_khr_no_such", "--extension buffer", "--entry-point clNoSuch"]
    {
        create_sandbox()
            .run(arguments)
            .assert_exit_code(3)
            .assert_output_contains("no case exercises");
    }
}
