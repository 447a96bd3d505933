//! Builds a test's program, launches it and compares its outputs.

use crate::POISON;
use crate::failure_info::{self, Mismatch};
use crate::kernel_test::argument::{Argument, ArgumentData, Fill};
use crate::kernel_test::{Code, KernelTest, Launch, number};
use crate::prelude::*;
use clvet_cl::includes::build_with_includes;
use clvet_cl::{Object, call, create, query};
use clvet_core::decode_bits;
use clvet_oracle::float::Tolerance;
use std::ptr::{null, null_mut};

/// The device object that an argument is bound to.
enum Binding {
    None,
    Buffer(Output<u8>),
    Image(Object, [usize; 2]),
    Sampler(#[allow(dead_code, reason = "the sampler must outlive the launch")] Object),
}

impl KernelTest {
    /// OpenCL C 1.2 or the nearest version to it, among those that the file and the device allow.
    /// 3.0 lacks much of 2.0, so it is selected only if the file requires it.
    pub(crate) fn select_c_version(
        (min_version, max_version): (Version, Version),
        device: &Device,
    ) -> Option<Version> {
        let allowed = || {
            device.c_versions().iter().copied().filter(|&version| {
                min_version <= version
                    && version <= max_version
                    && (version.0 < 3 || min_version.0 >= 3)
            })
        };
        allowed().rfind(|&version| version <= Version(1, 2)).or(allowed().next())
    }

    fn build(&self, t: &Test) -> Result<Program, TestError> {
        let mut options = self.build_options.clone();
        let version = Self::select_c_version(self.c_versions, t.device())
            .filter(|&version| version > Version(1, 0));
        if let Some(version) = version.filter(|_| !options.contains("-cl-std")) {
            options = format!("-cl-std=CL{version} {options}");
        }
        match &self.code {
            // The driver's own compiler must reject the source, regardless of `--via`.
            Code::Source(source) if self.expect_build_fail => {
                t.require(requirement::compiler())?;
                let build = || Program::build_online(t.context(), source, options.trim());
                Ok(build_with_includes(source, build)?)
            }
            Code::Source(source) => {
                build_with_includes(source, || t.build_program(source, options.trim()))
            }
            Code::Binary(binary) => {
                Ok(Program::from_binary(t.context(), binary, &self.build_options)?)
            }
        }
    }

    /// Runs every `[test]`, and stops at the first that fails.
    pub fn run_all(&self, t: &Test) -> TestResult {
        (0..self.launches.len().max(1)).try_for_each(|index| self.run(t, index))
    }

    /// Runs one `[test]`, or only builds where there is none.
    pub(crate) fn run(&self, t: &Test, index: usize) -> TestResult {
        let build_result = self.build(t);
        if self.expect_build_fail && !matches!(build_result, Err(TestError::Unsupported(_))) {
            return t.expect(build_result.is_err(), || {
                "the program built, but expect_build_fail is set".into()
            });
        }
        let program = build_result?;
        t.record_checks(1);
        let Some(launch) = self.launches.get(index) else { return Ok(()) };
        match launch.run(t, &program) {
            Err(TestError::Mismatch(_)) if launch.expect_fail => Ok(()),
            Ok(()) if launch.expect_fail => {
                Err(TestError::mismatch("the outputs match, but expect_test_fail is set"))
            }
            result => result,
        }
    }
}

impl Launch {
    fn run(&self, t: &Test, program: &Program) -> TestResult {
        let kernel = program.create_kernel(&self.kernel)?;
        let mut bindings = std::collections::BTreeMap::new();
        for (&index, argument) in self.inputs.iter().chain(&self.outputs) {
            if let std::collections::btree_map::Entry::Vacant(slot) = bindings.entry(index) {
                let is_input = self.inputs.contains_key(&index);
                slot.insert(
                    bind_argument(t, &kernel, index, argument, is_input)
                        .map_err(|error| error.with_context(&format!("argument {index}")))?,
                );
            }
        }
        let mut range = Range::new(&self.global);
        range = self.local.as_ref().map_or(range, |local| range.local(local));
        range = self.offset.as_ref().map_or(range, |offset| range.offset(offset));
        t.launch(&kernel, range, &[])?;
        for (index, output) in &self.outputs {
            let expected = output.data().expect("an output has values");
            let actual = match &bindings[index] {
                Binding::Buffer(buffer) => buffer.read()?,
                Binding::Image(image, size) => read_image(t, image, *size, expected.bytes())?,
                _ => unreachable!("an output is a buffer or an image"),
            };
            compare_output(
                t,
                &format!("arg_out {index} of kernel {:?}", self.kernel),
                &actual,
                expected,
            )?;
        }
        Ok(())
    }
}

fn create_contents(t: &Test, data: &ArgumentData, is_input: bool) -> Vec<u8> {
    let mut bytes = vec![POISON; data.bytes()];
    match &data.fill {
        Fill::Random if is_input => t.split_rng().fill_bytes(&mut bytes),
        Fill::Values(values) if is_input => {
            for (component, value) in (0..data.component_count()).zip(values.iter().cycle()) {
                let range = data.get_byte_range(component);
                let start = if cfg!(target_endian = "big") { 8 - range.len() } else { 0 };
                bytes[range.clone()].copy_from_slice(&value.to_ne_bytes()[start..][..range.len()]);
            }
        }
        _ => {}
    }
    bytes
}

fn bind_argument(
    t: &Test,
    kernel: &Kernel,
    index: u32,
    argument: &Argument,
    is_input: bool,
) -> Result<Binding, TestError> {
    let context = t.context().raw();
    Ok(match argument {
        Argument::Value(data) | Argument::Buffer(data) if data.fill == Fill::Null => {
            Local(data.bytes()).set(kernel, index)?;
            Binding::None
        }
        Argument::Value(data) => {
            let bytes = create_contents(t, data, true);
            // SAFETY: `bytes.len()` is the size of the value.
            unsafe {
                call!(clSetKernelArg(kernel.raw(), index, bytes.len(), bytes.as_ptr().cast()))
            }?;
            Binding::None
        }
        Argument::Buffer(data) => {
            let buffer = t.create_inout_buffer(&create_contents(t, data, is_input))?;
            buffer.set(kernel, index)?;
            Binding::Buffer(buffer)
        }
        &Argument::Image { ref data, size: [width, height], order, data_type } => {
            let format =
                cl_image_format { image_channel_order: order, image_channel_data_type: data_type };
            // No format has larger pixels, so a file that names the wrong type causes no overrun.
            let mut bytes = create_contents(t, data, is_input);
            bytes.resize(bytes.len().max(16 * data.count), 0);
            let (flags, host_ptr) = (CL_MEM_COPY_HOST_PTR, bytes.as_mut_ptr().cast());
            // SAFETY: `host_ptr` holds every pixel.
            let image = match unsafe {
                create!(
                    Memory,
                    clCreateImage2D(context, flags, &format, width, height, 0, host_ptr)
                )
            } {
                Err(error) if error.code() == Some(CL_IMAGE_FORMAT_NOT_SUPPORTED) => {
                    return Err(TestError::unsupported(format!(
                        "2D images of order {order:#x} and type {data_type:#x}"
                    )));
                }
                image => image?,
            };
            let raw = image.raw();
            // SAFETY: the image is live.
            let element_size = unsafe { query!(clGetImageInfo(raw, CL_IMAGE_ELEMENT_SIZE)) }
                .read_value::<usize>()?;
            t.expect_value(
                &format!("CL_IMAGE_ELEMENT_SIZE for the pixel type {}", data.element),
                element_size,
                data.element.bytes(),
            )?;
            image.set(kernel, index)?;
            Binding::Image(image, [width, height])
        }
        &Argument::Sampler { normalized, addressing, filter } => {
            // SAFETY: the context is live.
            let sampler = unsafe {
                create!(Sampler, clCreateSampler(context, normalized, addressing, filter))
            }?;
            sampler.set(kernel, index)?;
            Binding::Sampler(sampler)
        }
    })
}

fn read_image(
    t: &Test,
    image: &Object,
    [width, height]: [usize; 2],
    size: usize,
) -> Result<Vec<u8>, TestError> {
    let (mut bytes, origin, region) = (vec![0u8; size], [0; 3], [width, height, 1]);
    let (queue, ptr) = (t.queue().raw(), bytes.as_mut_ptr().cast());
    // SAFETY: the read blocks, and `bind_argument` has checked the size of a pixel.
    unsafe {
        call!(clEnqueueReadImage(
            queue,
            image.raw(),
            CL_TRUE,
            origin.as_ptr(),
            region.as_ptr(),
            0,
            0,
            ptr,
            0,
            null(),
            null_mut()
        ))
    }?;
    Ok(bytes)
}

fn compare_output(t: &Test, label: &str, actual: &[u8], expected: &ArgumentData) -> TestResult {
    let (Fill::Values(values), scalar) = (&expected.fill, expected.element.scalar) else {
        unreachable!("an output has values")
    };
    let get_actual = |index: usize| decode_bits(&actual[expected.get_byte_range(index)]);
    let get_expected = |index: usize| values[index % values.len()];
    let tolerance_suffix = match expected.tolerance {
        Tolerance::Absolute(0.0) => String::new(),
        tolerance => format!(" within {tolerance}"),
    };
    let accepts =
        |index, bits| number::is_within(expected.tolerance, scalar, bits, get_expected(index));
    let mismatches = (0..expected.component_count())
        .filter(|&index| !accepts(index, get_actual(index)))
        .map(|index| {
            let (label, offset) =
                (format!("{label}, element {index}"), expected.get_byte_range(index).start);
            Mismatch::search_accepted(label, offset, scalar, &[get_expected(index)], |bits| {
                accepts(index, bits)
            })
        });
    failure_info::record_mismatches(actual, mismatches);
    t.expect_all(
        label,
        expected.component_count(),
        |index| accepts(index, get_actual(index)),
        |index| {
            format!(
                "got {}, expected {}{tolerance_suffix}",
                format_value(scalar, get_actual(index)),
                format_value(scalar, get_expected(index))
            )
        },
    )
}
