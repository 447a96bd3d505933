//! Handles to the memory of a [`ShadowMemory`](crate::memory::ShadowMemory), and byte ranges in it.

use std::fmt;

/// A buffer, a sub-buffer or an SVM allocation. Views of one backing store share their bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub(crate) id: usize,
    pub(crate) store_index: usize,
    /// The offset of its first byte in the backing store.
    pub origin: usize,
    pub len: usize,
}

/// A non-empty byte range of a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub view: View,
    pub offset: usize,
    pub len: usize,
}

impl View {
    pub fn span(self, offset: usize, len: usize) -> Span {
        assert!(len > 0 && offset + len <= self.len);
        Span { view: self, offset, len }
    }

    pub fn full_span(self) -> Span {
        self.span(0, self.len)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.store_index == other.store_index
            && self.origin < other.origin + other.len
            && other.origin < self.origin + self.len
    }
}

impl Span {
    /// The range of its bytes in the backing store.
    pub(crate) fn get_store_range(self) -> std::ops::Range<usize> {
        let start = self.view.origin + self.offset;
        start..start + self.len
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "mem{}", self.id)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}[{}..{}]", self.view, self.offset, self.offset + self.len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: View = View { id: 2, store_index: 0, origin: 16, len: 8 };

    #[test]
    fn views_overlap_only_if_they_share_a_byte() {
        let results = [8, 9, 23, 24].map(|origin| VIEW.overlaps(View { origin, ..VIEW }));
        assert_eq!(results, [false, true, true, false]);
        assert!(!VIEW.overlaps(View { store_index: 1, ..VIEW }));
    }

    #[test]
    fn span_offset_is_relative_to_its_view() {
        let span = VIEW.span(3, 4);
        assert_eq!((span.get_store_range(), span.to_string()), (19..23, "mem2[3..7]".into()));
    }
}
