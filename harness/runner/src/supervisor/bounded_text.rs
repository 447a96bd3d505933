//! Text of bounded size, which keeps the start and the end of its input.

use std::collections::VecDeque;

/// Bytes kept at each end.
const MAX_END_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct BoundedText {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted_count: u64,
}

impl BoundedText {
    /// `text` with its middle omitted if it is too long.
    pub fn truncate(text: String) -> String {
        if text.len() <= 2 * MAX_END_BYTES {
            return text;
        }
        let mut bounded = Self::default();
        bounded.push(text.as_bytes());
        bounded.into_text()
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(MAX_END_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess_count = self.tail.len().saturating_sub(MAX_END_BYTES);
        self.tail.drain(..excess_count);
        self.omitted_count += excess_count as u64;
    }

    pub fn into_text(mut self) -> String {
        if self.omitted_count > 0 {
            self.head.extend(format!("\n[{} bytes omitted]\n", self.omitted_count).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn head_and_tail_are_independent_of_chunking() {
        let text = format!("first{}last", "-".repeat(5 * MAX_END_BYTES));
        let mut bounded = BoundedText::default();
        text.as_bytes().chunks(999).for_each(|chunk| bounded.push(chunk));
        let truncated = bounded.into_text();
        assert!(truncated.starts_with("first") && truncated.ends_with("last"));
        assert!(truncated.contains(&format!("[{} bytes omitted]", 3 * MAX_END_BYTES + 9)));
        assert_eq!(truncated, BoundedText::truncate(text));
        assert_eq!(BoundedText::truncate("short".into()), "short");
    }
}
