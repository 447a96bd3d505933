//! Sets of acceptable outputs, and matching against them.

/// A set of byte strings. The first alternative of a `Choice` is the canonical one.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// These bytes, where [`ANY_DIGIT`] matches any decimal digit.
    Number(Vec<u8>),
    Literal(Vec<u8>),
    /// Any number of bytes of a class.
    Repeat(fn(u8) -> bool),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    /// Padded with spaces to a width.
    Field {
        inner: Box<Pattern>,
        width: usize,
        is_left_justified: bool,
    },
}

pub const ANY_DIGIT: u8 = b'?';

impl Pattern {
    pub(super) fn from_text(text: &str) -> Self {
        Self::Literal(text.into())
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        self.match_prefixes(text).contains(&text.len())
    }

    /// The lengths of the prefixes of `text` that are in the set.
    fn match_prefixes(&self, text: &[u8]) -> Vec<usize> {
        let mut lengths: Vec<_> = match self {
            Self::Number(bytes) => {
                let is_match =
                    |(&a, b): (&u8, &u8)| if a == ANY_DIGIT { b.is_ascii_digit() } else { a == *b };
                let is_prefix = bytes.len() <= text.len() && bytes.iter().zip(text).all(is_match);
                Vec::from_iter(is_prefix.then_some(bytes.len()))
            }
            Self::Literal(bytes) => Vec::from_iter(text.starts_with(bytes).then_some(bytes.len())),
            Self::Repeat(class) => (0..=text.iter().take_while(|&&b| class(b)).count()).collect(),
            Self::Sequence(patterns) => patterns.iter().fold(vec![0], |starts, pattern| {
                starts.into_iter().flat_map(|start| pattern.match_from(text, start)).collect()
            }),
            Self::Choice(choices) => {
                choices.iter().flat_map(|pattern| pattern.match_prefixes(text)).collect()
            }
            &Self::Field { ref inner, width, is_left_justified } => {
                let is_blank = |from, to| {
                    text.get(from..to)
                        .is_some_and(|padding: &[u8]| padding.iter().all(|&b| b == b' '))
                };
                let is_padded = |len: usize| match is_left_justified {
                    true => is_blank(len, width) && inner.matches(&text[..len]),
                    false => {
                        width <= text.len()
                            && is_blank(0, width - len)
                            && inner.matches(&text[width - len..width])
                    }
                };
                let unpadded = inner.match_prefixes(text).into_iter().filter(|&len| len >= width);
                unpadded.chain((0..width).any(is_padded).then_some(width)).collect()
            }
        };
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    fn match_from(&self, text: &[u8], start: usize) -> impl Iterator<Item = usize> + use<> {
        self.match_prefixes(&text[start..]).into_iter().map(move |len| start + len)
    }

    /// The canonical output, with `?` for an unspecified digit.
    pub fn format_example(&self) -> Vec<u8> {
        match self {
            Self::Number(bytes) | Self::Literal(bytes) => bytes.clone(),
            Self::Repeat(_) => Vec::new(),
            Self::Sequence(patterns) => patterns.iter().flat_map(Self::format_example).collect(),
            Self::Choice(choices) => choices[0].format_example(),
            Self::Field { inner, width, is_left_justified } => {
                let inner = inner.format_example();
                let spaces = vec![b' '; width.saturating_sub(inner.len())];
                if *is_left_justified { [inner, spaces].concat() } else { [spaces, inner].concat() }
            }
        }
    }
}
