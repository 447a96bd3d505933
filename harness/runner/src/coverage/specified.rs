//! The entry points, error pairs and builtins that the specification defines.

use crate::coverage::list_data_lines;
use clvet_cl::raw::Entry;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static BUILTINS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    list_data_lines(include_str!("data/builtins.txt"))
        .flat_map(str::split_whitespace)
        .flat_map(expand_braces)
        .collect()
});

/// Each way to choose one alternative from each pair of braces.
fn expand_braces(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.into()] };
    let (choices, tail) = rest.split_once('}').expect("braces are closed");
    choices.split(',').flat_map(|choice| expand_braces(&[head, choice, tail].concat())).collect()
}

/// The builtin that a function called in a program is, if any.
pub fn find_builtin(name: &str) -> Option<&'static str> {
    let with_width = |width: &str| {
        let start = name.find(|c: char| c.is_ascii_digit())?;
        Some(
            [&name[..start], width, name[start..].trim_start_matches(|c: char| c.is_ascii_digit())]
                .concat(),
        )
    };
    let generic_name = match name {
        _ if name.starts_with("convert_") || name.starts_with("as_") => with_width(""),
        _ if name.starts_with("vload") || name.starts_with("vstore") => with_width("n"),
        _ => None,
    };
    BUILTINS.get(generic_name.as_deref().unwrap_or(name)).map(String::as_str)
}

/// The three kinds of item, each with its title.
pub fn list_items() -> [(&'static str, BTreeSet<String>); 3] {
    let pairs = list_data_lines(include_str!("data/errors.txt")).flat_map(|line| {
        let (entry, codes) = line.split_once(' ').expect("an entry point has codes");
        codes.split(' ').map(move |code| format!("{entry} {code}"))
    });
    [
        ("entry points", Entry::CORE.iter().map(|entry| entry.name().into()).collect()),
        ("error pairs", pairs.collect()),
        ("builtins", BUILTINS.clone()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_width_is_ignored() {
        assert_eq!(find_builtin("convert_uchar16_sat_rte"), Some("convert_uchar_sat_rte"));
        assert_eq!(find_builtin("vstorea_half3_rtz"), Some("vstorea_halfn_rtz"));
        assert_eq!(find_builtin("exp10"), Some("exp10"));
        assert_eq!(find_builtin("asinpi"), Some("asinpi"));
        assert_eq!(
            [find_builtin("exp3"), find_builtin("convert_float_sat"), find_builtin("for")],
            [None; 3]
        );
    }

    #[test]
    fn pairs_name_real_entry_points_and_codes() {
        let [(_, entries), (_, pairs), _] = list_items();
        let codes: BTreeSet<_> = (-100..0).map(clvet_cl::get_code_name).collect();
        assert_eq!((entries.len(), pairs.len()), (115, 491));
        for (entry, code) in pairs.iter().map(|pair| pair.split_once(' ').unwrap()) {
            assert!(entries.contains(entry) && codes.contains(code), "{entry} {code}");
        }
    }
}
