use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read_text(text: &str) -> Result<Patterns> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    Patterns::read(&[file.path().to_owned()])
}

#[test]
fn hand_edited_patterns_match_anywhere_in_a_name() {
    let patterns = read_text("\u{feff}# why\r\n\r\n  sin::f(16|32)  # racy\r\n^a::b$").unwrap();
    assert!(patterns.matches("builtins::math::sin::f32@x2") && patterns.matches("a::b"));
    assert!(!patterns.matches("builtins::math::sin::f64") && !patterns.matches("a::bc"));
    assert!(!read_text("# nothing\n\n").unwrap().matches("a"));
}

#[test]
fn an_error_has_the_line_number() {
    let get_message = |text| format!("{:#}", read_text(text).unwrap_err());
    assert!(get_message("a\n(b\n").contains(":2: not a regular expression"));
    assert!(get_message("a,Fail").contains(":1: \"a,Fail\" contains a status"));
    assert!(get_message("a{1000}{1000}").contains(":1: the pattern cannot be compiled"));
}

#[test]
fn a_pattern_must_match_some_names_but_not_all() {
    let check = |text| {
        read_text(text)
            .unwrap()
            .validate_against_names(["a::b@c", "a::d"].map(String::from).into_iter(), "")
    };
    for text in [".*", "::", "b|", "^", r"\w"] {
        assert!(check(text).unwrap_err().to_string().contains("every subcase"), "{text}");
    }
    let unused = check("b@\nmisspelled\nd$").unwrap();
    assert!(matches!(&unused[..], [only] if only.ends_with(":2: \"misspelled\"")), "{unused:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_index_loses_no_match(
        texts in prop::collection::vec(r"\^?(([ab]{1,2}|\.|\(ab?\|b{0,2}a?\)|\[ab\])[*+?]?){1,4}(\|[ab]{3})?\$?", 1..4),
        names in prop::collection::vec("[abc]{0,6}", 8),
    ) {
        let patterns = read_text(&texts.join("\n")).unwrap();
        for name in names {
            let expected = (0..patterns.patterns.len()).any(|index| patterns.is_match(index, &name));
            prop_assert_eq!(patterns.matches(&name), expected, "{}", name);
        }
    }
}
