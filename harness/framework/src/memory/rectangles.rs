//! The commands on rectangular regions of a [`ShadowMemory`]'s buffers.

use crate::POISON;
use crate::memory::shadow::Transfer;
use crate::memory::{HostBytes, Layout, Region, ShadowMemory, View};
use crate::negative::default;
use crate::prelude::*;
use clvet_cl::calls::*;

/// Copies two origins and a region to memory that can be overwritten after the call.
fn allocate_arrays(values: [[usize; 3]; 3]) -> (HostBytes, [*const usize; 3]) {
    let bytes: Vec<_> = values.as_flattened().iter().flat_map(|n| n.to_ne_bytes()).collect();
    let host = HostBytes::new(&bytes, 0);
    let pointers =
        [0, 1, 2].map(|index| host.get_pointer(index * size_of::<Region>()).cast_const().cast());
    (host, pointers)
}

/// Builds a rectangular read or write, whose parameters have the same names.
macro_rules! rect_call {
    ($name:ident, $buffer:expr, $device:expr, $host:expr, $arrays:expr, $ptr:expr) => {
        $name {
            buffer: $buffer,
            buffer_origin: $arrays[0],
            host_origin: $arrays[1],
            region: $arrays[2],
            buffer_row_pitch: $device.row_pitch,
            buffer_slice_pitch: $device.slice_pitch,
            host_row_pitch: $host.row_pitch,
            host_slice_pitch: $host.slice_pitch,
            ptr: $ptr,
            ..default()
        }
    };
}

impl ShadowMemory<'_, '_> {
    pub fn read_rect(
        &mut self,
        (view, buffer_layout): (View, Layout),
        host_layout: Layout,
        region: Region,
    ) -> TestResult {
        self.record_command(format!(
            "read region = {region:?} from {view} ({buffer_layout}) to the host ({host_layout})"
        ));
        let mut expected = vec![POISON; host_layout.get_end_offset(region)];
        let bytes = buffer_layout.gather(region, self.get_model(view.full_span()));
        host_layout.scatter(region, &bytes, &mut expected);
        let host = HostBytes::poisoned(expected.len(), self.get_misalignment());
        let (arguments, arrays) =
            allocate_arrays([buffer_layout.origin, host_layout.origin, region]);
        let (buffer, ptr) = (self.get_buffer(view).raw(), host.get_pointer(0));
        let mut call =
            rect_call!(clEnqueueReadBufferRect, buffer, buffer_layout, host_layout, arrays, ptr);
        let label = format!("the rectangle read from {view} by clEnqueueReadBufferRect");
        let transfer = Transfer { label, host, expected };
        // SAFETY: `region` is in bounds in the buffer and in `host`.
        unsafe { self.submit_transfer(CL_COMMAND_READ_BUFFER_RECT, &mut call, transfer) }?;
        self.overwrite_argument(arguments);
        Ok(())
    }

    /// Writes random bytes to `region` of `view`.
    pub fn write_rect(
        &mut self,
        host_layout: Layout,
        (view, buffer_layout): (View, Layout),
        region: Region,
    ) -> TestResult {
        self.record_command(format!(
            "write region = {region:?} from the host ({host_layout}) to {view} ({buffer_layout})"
        ));
        let expected = self.t.generate_random(host_layout.get_end_offset(region));
        let bytes = host_layout.gather(region, &expected);
        buffer_layout.scatter(region, &bytes, self.get_model(view.full_span()));
        let host = HostBytes::new(&expected, self.get_misalignment());
        let (arguments, arrays) =
            allocate_arrays([buffer_layout.origin, host_layout.origin, region]);
        let (buffer, ptr) = (self.get_buffer(view).raw(), host.get_pointer(0));
        let mut call =
            rect_call!(clEnqueueWriteBufferRect, buffer, buffer_layout, host_layout, arrays, ptr);
        let label = format!("the host memory written to {view} by clEnqueueWriteBufferRect");
        let transfer = Transfer { label, host, expected };
        // SAFETY: `region` is in bounds in the buffer and in `host`.
        unsafe { self.submit_transfer(CL_COMMAND_WRITE_BUFFER_RECT, &mut call, transfer) }?;
        self.overwrite_argument(arguments);
        Ok(())
    }

    /// The source and the destination region must not overlap.
    pub fn copy_rect(
        &mut self,
        (src_view, src_layout): (View, Layout),
        (dst_view, dst_layout): (View, Layout),
        region: Region,
    ) -> TestResult {
        self.record_command(format!(
            "copy region = {region:?} from {src_view} ({src_layout}) to {dst_view} ({dst_layout})"
        ));
        let bytes = src_layout.gather(region, self.get_model(src_view.full_span()));
        dst_layout.scatter(region, &bytes, self.get_model(dst_view.full_span()));
        let (arguments, [src_origin, dst_origin, region]) =
            allocate_arrays([src_layout.origin, dst_layout.origin, region]);
        let mut call = clEnqueueCopyBufferRect {
            src_buffer: self.get_buffer(src_view).raw(),
            dst_buffer: self.get_buffer(dst_view).raw(),
            src_origin,
            dst_origin,
            region,
            src_row_pitch: src_layout.row_pitch,
            src_slice_pitch: src_layout.slice_pitch,
            dst_row_pitch: dst_layout.row_pitch,
            dst_slice_pitch: dst_layout.slice_pitch,
            ..default()
        };
        // SAFETY: `region` is in bounds in both buffers.
        unsafe { self.submit(CL_COMMAND_COPY_BUFFER_RECT, &mut call) }?;
        self.overwrite_argument(arguments);
        Ok(())
    }
}
