//! Removes from OpenCL C the definitions that the kernels of a reproducer do not use.
//!
//! It works on lines, without a preprocessor. If it removes too much, the build or `clCreateKernel`
//! fails, the program exits with 2, and the next candidate has the whole source.

use crate::slice::Slice;
use crate::text::strip_strings_and_comments;
use crate::translate::{Script, Step};
use clvet_cl::raw::Entry;
use std::collections::HashSet;

/// A directive, a declaration or a function at file scope.
struct Item<'a> {
    lines: Vec<&'a str>,
    /// `lines` without strings and comments.
    code: String,
}

enum Definition<'a> {
    /// It is needed if one of these names is.
    Named(Vec<&'a str>),
    /// A macro expands to it, from these arguments.
    Generated(Vec<&'a str>),
    Unknown,
}

fn list_identifiers(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_macro_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_ascii_lowercase() || c.is_whitespace())
}

/// `source` with each character of its comments and literals replaced by a space, except line breaks.
fn blank_comments_and_literals(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(first) = rest.chars().next() {
        let len = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |index| index + 4)
        } else if first == '"' || first == '\'' {
            let mut is_escaped = false;
            let is_end = |c: char| {
                let was_escaped = std::mem::take(&mut is_escaped);
                is_escaped = c == '\\' && !was_escaped;
                (c == first || c == '\n') && !was_escaped
            };
            code.push('"');
            rest[1..].find(is_end).map_or(rest.len(), |index| index + 2)
        } else {
            code.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        code.extend(rest[..len].chars().map(|c| if c == '\n' { c } else { ' ' }));
        rest = &rest[len..];
    }
    code
}

/// Splits `source` at file scope, and omits the lines that are blank or a comment.
fn split_items(source: &str) -> Vec<Item<'_>> {
    let (mut items, mut depth, mut is_open) = (Vec::<Item>::new(), 0, false);
    let blanked = blank_comments_and_literals(source);
    for (line, code) in source.split_inclusive('\n').zip(blanked.split_inclusive('\n')) {
        let (code, is_continued) =
            (code.trim(), items.last().is_some_and(|it| it.code.ends_with('\\')));
        // A block comment may have its other end on a line of code.
        let splits_comment = line.matches("/*").count() != line.matches("*/").count();
        if code.is_empty() && !is_continued {
            continue;
        }
        if splits_comment {
            return vec![Item { lines: vec![source], code: "#".into() }];
        }
        if !is_open && !code.starts_with('{') || items.is_empty() {
            items.push(Item { lines: Vec::new(), code: String::new() });
        }
        let item = items.last_mut().expect("an item has been pushed");
        item.lines.push(line);
        item.code += if item.code.is_empty() { "" } else { "\n" };
        item.code += code;
        is_open = if item.code.starts_with('#') {
            code.ends_with('\\')
        } else {
            depth += code.matches(['{', '(']).count() as isize
                - code.matches(['}', ')']).count() as isize;
            let is_invocation =
                code.ends_with(')') && item.code.split('(').next().is_some_and(is_macro_name);
            depth > 0 || !(code.ends_with(['}', ';']) || is_invocation)
        };
    }
    items
}

impl Item<'_> {
    fn get_definition(&self) -> Definition<'_> {
        let code = self.code.as_str();
        if let Some(rest) = code.strip_prefix("#define") {
            return Definition::Named(list_identifiers(rest).take(1).collect());
        }
        let is_balanced = code.matches("#if").count() == code.matches("#endif").count();
        if code.starts_with('#')
            || !is_balanced
            || list_identifiers(code).any(|word| word == "enum")
        {
            return Definition::Unknown;
        }
        if let Some((name, rest)) = code.split_once('(')
            && is_macro_name(name)
        {
            return Definition::Generated(
                list_identifiers(rest.split(')').next().unwrap_or(rest)).collect(),
            );
        }
        let head = &code[..code.find(['{', '=', ';']).unwrap_or(code.len())];
        if code.ends_with('}') && head.contains('(') {
            let is_name = |name: &&str| {
                !["__attribute__", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint"]
                    .contains(name)
            };
            let names = head
                .match_indices('(')
                .filter_map(|(index, _)| list_identifiers(&head[..index]).next_back());
            return Definition::Named(names.filter(is_name).collect());
        }
        if let Some((_, name)) =
            code.strip_circumfix("typedef struct {", ';').and_then(|it| it.rsplit_once("} "))
            && crate::text::is_identifier(name)
        {
            return Definition::Named(vec![name]);
        }
        match code.starts_with("typedef")
            || !code.contains('=')
            || code.contains(['(', ',']) && !code.contains('{')
        {
            true => Definition::Unknown,
            false => Definition::Named(
                list_identifiers(head.split('[').next().unwrap_or(head)).rev().take(1).collect(),
            ),
        }
    }
}

/// `source` with only what `roots` need, which are the names of kernels and the build options.
/// With `is_strict`, it keeps whatever a macro may define or refer to.
fn prune_source(source: &str, roots: &str, is_strict: bool) -> String {
    let items = split_items(source);
    let definitions = Vec::from_iter(items.iter().map(Item::get_definition));
    let mut needed: HashSet<_> = list_identifiers(roots).collect();
    let mut is_kept = vec![is_strict && source.contains("##"); items.len()];
    while let Some(index) = (0..items.len()).find(|&index| {
        !is_kept[index]
            && match &definitions[index] {
                Definition::Named(names) => {
                    names.is_empty() || names.iter().any(|name| needed.contains(name))
                }
                Definition::Generated(arguments) => {
                    is_strict
                        || arguments
                            .first()
                            .is_none_or(|name| roots.contains(name) || needed.contains(name))
                }
                Definition::Unknown => true,
            }
    }) {
        is_kept[index] = true;
        needed.extend(list_identifiers(&items[index].code));
    }
    let kept = items.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.flat_map(|(item, _)| item.lines.iter().copied()).collect()
}

/// The names of the kernels that `source` defines without a macro.
pub fn list_kernels(source: &str) -> Vec<String> {
    let is_kernel = |item: &&Item| {
        let head = strip_strings_and_comments(item.code.split('{').next().unwrap_or_default());
        !head.starts_with('#')
            && list_identifiers(&head).any(|word| ["kernel", "__kernel"].contains(&word))
    };
    let get_name = |item: &Item| match item.get_definition() {
        Definition::Named(names) => Some(names.last()?.to_string()),
        _ => None,
    };
    split_items(source).iter().filter(is_kernel).filter_map(get_name).collect()
}

/// The source of the program that `creation` creates, with only the kernels that `slice` uses.
/// `None` if `slice` depends on the rest, as a query of the program does.
pub fn prune_program(script: &Script, slice: &Slice, creation: &Step) -> Option<String> {
    let [(_, source)] = &creation.sources[..] else { return None };
    let source = str::from_utf8(source).ok().filter(|source| !source.contains('\0'))?;
    let program = creation.defines.last().filter(|_| slice.prunes_sources)?;
    let (mut kernels, mut options) = (Vec::from_iter(slice.built_kernel.clone()), String::new());
    for step in slice.steps.iter().map(|&index| &script.steps[index]) {
        let Some(statement) = step.statement.as_ref().filter(|_| step.uses.contains(program))
        else {
            continue;
        };
        let get_text = |name| String::from_utf8_lossy(statement.call.get_bytes(name));
        match statement.call.entry() {
            Entry::clBuildProgram => options += &format!(" {}", get_text("options")),
            Entry::clCreateKernel => kernels.push(get_text("kernel_name").into()),
            Entry::clReleaseProgram | Entry::clRetainProgram => {}
            _ => return None,
        }
    }
    let roots = kernels.join(" ") + &options;
    (!kernels.is_empty()).then(|| prune_source(source, &roots, slice.built_kernel.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"// A comment with a {.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define USED(x) \
  helper(x)
#define UNUSED 1
#define GENERATE(name) kernel void name() {}
constant int table[2] = {1, 2};
int helper(int x) { return x + '}'; }

GENERATE(third)
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void first(global int *out) {
  *out = USED(1); // UNUSED
  printf("table }");
}
kernel void second(global int *out)
{
  *out = table[UNUSED];
}
"#;

    fn select_lines(numbers: &[usize]) -> String {
        let lines = Vec::from_iter(SOURCE.split_inclusive('\n'));
        numbers.iter().map(|number| lines[number - 1]).collect()
    }

    #[test]
    fn only_the_dependencies_of_the_roots_remain() {
        assert_eq!(
            prune_source(SOURCE, "first", false),
            select_lines(&[2, 3, 4, 8, 11, 12, 13, 14, 15])
        );
        assert_eq!(prune_source(SOURCE, "second", false), select_lines(&[2, 5, 7, 16, 17, 18, 19]));
        assert_eq!(prune_source(SOURCE, "third", false), select_lines(&[2, 6, 10]));
        assert_eq!(prune_source(SOURCE, "helper", true), select_lines(&[2, 6, 8, 10]));
        assert_eq!(list_kernels(SOURCE), ["first", "second"]);
    }

    #[test]
    fn a_comment_that_starts_beside_code_prevents_pruning() {
        let source = "void unused() {} /* a\n b */\nkernel void k() {}\n";
        assert_eq!(prune_source(source, "k", false), source);
    }
}
