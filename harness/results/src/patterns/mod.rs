//! Flakes and skips files: one regular expression per line, matched anywhere in a name.
//!
//! One automaton for all patterns would take gigabytes. Instead, an index of literals selects the
//! few patterns that may match a name, and only those are compiled.

mod literals;
#[cfg(test)]
mod tests;

use crate::Gate;
use crate::files::{MAX_LIST_MIB, decode_text, enumerate_lines, format_excerpt, read_file};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::{Context, Result, bail, ensure};
use literals::LiteralSet;
use regex_automata::nfa::thompson::{self, WhichCaptures, pikevm::PikeVM};
use regex_syntax::hir::Hir;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The maximum number of patterns in all files of one kind.
const MAX_PATTERN_COUNT: usize = 100_000;
const MAX_PATTERN_LENGTH: usize = 4096;
/// The limit of one compiled pattern, and of all that are cached, in bytes.
const MAX_COMPILED_SIZE: usize = 1 << 20;
const MAX_CACHE_SIZE: usize = 64 << 20;

#[derive(Debug)]
struct Pattern {
    text: String,
    /// The file and the line that it comes from.
    location: String,
    compiled: OnceLock<Box<PikeVM>>,
}

#[derive(Debug, Default)]
pub struct Patterns {
    /// Sorted by their text.
    patterns: Vec<Pattern>,
    literal_index: Option<AhoCorasick>,
    /// For each literal of the index, the indices of the patterns that it selects.
    candidates: Vec<Vec<usize>>,
    /// The indices of the patterns that require no literal.
    unindexed: Vec<usize>,
    cache_size: AtomicUsize,
}

impl Patterns {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut locations = BTreeMap::new();
        for path in paths {
            let bytes = read_file(path, MAX_LIST_MIB)?;
            for (line_number, line) in enumerate_lines(&decode_text(&bytes)) {
                let location = format!("{}:{line_number}", path.display());
                // No name contains a `#`, so one always starts a comment.
                let text = line.split('#').next().unwrap_or_default().trim();
                ensure!(
                    locations.len() < MAX_PATTERN_COUNT || text.is_empty(),
                    "{location}: more than the limit of {MAX_PATTERN_COUNT} patterns"
                );
                if !text.is_empty() {
                    locations.entry(text.to_owned()).or_insert(location);
                }
            }
        }
        Self::new(locations)
    }

    /// `locations` maps each pattern to where it comes from, for messages.
    pub fn new(locations: BTreeMap<String, String>) -> Result<Self> {
        let (mut result, mut literal_sets) = (Self::default(), Vec::new());
        for (text, location) in locations {
            let hir = validate(&text).with_context(|| location.clone())?;
            literal_sets.push(literals::find_required_sets(&hir));
            result.patterns.push(Pattern { text, location, compiled: OnceLock::new() });
        }
        let mut frequencies = HashMap::<&[u8], usize>::new();
        for literal in literal_sets.iter().flatten().flatten() {
            *frequencies.entry(literal).or_default() += 1;
        }
        let get_frequency = |set: &LiteralSet| set.iter().map(|it| frequencies[&**it]).max();
        let mut candidates = BTreeMap::<&[u8], Vec<usize>>::new();
        for (index, sets) in literal_sets.iter().enumerate() {
            let rank =
                |set: &&LiteralSet| (get_frequency(set), Reverse(literals::get_min_length(set)));
            match sets.iter().min_by_key(rank) {
                Some(rarest) => {
                    rarest.iter().for_each(|it| candidates.entry(it).or_default().push(index));
                }
                None => result.unindexed.push(index),
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        result.literal_index = Some(builder.build(candidates.keys())?);
        result.candidates = candidates.into_values().collect();
        Ok(result)
    }

    /// The indices of the patterns that may match `name`. An index may repeat.
    fn find_candidates(&self, name: &str) -> impl Iterator<Item = usize> {
        let hits = self.literal_index.iter().flat_map(move |it| it.find_overlapping_iter(name));
        let indexed = hits.flat_map(|hit| &self.candidates[hit.pattern().as_usize()]);
        indexed.chain(&self.unindexed).copied()
    }

    fn is_match(&self, index: usize, name: &str) -> bool {
        let pattern = &self.patterns[index];
        let search = |matcher: &PikeVM| matcher.is_match(&mut matcher.create_cache(), name);
        if let Some(matcher) = pattern.compiled.get() {
            return search(matcher);
        }
        let matcher = parse(&pattern.text).and_then(|hir| compile(&hir));
        let matcher = matcher.expect("the pattern was validated");
        let (is_match, size) = (search(&matcher), matcher.get_nfa().memory_usage());
        if self.cache_size.fetch_add(size, Relaxed) < MAX_CACHE_SIZE {
            pattern.compiled.get_or_init(|| Box::new(matcher));
        }
        is_match
    }

    pub fn matches(&self, name: &str) -> bool {
        self.find_candidates(name).any(|index| self.is_match(index, name))
    }

    /// The text of each pattern, sorted.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(|pattern| pattern.text.as_str())
    }

    /// Rejects a pattern that matches all of `names`. Returns the location and the text of each
    /// pattern that matches neither one of them nor `other_name`.
    pub fn validate_against_names(
        &self,
        names: impl Iterator<Item = String>,
        other_name: &str,
    ) -> Result<Vec<String>> {
        let (mut is_used, mut universal) = (vec![false; self.patterns.len()], None::<Vec<usize>>);
        for index in self.find_candidates(other_name) {
            is_used[index] = self.is_match(index, other_name);
        }
        let mut unused_count = is_used.iter().filter(|is_used| !**is_used).count();
        for name in names {
            for index in self.find_candidates(&name) {
                if !is_used[index] && self.is_match(index, &name) {
                    is_used[index] = true;
                    unused_count -= 1;
                }
            }
            let universal = universal.get_or_insert_with(|| self.find_candidates(&name).collect());
            universal.retain(|&index| self.is_match(index, &name));
            if unused_count == 0 && universal.is_empty() {
                break;
            }
        }
        let describe = |it: &Pattern| format!("{}: {}", it.location, format_excerpt(&it.text));
        if let Some(&index) = universal.unwrap_or_default().first() {
            bail!("{} matches the name of every subcase", describe(&self.patterns[index]));
        }
        let unused = self.patterns.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        Ok(unused.map(|(pattern, _)| describe(pattern)).collect())
    }
}

/// Names are ASCII, and a Unicode `\w` compiles to thousands of states.
fn parse(text: &str) -> Result<Hir> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    parser.parse(text).context("not a regular expression")
}

fn compile(hir: &Hir) -> Result<PikeVM> {
    let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::Implicit);
    let config = config.nfa_size_limit(Some(MAX_COMPILED_SIZE));
    Ok(PikeVM::new_from_nfa(thompson::Compiler::new().configure(config).build_from_hir(hir)?)?)
}

fn validate(text: &str) -> Result<Hir> {
    ensure!(
        text.len() <= MAX_PATTERN_LENGTH,
        "the pattern is longer than the limit of {MAX_PATTERN_LENGTH} bytes"
    );
    if text.split(',').skip(1).any(|cell| Gate::parse(cell.trim()).is_some()) {
        bail!(
            "{} contains a status: this file takes patterns, not baseline lines",
            format_excerpt(text)
        );
    }
    let hir = parse(text)?;
    // Only counted repetitions, and Unicode, which a flag turns on, can fail to compile.
    if text.contains('{') || text.contains("(?") {
        compile(&hir).context("the pattern cannot be compiled")?;
    }
    Ok(hir)
}
