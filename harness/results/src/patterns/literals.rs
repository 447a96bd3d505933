//! Finds literal text that a name must contain for a pattern to match it.

use regex_syntax::hir::{Hir, HirKind};

/// Longer literals are split, which bounds the size of the index.
const MAX_LITERAL_LENGTH: usize = 48;

/// Every match contains at least one of these literals.
pub type LiteralSet = Vec<Box<[u8]>>;

pub fn get_min_length(set: &LiteralSet) -> usize {
    set.iter().map(|literal| literal.len()).min().unwrap_or(0)
}

/// The sets that `hir` requires, each independently. There is none for a pattern such as `\w+`.
pub fn find_required_sets(hir: &Hir) -> Vec<LiteralSet> {
    match hir.kind() {
        HirKind::Literal(literal) => {
            literal.0.chunks(MAX_LITERAL_LENGTH).map(|chunk| vec![chunk.into()]).collect()
        }
        HirKind::Concat(items) => items.iter().flat_map(find_required_sets).collect(),
        HirKind::Capture(capture) => find_required_sets(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => {
            find_required_sets(&repetition.sub)
        }
        HirKind::Alternation(branches) => {
            let find_longest =
                |branch| find_required_sets(branch).into_iter().max_by_key(get_min_length);
            let sets: Option<Vec<_>> = branches.iter().map(find_longest).collect();
            sets.map(|sets| sets.concat()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
