//! The engine for asynchronous copies. It runs many in one kernel, each between a local and a
//! global region of its own, and compares both regions with a copy made on the host.

use crate::groups;
use crate::prelude::*;
use crate::source::{format_kernel, format_lines, format_pragmas};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    ToLocal,
    ToGlobal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Packed,
    Strided,
    Lines,
    Planes,
}

#[derive(Clone, Copy)]
pub enum Element {
    Typed(Type),
    Bytes(usize),
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub element: Element,
    pub layout: Layout,
    pub direction: Direction,
}

/// The indices of the two sides of a copy.
const LOCAL: usize = 0;
const GLOBAL: usize = 1;
const LINE_COUNT: usize = 3;
const PLANE_COUNT: usize = 2;
/// The strides of consecutive work-groups. A stride also pads the lines in global memory.
const STRIDES: [usize; 3] = [3, 1, 2];
/// The alignment of the largest type.
const ALIGNMENT: usize = 128;

impl Transfer {
    fn element_size(self) -> usize {
        match self.element {
            Element::Typed(ty) => ty.bytes(),
            Element::Bytes(bytes) => bytes,
        }
    }

    fn scalar(self) -> Scalar {
        if let Element::Typed(ty) = self.element { ty.scalar } else { Scalar::U8 }
    }

    /// The destination side and the source side.
    fn get_sides(self) -> [usize; 2] {
        if self.direction == Direction::ToLocal { [LOCAL, GLOBAL] } else { [GLOBAL, LOCAL] }
    }

    /// The indices of the elements that the copy accesses on `side`, in copy order.
    fn list_elements(self, side: usize, count: usize, stride: usize) -> Vec<usize> {
        let plane_count = match self.layout {
            Layout::Strided if side == GLOBAL => return (0..count).map(|i| i * stride).collect(),
            Layout::Packed | Layout::Strided => return (0..count).collect(),
            Layout::Lines => 1,
            Layout::Planes => PLANE_COUNT,
        };
        let line_pitch = count + side * stride;
        let get_line_start = |line_index: usize| {
            1 + side
                + line_index / LINE_COUNT * (LINE_COUNT * line_pitch + 2 - side)
                + line_index % LINE_COUNT * line_pitch
        };
        (0..plane_count * LINE_COUNT)
            .flat_map(|line_index| get_line_start(line_index)..get_line_start(line_index) + count)
            .collect()
    }

    /// Applies the copy to `regions`, the bytes of both sides.
    fn copy_on_host(self, regions: &mut [Vec<u8>; 2], count: usize, stride: usize) {
        let size = self.element_size();
        let [dst_indices, src_indices] =
            self.get_sides().map(|side| self.list_elements(side, count, stride));
        let [dst, src] = regions.get_disjoint_mut(self.get_sides()).expect("the sides differ");
        for (dst_index, src_index) in dst_indices.into_iter().zip(src_indices) {
            dst[dst_index * size..][..size].copy_from_slice(&src[src_index * size..][..size]);
        }
    }

    /// Formats the call at these byte `offsets`, with the geometry of [`Transfer::list_elements`].
    fn format_call(self, offsets: [usize; 2]) -> String {
        let ty = if let Element::Typed(ty) = self.element { ty.to_string() } else { "void".into() };
        let pointers = [
            format!("(local {ty} *)(tile + {})", offsets[LOCAL]),
            format!("(global {ty} *)(slab + {})", offsets[GLOBAL]),
        ];
        let [
            (dst, dst_offset, dst_line_pitch, dst_plane_pitch),
            (src, src_offset, src_line_pitch, src_plane_pitch),
        ] = self.get_sides().map(|side| {
            let line_pitch = format!("(count + {side} * stride)");
            let plane_pitch = format!("{LINE_COUNT} * {line_pitch} + {}", 2 - side);
            (&pointers[side], 1 + side, line_pitch, plane_pitch)
        });
        let common_arguments = format!(
            "{dst}, {dst_offset}, {src}, {src_offset}, {}, count, {LINE_COUNT}",
            self.element_size()
        );
        match self.layout {
            Layout::Packed => format!("async_work_group_copy({dst}, {src}, count, 0)"),
            Layout::Strided => {
                format!("async_work_group_strided_copy({dst}, {src}, count, stride, 0)")
            }
            Layout::Lines => {
                format!(
                    "async_work_group_copy_2D2D({common_arguments}, {src_line_pitch}, \
                 {dst_line_pitch}, 0)"
                )
            }
            Layout::Planes => format!(
                "async_work_group_copy_3D3D({common_arguments}, {PLANE_COUNT}, {src_line_pitch}, \
                 {src_plane_pitch}, {dst_line_pitch}, {dst_plane_pitch}, 0)"
            ),
        }
    }
}

/// A transfer with its byte ranges in a work-group's local and global memory.
struct Allocation {
    transfer: Transfer,
    regions: [std::ops::Range<usize>; 2],
}

/// No barrier follows the wait, and work-items read `tile` in reverse order.
fn format_program(
    allocations: &[Allocation],
    [local_byte_count, global_byte_count]: [usize; 2],
) -> String {
    let calls = allocations.iter().enumerate().map(|(index, Allocation { transfer, regions })| {
        let offsets = regions.each_ref().map(|region| region.start);
        format!("events[{index}] = {};", transfer.format_call(offsets))
    });
    let body = format!(
        "  local uchar tile[{local_byte_count}] __attribute__((aligned({ALIGNMENT})));
  size_t me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  size_t n = get_local_size(0) * get_local_size(1) * get_local_size(2), group = get_group_id(0);
  size_t count = shapes[group].x, stride = shapes[group].y;
  global uchar *home = tiles + group * {local_byte_count};
  slab += group * {global_byte_count};
  for (size_t i = me; i < {local_byte_count}; i += n) tile[i] = home[i];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  event_t events[{count}];
{}  wait_group_events({count}, events);
  for (size_t i = me; i < {local_byte_count}; i += n) home[{local_byte_count} - 1 - i] = tile[{local_byte_count} - 1 - i];
",
        format_lines(1, calls),
        count = allocations.len(),
    );
    let parameters = "global uchar *tiles, global uchar *slab, global const uint2 *shapes";
    format_pragmas(allocations.iter().map(|allocation| allocation.transfer.scalar()))
        + &format_kernel("copies", parameters, &body)
}

/// Allocates regions for `transfers` of up to `max_count` elements. Also returns the size of a
/// work-group's memory on each side.
fn allocate_regions(
    transfers: impl Iterator<Item = Transfer>,
    max_count: usize,
) -> (Vec<Allocation>, [usize; 2]) {
    let mut ends = [0usize; 2];
    let allocate = |transfer: Transfer| {
        let regions = [LOCAL, GLOBAL].map(|side| {
            let last_index = transfer.list_elements(side, max_count, STRIDES[0]).pop().unwrap_or(0);
            let start = ends[side].next_multiple_of(transfer.element_size().next_power_of_two());
            // An extra element detects a copy that overruns.
            ends[side] = start + (last_index + 2) * transfer.element_size();
            start..ends[side]
        });
        Allocation { transfer, regions }
    };
    let allocations = transfers.map(allocate).collect();
    (allocations, ends.map(|end| end.next_multiple_of(ALIGNMENT)))
}

/// Runs the transfer of each of `subcases`, in a work-group of `local_size` for each of
/// `element_counts`. The first count must be the largest.
pub fn run_transfers<S>(
    t: &mut Test,
    subcases: &[Subcase<S>],
    local_size: &[usize],
    element_counts: &[usize],
    get_transfer: impl Fn(&S) -> Transfer,
) -> TestResult {
    let transfers = subcases.iter().map(|subcase| get_transfer(subcase));
    let (allocations, sizes) = allocate_regions(transfers, element_counts[0]);
    let get_region = |allocation: &Allocation, side: usize, group_id: usize| {
        let (offset, region) = (group_id * sizes[side], &allocation.regions[side]);
        offset + region.start..offset + region.end
    };
    let group_count = element_counts.len();
    let mut before = sizes.map(|size| vec![0u8; size * group_count]);
    for (subcase, allocation) in subcases.iter().zip(&allocations) {
        let mut random = t.create_rng(subcase.label);
        for (group_id, side) in (0..group_count).flat_map(|id| [(id, LOCAL), (id, GLOBAL)]) {
            let bytes = &mut before[side][get_region(allocation, side, group_id)];
            random.fill_bytes(bytes);
            if allocation.transfer.scalar().is_float() {
                // Whichever byte holds the exponent, the float is normal.
                bytes.iter_mut().for_each(|byte| *byte = *byte & !0x40 | 0x20);
            }
        }
    }
    let shapes: Vec<_> = (element_counts.iter().zip(STRIDES.into_iter().cycle()))
        .map(|(&count, stride)| [count as u32, stride as u32])
        .collect();
    let kernel = t.build_kernel(&format_program(&allocations, sizes), "copies")?;
    let (range, _) = groups::create_group_range(t, &kernel, group_count, local_size)?;
    let local_copy = t.create_inout_buffer(&before[LOCAL])?;
    let global_data = t.create_inout_buffer(&before[GLOBAL])?;
    t.launch(&kernel, range, &[&local_copy, &global_data, &t.create_input_buffer(&shapes)?])?;
    let after = [local_copy.read()?, global_data.read()?];
    t.verify_subcases(subcases, |t, index, _| {
        let allocation = &allocations[index];
        for (group_id, &[count, stride]) in shapes.iter().enumerate() {
            let regions = [LOCAL, GLOBAL].map(|side| get_region(allocation, side, group_id));
            let mut expected =
                [LOCAL, GLOBAL].map(|side| before[side][regions[side].clone()].to_vec());
            allocation.transfer.copy_on_host(&mut expected, count as usize, stride as usize);
            for (side, name) in [(LOCAL, "local array tile"), (GLOBAL, "global buffer slab")] {
                let label = format!("the bytes of {name} (count = {count}, stride = {stride})");
                t.expect_eq(&label, &after[side][regions[side].clone()], &expected[side])?;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_transfer(layout: Layout, direction: Direction) -> Transfer {
        Transfer { element: Element::Typed(Scalar::U8.times(1)), layout, direction }
    }

    #[test]
    fn the_stride_applies_to_the_global_side() {
        for (direction, expected) in [
            (Direction::ToLocal, [vec![10, 13, 3], vec![10, 11, 12, 13, 14]]),
            (Direction::ToGlobal, [vec![1, 2, 3], vec![1, 11, 12, 2, 14]]),
        ] {
            let mut regions = [vec![1, 2, 3], vec![10, 11, 12, 13, 14]];
            create_transfer(Layout::Strided, direction).copy_on_host(&mut regions, 2, 3);
            assert_eq!(regions, expected);
        }
    }

    #[test]
    fn the_offsets_and_pitches_of_a_3d_call_match_its_elements() {
        let transfer = create_transfer(Layout::Planes, Direction::ToLocal);
        assert_eq!(transfer.list_elements(LOCAL, 1, 2), [1, 2, 3, 6, 7, 8]);
        assert_eq!(transfer.list_elements(GLOBAL, 1, 2), [2, 5, 8, 12, 15, 18]);
        assert_eq!(
            transfer.format_call([0, 16]),
            "async_work_group_copy_3D3D((local uchar *)(tile + 0), 1, (global uchar *)(slab + 16), \
             2, 1, count, 3, 2, (count + 1 * stride), 3 * (count + 1 * stride) + 1, \
             (count + 0 * stride), 3 * (count + 0 * stride) + 2, 0)"
        );
    }

    #[test]
    fn regions_are_aligned_and_have_an_extra_element() {
        let bytes = create_transfer(Layout::Packed, Direction::ToGlobal);
        let vectors = Transfer { element: Element::Typed(Scalar::F64.times(3)), ..bytes };
        let (allocations, sizes) = allocate_regions([bytes, vectors].into_iter(), 4);
        assert_eq!(allocations[0].regions, [0..5, 0..5]);
        assert_eq!((&allocations[1].regions[LOCAL], sizes), (&(32..192), [256; 2]));
        let source = format_program(&allocations, sizes);
        assert!(source.starts_with(Scalar::F64.pragma()));
        assert!(
            source.contains("(local double3 *)(tile + 32), count, 0);\n  wait_group_events(2,")
        );
    }
}
