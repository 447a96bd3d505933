//! The commands on spans of a [`ShadowMemory`]. Each is applied to the device and to the model.

use crate::memory::host::{read_bytes, write_bytes};
use crate::memory::shadow::Transfer;
use crate::memory::{HostBytes, ShadowMemory, Span, View};
use crate::negative::default;
use crate::prelude::*;
use clvet_cl::calls::*;
use clvet_cl::format::{MapFlags, MigrationFlags};
use clvet_cl::{call, heartbeat};
use clvet_oracle::memory::scramble;

impl ShadowMemory<'_, '_> {
    /// Submits a command that reads or writes `transfer.host`. After a blocking command, that
    /// memory is verified at once and then overwritten.
    ///
    /// # Safety
    /// As for [`ShadowMemory::submit`], except that this function keeps `transfer.host` allocated.
    pub(crate) unsafe fn submit_transfer(
        &mut self,
        command_type: cl_command_type,
        call: &mut (dyn Call + 'static),
        transfer: Transfer,
    ) -> TestResult {
        heartbeat::add_memory(transfer.expected.len());
        self.transfers.push(transfer);
        // SAFETY: the caller guarantees the arguments, and `transfers` keeps the memory allocated.
        unsafe { self.submit(command_type, call) }?;
        if self.blocking {
            self.verify_transfer(self.transfers.last().expect("`transfer` was pushed above"))?;
            self.transfers.pop().inspect(|transfer| transfer.host.overwrite());
        }
        Ok(())
    }

    pub fn read(&mut self, source: Span) -> TestResult {
        self.record_command(format!("read {source}"));
        let (host, expected) = (
            HostBytes::poisoned(source.len, self.get_misalignment()),
            self.get_model(source).into(),
        );
        let (ptr, Span { offset, len: size, .. }) = (host.get_pointer(0), source);
        let transfer = Transfer { label: format!("the bytes read from {source}"), host, expected };
        // SAFETY: the source and the destination each have `size` bytes.
        unsafe {
            if let Some(src_ptr) = self.get_svm_pointer(source) {
                let mut call = clEnqueueSVMMemcpy { dst_ptr: ptr, src_ptr, size, ..default() };
                return self.submit_transfer(CL_COMMAND_SVM_MEMCPY, &mut call, transfer);
            }
            let buffer = self.get_buffer(source.view).raw();
            let mut call = clEnqueueReadBuffer { buffer, offset, size, ptr, ..default() };
            self.submit_transfer(CL_COMMAND_READ_BUFFER, &mut call, transfer)
        }
    }

    /// Writes random bytes to `destination`.
    pub fn write(&mut self, destination: Span) -> TestResult {
        self.record_command(format!("write {destination}"));
        let expected = self.t.generate_random(destination.len);
        self.get_model(destination).copy_from_slice(&expected);
        let host = HostBytes::new(&expected, self.get_misalignment());
        let (ptr, Span { offset, len: size, .. }) = (host.get_pointer(0), destination);
        let transfer =
            Transfer { label: format!("the host memory written to {destination}"), host, expected };
        // SAFETY: the source and the destination each have `size` bytes.
        unsafe {
            if let Some(dst_ptr) = self.get_svm_pointer(destination) {
                let mut call = clEnqueueSVMMemcpy { dst_ptr, src_ptr: ptr, size, ..default() };
                return self.submit_transfer(CL_COMMAND_SVM_MEMCPY, &mut call, transfer);
            }
            let buffer = self.get_buffer(destination.view).raw();
            let mut call = clEnqueueWriteBuffer { buffer, offset, size, ptr, ..default() };
            self.submit_transfer(CL_COMMAND_WRITE_BUFFER, &mut call, transfer)
        }
    }

    /// `source` and `destination` are both buffers or both SVM, and do not overlap.
    pub fn copy(&mut self, source: Span, destination: Span) -> TestResult {
        self.record_command(format!("copy {source} to {destination}"));
        let (bytes, size) = (self.get_model(source).to_vec(), destination.len);
        self.get_model(destination).copy_from_slice(&bytes);
        heartbeat::add_memory(size);
        // SAFETY: the source and the destination each have `size` bytes.
        unsafe {
            if let (Some(src_ptr), Some(dst_ptr)) =
                (self.get_svm_pointer(source), self.get_svm_pointer(destination))
            {
                let mut call = clEnqueueSVMMemcpy { dst_ptr, src_ptr, size, ..default() };
                return self.submit(CL_COMMAND_SVM_MEMCPY, &mut call).map(drop);
            }
            let mut call = clEnqueueCopyBuffer {
                src_buffer: self.get_buffer(source.view).raw(),
                dst_buffer: self.get_buffer(destination.view).raw(),
                src_offset: source.offset,
                dst_offset: destination.offset,
                size,
                ..default()
            };
            self.submit(CL_COMMAND_COPY_BUFFER, &mut call).map(drop)
        }
    }

    /// Fills `destination` with a random pattern, which is overwritten as soon as the call returns.
    pub fn fill(&mut self, destination: Span, pattern_size: usize) -> TestResult {
        self.record_command(format!("fill {destination} with pattern_size = {pattern_size}"));
        let bytes = self.t.generate_random::<u8>(pattern_size);
        self.get_model(destination).copy_from_slice(&bytes.repeat(destination.len / pattern_size));
        let host = HostBytes::new(&bytes, 0);
        let (pattern, Span { offset, len: size, .. }) = (host.get_pointer(0), destination);
        heartbeat::add_memory(size);
        // SAFETY: `pattern` has `pattern_size` bytes, and `destination` is in bounds.
        unsafe {
            if let Some(svm_ptr) = self.get_svm_pointer(destination) {
                let mut call =
                    clEnqueueSVMMemFill { svm_ptr, pattern, pattern_size, size, ..default() };
                self.submit(CL_COMMAND_SVM_MEMFILL, &mut call)?;
            } else {
                let buffer = self.get_buffer(destination.view).raw();
                let mut call = clEnqueueFillBuffer {
                    buffer,
                    pattern,
                    pattern_size,
                    offset,
                    size,
                    ..default()
                };
                self.submit(CL_COMMAND_FILL_BUFFER, &mut call)?;
            }
        }
        self.overwrite_argument(host);
        Ok(())
    }

    /// Overwrites an argument that the driver must have copied, and keeps it allocated.
    pub(crate) fn overwrite_argument(&mut self, host: HostBytes) {
        host.overwrite();
        let label = "the pattern, origin or region argument after its call".into();
        self.transfers.push(Transfer { label, expected: host.to_vec(), host });
    }

    /// Maps `span`, verifies and modifies it as `map_flags` allows, and unmaps it.
    pub fn map(&mut self, span: Span, map_flags: cl_map_flags) -> TestResult {
        self.record_command(format!(
            "map {span} with map_flags = {}, and unmap",
            MapFlags(map_flags)
        ));
        let Span { offset, len: size, .. } = span;
        heartbeat::add_memory(size);
        // SAFETY: `span` is in bounds, and is accessed only while it is mapped.
        unsafe {
            if let Some(svm_ptr) = self.get_svm_pointer(span) {
                let mut map = clEnqueueSVMMap { flags: map_flags, svm_ptr, size, ..default() };
                self.submit(CL_COMMAND_SVM_MAP, &mut map)?;
                let access_result = self.access_mapping(span, svm_ptr, map_flags);
                self.submit(CL_COMMAND_SVM_UNMAP, &mut clEnqueueSVMUnmap { svm_ptr, ..default() })?;
                return access_result;
            }
            let buffer = self.get_buffer(span.view).raw();
            let mut map = clEnqueueMapBuffer { buffer, map_flags, offset, size, ..default() };
            let mapped_ptr = self.submit(CL_COMMAND_MAP_BUFFER, &mut map)?;
            self.t.expect(!mapped_ptr.is_null(), || {
                format!("clEnqueueMapBuffer returned NULL for {span}")
            })?;
            let access_result = self.access_mapping(span, mapped_ptr, map_flags);
            let mut unmap = clEnqueueUnmapMemObject { memobj: buffer, mapped_ptr, ..default() };
            self.submit(CL_COMMAND_UNMAP_MEM_OBJECT, &mut unmap)?;
            access_result
        }
    }

    /// # Safety
    /// `mapped_ptr` is the mapping of `span` that the last command created with `flags`.
    unsafe fn access_mapping(
        &mut self,
        span: Span,
        mapped_ptr: *mut c_void,
        flags: cl_map_flags,
    ) -> TestResult {
        if !self.blocking {
            self.wait()?;
        }
        let (store, offset) = (&self.stores[span.view.store_index], span.get_store_range().start);
        let host_ptr = store.host_ptr.as_ref().map(|host| host.get_pointer(offset));
        if let Some(expected) = host_ptr.or(self.get_svm_pointer(store.root.span(offset, 1))) {
            let label = format!("the pointer that clEnqueueMapBuffer returned for {span}");
            let result = self.t.expect_value(&label, mapped_ptr, expected);
            result.map_err(|error| self.append_log(error))?;
        }
        // SAFETY: the caller guarantees the mapping, and its command is complete.
        unsafe { self.access_bytes(span, mapped_ptr, flags) }
    }

    /// Verifies and modifies `span` through `pointer`, as a mapping with `flags` allows.
    ///
    /// # Safety
    /// The host may access `span.len` bytes at `pointer` in that way.
    unsafe fn access_bytes(
        &mut self,
        span: Span,
        pointer: *mut c_void,
        flags: cl_map_flags,
    ) -> TestResult {
        if flags != CL_MAP_WRITE_INVALIDATE_REGION {
            // SAFETY: the caller guarantees `pointer`.
            let actual = unsafe { read_bytes(pointer, span.len) };
            let (t, label) = (self.t, format!("{span} through a host pointer"));
            let result = t.expect_eq(&label, &actual, self.get_model(span));
            result.map_err(|error| self.append_log(error))?;
        }
        if flags != CL_MAP_READ {
            // With `CL_MAP_WRITE`, the bytes that the host does not write must be preserved.
            let len = if flags == CL_MAP_WRITE { span.len.div_ceil(2) } else { span.len };
            let bytes = self.t.generate_random(len);
            self.get_model(span)[..len].copy_from_slice(&bytes);
            // SAFETY: the caller guarantees `pointer`.
            unsafe { write_bytes(pointer, &bytes) };
        }
        Ok(())
    }

    /// Verifies and modifies `span`, which is fine-grained SVM, without mapping it.
    pub fn access_from_host(&mut self, span: Span) -> TestResult {
        self.record_command(format!("wait, and access {span} from the host"));
        self.wait()?;
        let pointer = self.get_svm_pointer(span).expect("`span` is in an SVM allocation");
        // SAFETY: no command is in flight, and `span` is in bounds.
        unsafe { self.access_bytes(span, pointer, CL_MAP_READ | CL_MAP_WRITE) }
    }

    /// Migrates `spans` if they are all SVM, or else their entire buffers.
    pub fn migrate(&mut self, spans: &[Span], flags: cl_mem_migration_flags) -> TestResult {
        let names: Vec<_> = spans.iter().map(Span::to_string).collect();
        self.record_command(format!(
            "migrate {} with flags = {}",
            names.join(" and "),
            MigrationFlags(flags)
        ));
        let count = spans.len() as cl_uint;
        let pointers: Option<Vec<_>> =
            spans.iter().map(|&span| Some(self.get_svm_pointer(span)? as usize)).collect();
        // SAFETY: each list has `count` elements, and `migration_lists` keeps it allocated.
        unsafe {
            if let Some(pointers) = pointers {
                // A size of 0, or `sizes = NULL`, selects the entire allocation.
                let get_size = |span: &Span| if span.len == span.view.len { 0 } else { span.len };
                let sizes: Vec<_> = spans.iter().map(get_size).collect();
                let sizes = if sizes == [0] && self.blocking {
                    std::ptr::null()
                } else {
                    self.keep_list(sizes)
                };
                let (num_svm_pointers, svm_pointers) =
                    (count, self.keep_list(pointers).cast_mut().cast());
                let mut call = clEnqueueSVMMigrateMem {
                    num_svm_pointers,
                    svm_pointers,
                    sizes,
                    flags,
                    ..default()
                };
                return self.submit(CL_COMMAND_SVM_MIGRATE_MEM, &mut call).map(drop);
            }
            let buffers =
                spans.iter().map(|span| self.get_buffer(span.view).raw() as usize).collect();
            let (num_mem_objects, mem_objects) = (count, self.keep_list(buffers).cast());
            let mut call =
                clEnqueueMigrateMemObjects { num_mem_objects, mem_objects, flags, ..default() };
            self.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, &mut call).map(drop)
        }
    }

    fn keep_list(&mut self, list: Vec<usize>) -> *const usize {
        self.migration_lists.push(list);
        self.migration_lists[self.migration_lists.len() - 1].as_ptr()
    }

    /// Migrates `view` with `CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED`, and writes new contents.
    pub fn migrate_undefined(&mut self, view: View) -> TestResult {
        self.migrate(&[view.full_span()], CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)?;
        self.write(view.full_span())
    }

    /// Runs a kernel that reads `source` and writes `destination`. The two are identical or in
    /// different backing stores.
    pub fn run_kernel(&mut self, source: Span, destination: Span) -> TestResult {
        self.record_command(format!("run the kernel scramble from {source} to {destination}"));
        let key = self.t.generate_random::<u8>(1)[0];
        let bytes = scramble(self.get_model(source), key);
        self.get_model(destination).copy_from_slice(&bytes);
        let cache_key = (self.queue_index, self.get_granularity(destination.view).is_some());
        if !self.kernels.contains_key(&cache_key) {
            let context = self.queue().context();
            let program = match context.raw() == self.t.context().raw() {
                true => self.t.build_program(self.kernel_source, "")?,
                false => Program::from_source(context, self.kernel_source, "")?,
            };
            self.kernels.insert(cache_key, program.create_kernel("scramble")?);
        }
        let kernel = &self.kernels[&cache_key];
        for (index, span) in [(0, destination), (2, source)] {
            if let Some(pointer) = self.get_svm_pointer(span) {
                // SAFETY: `pointer` is inside an SVM allocation.
                unsafe { call!(clSetKernelArgSVMPointer(kernel.raw(), index, pointer)) }?;
                0u32.set(kernel, index + 1)?;
            } else {
                self.get_buffer(span.view).set(kernel, index)?;
                (span.offset as u32).set(kernel, index + 1)?;
            }
        }
        key.set(kernel, 4)?;
        heartbeat::add_work(destination.len as u64);
        // One local size for every length, because some drivers compile again for each.
        let mut call = clEnqueueNDRangeKernel {
            kernel: kernel.raw(),
            work_dim: 1,
            global_work_size: &destination.len,
            local_work_size: &1,
            ..default()
        };
        // SAFETY: the arguments are set, and each work-item stays inside the spans.
        unsafe { self.submit(CL_COMMAND_NDRANGE_KERNEL, &mut call) }.map(drop)
    }
}
