//! The operations on a span, as values that cases take as parameters.

use crate::memory::{Layout, Region, ShadowMemory, Span, Storage, SvmGranularity};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Read,
    Write,
    Fill,
    CopyFrom,
    CopyTo,
    CopyWithin,
    MapRead,
    MapWrite,
    MapReadWrite,
    MapInvalidate,
    KernelFrom,
    KernelTo,
    Migrate,
    MigrateToHost,
    MigrateUndefined,
    ReadRect,
    WriteRect,
    CopyRectFrom,
    CopyRectTo,
    HostAccess,
}
use Operation::*;

impl Operation {
    const ALL: [Self; 20] = [
        Read,
        Write,
        Fill,
        CopyFrom,
        CopyTo,
        CopyWithin,
        MapRead,
        MapWrite,
        MapReadWrite,
        MapInvalidate,
        KernelFrom,
        KernelTo,
        Migrate,
        MigrateToHost,
        MigrateUndefined,
        ReadRect,
        WriteRect,
        CopyRectFrom,
        CopyRectTo,
        HostAccess,
    ];

    pub fn all_for_buffers() -> Vec<Self> {
        Self::ALL.into_iter().filter(|&operation| operation != HostAccess).collect()
    }

    pub fn all_for_svm(granularity: SvmGranularity) -> Vec<Self> {
        let is_applicable = |operation: &Self| match operation {
            HostAccess => granularity != SvmGranularity::Coarse,
            _ if operation.is_migration() => granularity != SvmGranularity::System,
            _ => !operation.is_rectangular(),
        };
        Self::ALL.into_iter().filter(is_applicable).collect()
    }

    pub fn is_migration(self) -> bool {
        matches!(self, Migrate | MigrateToHost | MigrateUndefined)
    }

    pub fn is_rectangular(self) -> bool {
        matches!(self, ReadRect | WriteRect | CopyRectFrom | CopyRectTo)
    }

    /// Whether the host waits for the device during the operation.
    pub fn is_synchronous(self) -> bool {
        matches!(self, MapRead | MapWrite | MapReadWrite | MapInvalidate | HostAccess)
    }

    /// Whether the operation has a second operand in device memory.
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, CopyFrom | CopyTo | KernelFrom | KernelTo | CopyRectFrom | CopyRectTo)
    }

    /// Applies the operation to `span`. A second operand, if it has one, is newly allocated.
    pub fn apply(self, memory: &mut ShadowMemory, span: Span) -> TestResult {
        let other = match self.is_binary() {
            true => {
                let storage =
                    memory.get_granularity(span.view).map_or(Storage::Device, Storage::Svm);
                memory.allocate(storage, span.len + 5)?.span(3, span.len)
            }
            false => span,
        };
        self.apply_with(memory, span, other)
    }

    /// Applies the operation to `span`, with `other`, of the same length, as any second operand.
    pub fn apply_with(self, memory: &mut ShadowMemory, span: Span, other: Span) -> TestResult {
        let (region, layout) = fit_rectangle(span);
        let operand = (span.view, layout);
        let packed_layout = Layout::new([0, 0, other.offset / (region[0] * region[1])], 0, 0);
        match self {
            Read => memory.read(span),
            Write => memory.write(span),
            Fill => memory.fill(span, get_pattern_size(span)),
            CopyFrom => memory.copy(span, other),
            CopyTo => memory.copy(other, span),
            CopyWithin if span.len == 1 => memory.write(span),
            CopyWithin => {
                let [source, destination] = split_span(span);
                memory.copy(source, destination)
            }
            MapRead => memory.map(span, CL_MAP_READ),
            MapWrite => memory.map(span, CL_MAP_WRITE),
            MapReadWrite => memory.map(span, CL_MAP_READ | CL_MAP_WRITE),
            MapInvalidate => memory.map(span, CL_MAP_WRITE_INVALIDATE_REGION),
            KernelFrom => memory.run_kernel(span, other),
            KernelTo => memory.run_kernel(other, span),
            Migrate => memory.migrate(&[span], 0),
            MigrateToHost => memory.migrate(&[span], CL_MIGRATE_MEM_OBJECT_HOST),
            MigrateUndefined => memory.migrate_undefined(span.view),
            ReadRect => memory.read_rect(operand, packed_layout, region),
            WriteRect => memory.write_rect(packed_layout, operand, region),
            CopyRectFrom => memory.copy_rect(operand, (other.view, packed_layout), region),
            CopyRectTo => memory.copy_rect((other.view, packed_layout), operand, region),
            HostAccess => memory.access_from_host(span),
        }
    }
}

/// The largest pattern size that divides the offset and the length of `span`, up to the 64 bytes
/// that every device supports.
fn get_pattern_size(span: Span) -> usize {
    1 << (span.offset | span.len | 64).trailing_zeros()
}

/// The two disjoint halves of `span`, in an order that depends on the parity of its offset.
fn split_span(span: Span) -> [Span; 2] {
    let half_len = span.len / 2;
    let mut offsets = [span.offset, span.offset + span.len - half_len];
    offsets.rotate_left(span.offset % 2);
    offsets.map(|offset| span.view.span(offset, half_len))
}

/// A region with gaps between its rows and slices, which starts near `span` and is no longer.
fn fit_rectangle(span: Span) -> (Region, Layout) {
    let slice_count = if span.len < 64 { 1 } else { 2 + span.len % 3 };
    let row_count = (span.len / slice_count).isqrt().min(9 + span.len % 7);
    let row_pitch = span.len / slice_count / row_count;
    let region = [row_pitch - row_pitch / 4, row_count - row_count / 4, slice_count];
    let (x, y) = (span.offset % row_pitch, span.offset / row_pitch);
    let origin = [x.min(row_pitch / 4), (y % row_count).min(row_count / 4), y / row_count];
    (region, Layout::new(origin, row_pitch, row_pitch * row_count))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::View;

    /// Every span of a view of 150 bytes.
    fn enumerate_spans() -> impl Iterator<Item = Span> {
        let view = View { id: 0, store_index: 0, origin: 0, len: 150 };
        (0..view.len)
            .flat_map(move |offset| (1..=view.len - offset).map(move |len| view.span(offset, len)))
    }

    #[test]
    fn rectangle_has_valid_pitches_and_does_not_extend_past_the_span() {
        for span in enumerate_spans() {
            let (region @ [width, height, _], layout) = fit_rectangle(span);
            assert!(!region.contains(&0) && width <= layout.row_pitch, "{span}");
            assert!(height * layout.row_pitch <= layout.slice_pitch, "{span}");
            assert!(layout.get_end_offset(region) <= span.offset + span.len, "{span}");
        }
    }

    #[test]
    fn rectangle_of_a_large_span_has_gaps_and_slices() {
        let view = View { id: 0, store_index: 0, origin: 0, len: 4400 };
        let ([width, height, depth], layout) = fit_rectangle(view.span(33, 1021));
        assert!(width < layout.row_pitch && height * layout.row_pitch < layout.slice_pitch);
        assert!(depth > 1);
    }

    #[test]
    fn pattern_size_is_the_largest_valid_one() {
        for span in enumerate_spans() {
            let is_valid = |size: &usize| span.offset % size == 0 && span.len % size == 0;
            let expected = [64, 32, 16, 8, 4, 2, 1].into_iter().find(is_valid);
            assert_eq!(Some(get_pattern_size(span)), expected, "{span}");
        }
    }

    #[test]
    fn halves_are_disjoint_and_in_either_order() {
        for span in enumerate_spans().filter(|span| span.len > 1) {
            let [source, destination] = split_span(span);
            assert!(source.offset.abs_diff(destination.offset) >= source.len, "{span}");
            assert_eq!(source.offset < destination.offset, span.offset % 2 == 0, "{span}");
        }
    }

    #[test]
    fn svm_operations_depend_on_the_granularity() {
        let get_support = |granularity| {
            let operations = Operation::all_for_svm(granularity);
            [HostAccess, Migrate, ReadRect].map(|operation| operations.contains(&operation))
        };
        assert_eq!(get_support(SvmGranularity::Coarse), [false, true, false]);
        assert_eq!(get_support(SvmGranularity::Fine), [true, true, false]);
        assert_eq!(get_support(SvmGranularity::System), [true, false, false]);
    }
}
