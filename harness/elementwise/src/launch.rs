//! Launches one overload on the buffers of one chunk.

use crate::ROW_LEN;
use crate::staging::StagingBuffer;
use clvet_cl::{Buffer, Event, Kernel, Range};
use clvet_framework::TestError;

/// The kernel and the switch case of an overload.
#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'a> {
    pub kernel: &'a Kernel,
    pub case_index: u32,
    pub group_size: usize,
}

/// The buffers of one chunk.
pub(crate) struct ChunkBuffers {
    pub args: StagingBuffer,
    pub results: StagingBuffer,
}

impl EntryPoint<'_> {
    /// Launches `row_count` rows of work-items. `layout` is the argument stride, the result stride
    /// and the first column of results. Without `has_local_size`, the driver chooses the work-group
    /// size.
    pub fn launch(
        &self,
        buffers: &ChunkBuffers,
        scratch: &Buffer<u8>,
        layout: [usize; 3],
        row_count: usize,
        has_local_size: bool,
    ) -> Result<Event, TestError> {
        let [arg_stride, result_stride, first_column] = layout.map(|number| number as u32);
        let (args, results) = (&buffers.args.device, &buffers.results.device);
        self.kernel.set_args(&[
            args,
            results,
            scratch,
            &arg_stride,
            &result_stride,
            &first_column,
            &self.case_index,
        ])?;
        // Two dimensions keep each global size small: some drivers compile again for a large one.
        let range = Range::new([ROW_LEN, row_count]);
        let range = if has_local_size { range.local([self.group_size, 1]) } else { range };
        Ok(scratch.queue().enqueue_kernel(self.kernel, range, &[])?)
    }
}
