//! Selects the definitions of `c/helpers.c` that a program uses.

use crate::text;

/// Definitions with a blank line between them, each of which defines one name and may use earlier
/// ones.
const HELPERS: &str = include_str!("../c/helpers.c");

/// The name of the macro, function or type that `definition` defines.
fn get_defined_name(definition: &str) -> &str {
    let is_head = |line: &&str| line.starts_with("#define") || line.starts_with("static");
    let head = match definition.lines().find(is_head) {
        Some(line) => line.split('(').next().unwrap_or(line),
        None => definition.trim_end_matches(';'),
    };
    head.rsplit([' ', '*']).next().unwrap_or(head)
}

/// The definitions that `code` needs, in the order of their dependencies.
pub fn select_helpers(code: &str) -> String {
    let (mut referencing_code, mut selected) = (text::strip_strings_and_comments(code), Vec::new());
    for definition in HELPERS.trim_end().rsplit("\n\n") {
        if text::contains_identifier(&referencing_code, get_defined_name(definition)) {
            referencing_code += &text::strip_strings_and_comments(definition);
            let is_function = definition.ends_with("\n}");
            selected.push(format!("{definition}{}", if is_function { "\n\n" } else { "\n" }));
        }
    }
    selected.into_iter().rev().collect::<String>().trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_is_selected_with_its_dependencies_only() {
        let selected = select_helpers("CHECK(puts(\"ALLOCATE\")); cl_semaphore_khr semaphore;");
        let names: Vec<_> = selected.lines().map(get_defined_name).collect();
        assert_eq!(names, ["REQUIRE", "CHECK", "cl_semaphore_khr"]);
    }
}
