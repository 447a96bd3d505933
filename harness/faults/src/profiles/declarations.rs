//! Finds the parameters and the `constant` variables of each kernel in a source.
//!
//! Macros are not expanded, so a declaration that a macro generates is not found.

use super::tokens::tokenize;
use clvet_core::Scalar;
use std::collections::BTreeSet;

pub struct KernelDeclaration<'a> {
    pub name: &'a str,
    /// The tokens of each parameter.
    pub parameters: Vec<Vec<&'a str>>,
    /// A lower bound of the size in bytes of each `constant` variable that the kernel can reach.
    pub constant_sizes: Vec<usize>,
}

/// A function, or another declaration at program scope.
struct Item<'a, 'b> {
    name: &'a str,
    tokens: &'b [&'a str],
}

pub fn is_constant_qualifier(token: &str) -> bool {
    matches!(token, "constant" | "__constant")
}

fn get_depth_change(token: &str) -> i32 {
    match token.as_bytes()[0] {
        b'(' | b'[' | b'{' => 1,
        b')' | b']' | b'}' => -1,
        _ => 0,
    }
}

/// Splits `tokens` after each one outside brackets that satisfies `is_last(previous_tokens, token)`.
fn split_outside_brackets<'a, 'b>(
    tokens: &'b [&'a str],
    is_last: impl Fn(&[&str], &str) -> bool,
) -> Vec<&'b [&'a str]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += get_depth_change(token);
        if depth < 0 {
            parts.push(&tokens[start..index]);
            break;
        }
        if depth == 0 && is_last(&tokens[start..index], token) {
            parts.push(&tokens[start..=index]);
            start = index + 1;
        }
    }
    parts
}

/// The tokens of `source` without directives and attributes.
fn list_tokens(source: &str) -> Vec<&str> {
    let (mut tokens, mut attribute_depth) = (Vec::new(), None);
    for token in tokenize(source).into_iter().filter(|token| token.directive.is_empty()) {
        match attribute_depth {
            None if token.text == "__attribute__" => attribute_depth = Some(0),
            None => tokens.push(token.text),
            Some(depth) => {
                attribute_depth = Some(depth + get_depth_change(token.text)).filter(|&d| d > 0)
            }
        }
    }
    tokens
}

/// The index of the token that follows the name in a declaration.
fn find_name_end(tokens: &[&str]) -> Option<usize> {
    tokens.iter().position(|token| matches!(*token, "(" | "[" | "=")).filter(|&index| index > 0)
}

/// The sizes of the `constant` variables that `tokens` define. Samplers do not count.
fn list_constant_sizes(tokens: &[&str]) -> Vec<usize> {
    let measure_variable = |start: usize| {
        let statement = tokens[start..].split(|token| *token == ";").next()?;
        let (declarator, initializer) =
            statement.split_at(statement.iter().position(|token| *token == "=")?);
        if declarator.iter().any(|token| matches!(*token, "*" | ")" | "sampler_t")) {
            return None;
        }
        let type_name = declarator.get(1)?.trim_end_matches(|c: char| c.is_ascii_digit());
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.to_string() == type_name);
        let is_separator = |pair: &&[&str; 2]| pair[0] == "," && pair[1] != "}";
        let element_count = 1 + initializer.array_windows().filter(is_separator).count();
        Some(element_count * scalar.map_or(1, |scalar| scalar.bytes()))
    };
    let starts = (0..tokens.len()).filter(|&index| is_constant_qualifier(tokens[index]));
    starts.filter_map(measure_variable).collect()
}

/// The tokens of `tokens`, except the names that they declare, which hide those at program scope.
fn list_free_names<'a>(tokens: &[&'a str]) -> BTreeSet<&'a str> {
    let mut names: BTreeSet<_> = tokens.iter().copied().collect();
    for &[previous, name] in tokens.array_windows() {
        let is_word = previous.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if is_word && !matches!(previous, "return" | "sizeof" | "else" | "do") {
            names.remove(name);
        }
    }
    names
}

pub fn find_kernels(source: &str) -> Vec<KernelDeclaration<'_>> {
    let tokens = list_tokens(source);
    let is_function = |tokens: &[&str]| find_name_end(tokens).is_some_and(|end| tokens[end] == "(");
    let items: Vec<_> = split_outside_brackets(&tokens, |previous, token| {
        token == ";" || token == "}" && is_function(previous)
    })
    .into_iter()
    .filter_map(|tokens| Some(Item { name: tokens[find_name_end(tokens)? - 1], tokens }))
    .collect();
    let has_constants = source.contains("constant");
    let list_reachable_sizes = |kernel: &Item<'_, '_>| {
        let (mut pending, mut visited) = (vec![kernel.tokens], BTreeSet::from([kernel.name]));
        let mut constant_sizes = Vec::new();
        while let Some(tokens) = pending.pop().filter(|_| has_constants) {
            constant_sizes.extend(list_constant_sizes(tokens));
            let mut names = list_free_names(tokens);
            names.retain(|name| !visited.contains(name));
            for item in items.iter().filter(|item| names.contains(&item.name)) {
                visited.insert(item.name);
                pending.push(item.tokens);
            }
        }
        constant_sizes
    };
    let mut kernels = Vec::new();
    for item in &items {
        let (specifiers, rest) = item.tokens.split_at(find_name_end(item.tokens).unwrap_or(0));
        if specifiers.iter().any(|token| matches!(*token, "kernel" | "__kernel")) {
            let parameters = split_outside_brackets(&rest[1..], |_, token| token == ",");
            kernels.push(KernelDeclaration {
                name: item.name,
                parameters: parameters.into_iter().map(<[_]>::to_vec).collect(),
                constant_sizes: list_reachable_sizes(item),
            });
        }
    }
    kernels
}

#[cfg(test)]
mod tests {
    use super::find_kernels;

    #[test]
    fn only_reachable_constant_variables_count() {
        let kernels = find_kernels(
            "constant int table[] = {1, 2, 3}; constant int unused = 1; constant int i = 1;
             constant sampler_t sampler = 0;
             int read_table(constant int *p) { int i = *p; return table[i]; }
             kernel __attribute__((vec_type_hint(int))) void run(global int *out, constant int *p) {
               constant short one = 1; constant int *alias = p;
               *out = read_table(alias) + one + sampler;
             }",
        );
        let [kernel] = &kernels[..] else { panic!("found {} kernels", kernels.len()) };
        assert_eq!((kernel.name, kernel.parameters.len()), ("run", 2));
        assert_eq!(kernel.constant_sizes, [2, 12]);
    }
}
