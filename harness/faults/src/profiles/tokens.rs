//! Splits OpenCL C into tokens, without preprocessing it.

pub struct Token<'a> {
    pub text: &'a str,
    /// The index of the first byte in the source.
    pub offset: usize,
    /// The name of the preprocessor directive that the token is in, or an empty string.
    pub directive: &'a str,
}

/// Identifiers, numbers and single punctuation characters. Comments and quoted text are omitted.
pub fn tokenize(source: &str) -> Vec<Token<'_>> {
    let (bytes, mut tokens, mut index, mut directive) = (source.as_bytes(), Vec::new(), 0, "");
    let find_end = |start: usize, terminator: &str| {
        source[start..].find(terminator).map_or(source.len(), |length| start + length)
    };
    while index < bytes.len() {
        let (offset, first) = (index, bytes[index]);
        index += 1;
        let second = if index < bytes.len() { bytes[index] } else { 0 };
        match (first, second) {
            (b'\\', b'\n') => index += 1,
            (b'\n', _) => directive = "",
            (..=b' ' | 0x80.., _) => {}
            (b'/', b'/') => index = find_end(index, "\n"),
            (b'/', b'*') => index = find_end(index + 1, "*/") + 2,
            (b'"' | b'\'', _) => {
                while index < bytes.len() && bytes[index] != first && bytes[index] != b'\n' {
                    index += if bytes[index] == b'\\' { 2 } else { 1 };
                }
                index += usize::from(bytes.get(index) == Some(&first));
            }
            (b'#', _) if directive.is_empty() => directive = "#",
            _ => {
                let is_word = matches!(first, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_');
                while is_word && index < bytes.len() {
                    match bytes[index] {
                        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => index += 1,
                        b'.' if first.is_ascii_digit() => index += 1,
                        _ => break,
                    }
                }
                let text = &source[offset..index];
                if directive == "#" {
                    directive = text;
                }
                tokens.push(Token { text, offset, directive });
            }
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::tokenize;

    #[test]
    fn comments_and_quoted_text_are_omitted() {
        let source = "#if A \\\n B\nx/* long */=\"a\\\"long\"+1.5f;// é long";
        let tokens: Vec<_> =
            tokenize(source).iter().map(|token| [token.directive, token.text].join(":")).collect();
        assert_eq!(tokens.join(" "), "if:if if:A if:B :x := :+ :1.5f :;");
    }
}
