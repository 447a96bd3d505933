//! Errors of `clSetKernelArg`.

use super::{ARGUMENTS, KERNEL_ARG_VALUE};
use clvet_cl::{create, raw};
use clvet_framework::image::requirements::image_access;
use clvet_framework::image::{Access, ImageType};
use clvet_framework::negative::*;
use clvet_framework::platform::{DEVICE_QUEUE, create_queue_with_properties};
use clvet_framework::prelude::*;
use clvet_framework::runtime::create_small_image;

rules! {
    /// clSetKernelArg returns `CL_INVALID_ARG_SIZE` if `arg_size` is not the size of the type of a
    /// by-value argument, however that type is named.
    KERNEL_ARG_WRONG_SIZE: api("clSetKernelArg", V1_0).validation();
    /// A clSetKernelArg that is rejected as invalid leaves every argument of the kernel as it was.
    KERNEL_ARG_KEPT_AFTER_ERROR: api("clSetKernelArg", V3_0).validation();
}

type Table = NegativeTestTable<clSetKernelArg>;

/// An object of another context is also an invalid object for the argument.
const FOREIGN_MEMORY: [cl_int; 2] = [CL_INVALID_CONTEXT, CL_INVALID_MEM_OBJECT];
const HANDLE_SIZE: usize = size_of::<cl_mem>();

/// A call that sets an argument of a new kernel to `handle`.
fn create_handle_call(
    s: &CallFixture,
    kernel: Kernel,
    arg_index: u32,
    handle: *mut c_void,
) -> clSetKernelArg {
    clSetKernelArg {
        kernel: s.keep_alive(kernel).raw(),
        arg_index,
        arg_size: HANDLE_SIZE,
        arg_value: allocate_arg_value(s, handle),
    }
}

/// An `arg_value` that is long enough for an `arg_size` that is too large.
fn allocate_arg_value(s: &CallFixture, handle: *mut c_void) -> *const c_void {
    s.allocate_list(&[handle, null_mut()]).cast()
}

fn create_image(
    s: &CallFixture,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
) -> Result<cl_mem, TestError> {
    Ok(s.keep_alive(create_small_image(s.context(), flags, image_type)?).raw())
}

/// The kernel `put`, whose arguments are all set and must not change.
fn create_put_kernel(s: &CallFixture) -> Result<cl_kernel, TestError> {
    let (kernel, out) = (s.build_kernel(ARGUMENTS, "put")?, s.create_output_buffer::<u32>(1)?);
    kernel.set_args(&[&out, &0u32, &5u32])?;
    let raw = kernel.raw();
    s.add_postcondition(move |t| {
        t.check_rule(KERNEL_ARG_KEPT_AFTER_ERROR, || {
            t.launch(&kernel, Range::new([1]), &[])?;
            t.expect_eq("`out` of kernel put with its earlier arguments", &out.read()?, &[5])
        })
    });
    Ok(raw)
}

fn value() -> Table {
    NegativeTestTable::new(|s| {
        Ok(clSetKernelArg {
            kernel: create_put_kernel(s)?,
            arg_index: 2,
            arg_size: 4,
            arg_value: s.allocate_host(8),
        })
    })
    .null_row("null_kernel", CL_INVALID_KERNEL)
    .row(
        "index_past_the_end",
        "`arg_index` is the number of arguments",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 3,
    )
    .row("largest_index", "`arg_index` is the largest `cl_uint`", CL_INVALID_ARG_INDEX, |c, _| {
        c.arg_index = u32::MAX
    })
    .row("zero_size", "`arg_size` is 0 for a `uint`", CL_INVALID_ARG_SIZE, |c, _| c.arg_size = 0)
    .row("too_large", "`arg_size` is 8 for a `uint`", CL_INVALID_ARG_SIZE, |c, _| c.arg_size = 8)
    .with_rule_infix("value")
}
register_negative_tests!(
    value,
    spec: spec::api("clSetKernelArg", V1_0),
    requires: [requirement::compiler()],
);

/// The arguments of `sized` from the second on: a label, the valid size and two invalid ones.
const SIZES: [(&str, usize, [usize; 2]); 9] = [
    ("char", 1, [2, 4]),
    ("int", 4, [2, 8]),
    ("float", 4, [2, 8]),
    ("int3", 16, [12, 32]),
    ("char16", 16, [1, 17]),
    ("typedef", 4, [2, 8]),
    ("vector_typedef", 4, [2, 8]),
    ("struct", 12, [8, 16]),
    ("union", 4, [2, 6]),
];

fn size(t: &mut Test, index: usize) -> TestResult {
    let kernel = t.build_kernel(kernel_file!("runtime/kernels/sizes.cl"), "sized")?;
    let ((_, valid_size, invalid_sizes), value) = (SIZES[index], [0u64; 4]);
    // SAFETY: the kernel is live, and `value` has the largest size.
    let set_with_size = |size| unsafe {
        raw::clSetKernelArg(kernel.raw(), 1 + index as u32, size, value.as_ptr().cast())
    };
    t.check_rule(KERNEL_ARG_VALUE, || {
        t.expect_code(
            &format!("clSetKernelArg with the valid arg_size {valid_size}"),
            set_with_size(valid_size),
            &[CL_SUCCESS],
        )
    })?;
    invalid_sizes.iter().try_for_each(|&size| {
        t.expect_code(
            &format!("clSetKernelArg with arg_size {size} for a type of {valid_size} bytes"),
            set_with_size(size),
            &[CL_INVALID_ARG_SIZE],
        )
    })
}
register!(
    size,
    rule: KERNEL_ARG_WRONG_SIZE,
    requires: [requirement::compiler()],
    subcases: labelled(0..SIZES.len(), |&index| SIZES[index].0.into()),
);

fn buffer() -> Table {
    NegativeTestTable::new(|s| {
        Ok(clSetKernelArg {
            kernel: create_put_kernel(s)?,
            arg_index: 0,
            arg_size: HANDLE_SIZE,
            arg_value: allocate_arg_value(s, s.create_buffer(0, 64)?),
        })
    })
    .row(
        "too_small",
        "`arg_size` is less than that of a `cl_mem` for a buffer",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = HANDLE_SIZE / 2,
    )
    .row(
        "too_large",
        "`arg_size` is more than that of a `cl_mem` for a buffer",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = HANDLE_SIZE * 2,
    )
    .try_row(
        "other_context",
        "the buffer is of another context than `kernel`",
        FOREIGN_MEMORY,
        |c, s| set(&mut c.arg_value, allocate_arg_value(s, s.create_foreign_buffer(64)?)),
    )
    .since(V3_1)
    .try_row("image", "an image is passed for a global pointer", CL_INVALID_MEM_OBJECT, |c, s| {
        set(&mut c.arg_value, allocate_arg_value(s, create_image(s, 0, CL_MEM_OBJECT_IMAGE2D)?))
    })
    .since(V3_1)
    .with_requirements(requirement::images())
    .with_rule_infix("buffer")
}
register_negative_tests!(
    buffer,
    spec: spec::api("clSetKernelArg", V1_0),
    requires: [requirement::compiler()],
);

fn local() -> Table {
    NegativeTestTable::new(|s| {
        let kernel = s.keep_alive(s.build_kernel(ARGUMENTS, "unused_local")?).raw();
        Ok(clSetKernelArg { kernel, arg_index: 1, arg_size: 16, arg_value: null() })
    })
    .row(
        "zero_size",
        "`arg_size` is 0 for a local pointer, before OpenCL 3.1",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = 0,
    )
    .with_requirements(Requirement::new("a platform before OpenCL 3.1", |device| {
        let version = device.get_platform_info(CL_PLATFORM_VERSION).read_string()?;
        Ok(Version::parse(&version, "OpenCL ") < Some(Version(3, 1)))
    }))
    .with_rule_infix("local")
}
register_negative_tests!(
    local,
    spec: spec::api("clSetKernelArg", V1_0),
    requires: [requirement::compiler()],
);

fn build_image_kernel(s: &CallFixture) -> Result<Kernel, TestError> {
    s.build_kernel(kernel_file!("runtime/kernels/images.cl"), "copy")
}

/// Earlier specifications have `CL_INVALID_ARG_VALUE` for a memory object of the wrong type.
const WRONG_MEMORY_TYPE: [cl_int; 2] = [CL_INVALID_MEM_OBJECT, CL_INVALID_ARG_VALUE];

fn images() -> Table {
    let set_image = |flags, image_type| {
        move |c: &mut clSetKernelArg, s: &CallFixture| {
            set(&mut c.arg_value, allocate_arg_value(s, create_image(s, flags, image_type)?))
        }
    };
    let call_for_index = |index| {
        move |s: &CallFixture| {
            Ok(create_handle_call(
                s,
                build_image_kernel(s)?,
                index,
                create_image(s, 0, CL_MEM_OBJECT_IMAGE2D)?,
            ))
        }
    };
    NegativeTestTable::new(call_for_index(0))
        .row(
            "too_small",
            "`arg_size` is less than that of a `cl_mem` for an image",
            CL_INVALID_ARG_SIZE,
            |c, _| c.arg_size = HANDLE_SIZE / 2,
        )
        .row("null_value", "`arg_value` is NULL for an image", WRONG_MEMORY_TYPE, |c, _| {
            c.arg_value = null()
        })
        .row("null_image", "`arg_value` points to NULL for an image", WRONG_MEMORY_TYPE, |c, s| {
            c.arg_value = allocate_arg_value(s, null_mut())
        })
        .try_row("buffer", "a buffer is passed for an image", WRONG_MEMORY_TYPE, |c, s| {
            set(&mut c.arg_value, allocate_arg_value(s, s.create_buffer(0, 64)?))
        })
        .try_row(
            "3d_for_2d",
            "a 3D image is passed for an `image2d_t`",
            WRONG_MEMORY_TYPE,
            set_image(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE3D),
        )
        .with_requirements(image_access(ImageType::Image3d, Access::ReadOnly).remove(0))
        .try_row(
            "array_for_2d",
            "an image array is passed for an `image2d_t`",
            WRONG_MEMORY_TYPE,
            set_image(0, CL_MEM_OBJECT_IMAGE2D_ARRAY),
        )
        .try_row(
            "other_context",
            "the image is of another context than `kernel`",
            FOREIGN_MEMORY,
            |c, s| {
                let foreign = s.keep_alive(create_small_image(
                    s.get_foreign_queue()?.context(),
                    0,
                    CL_MEM_OBJECT_IMAGE2D,
                )?);
                set(&mut c.arg_value, allocate_arg_value(s, foreign.raw()))
            },
        )
        .since(V3_1)
        .try_row(
            "write_only_for_reading",
            "a CL_MEM_WRITE_ONLY image is passed for a `read_only` argument",
            CL_INVALID_ARG_VALUE,
            set_image(CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D),
        )
        .with_valid_call(call_for_index(1))
        .try_row(
            "read_only_for_writing",
            "a CL_MEM_READ_ONLY image is passed for a `write_only` argument",
            CL_INVALID_ARG_VALUE,
            set_image(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D),
        )
        .with_rule_infix("images")
}
register_negative_tests!(
    images,
    spec: spec::api("clSetKernelArg", V1_0),
    requires: [requirement::compiler(), requirement::images()],
);

fn sampler() -> Table {
    fn create_sampler(s: &CallFixture, context: &Context) -> Result<cl_sampler, TestError> {
        // SAFETY: the context is live.
        let sampler = unsafe {
            create!(
                Sampler,
                clCreateSampler(context.raw(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)
            )
        }?;
        Ok(s.keep_alive(sampler).raw())
    }
    NegativeTestTable::new(|s| {
        Ok(create_handle_call(s, build_image_kernel(s)?, 2, create_sampler(s, s.context())?))
    })
    .row(
        "too_small",
        "`arg_size` is less than that of a `cl_sampler`",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = HANDLE_SIZE / 2,
    )
    .row(
        "too_large",
        "`arg_size` is more than that of a `cl_sampler`",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = HANDLE_SIZE * 2,
    )
    .row(
        "null_value",
        "`arg_value` is NULL for a sampler",
        [CL_INVALID_SAMPLER, CL_INVALID_ARG_VALUE],
        |c, _| c.arg_value = null(),
    )
    .row("null_sampler", "`arg_value` points to NULL for a sampler", CL_INVALID_SAMPLER, |c, s| {
        c.arg_value = allocate_arg_value(s, null_mut())
    })
    .try_row("buffer", "a buffer is passed for a sampler", CL_INVALID_SAMPLER, |c, s| {
        set(&mut c.arg_value, allocate_arg_value(s, s.create_buffer(0, 64)?))
    })
    .try_row(
        "other_context",
        "the sampler is of another context than `kernel`",
        [CL_INVALID_CONTEXT, CL_INVALID_SAMPLER],
        |c, s| {
            set(
                &mut c.arg_value,
                allocate_arg_value(s, create_sampler(s, s.get_foreign_queue()?.context())?),
            )
        },
    )
    .since(V3_1)
    .with_rule_infix("sampler")
}
register_negative_tests!(
    sampler,
    spec: spec::api("clSetKernelArg", V1_0),
    requires: [requirement::compiler(), requirement::images()],
);

fn device_queue() -> Table {
    NegativeTestTable::new(|s| {
        let source = kernel_file!("runtime/kernels/device_queue.cl");
        let kernel = s
            .build_program(source, &s.device().format_newest_c_option())?
            .create_kernel("takes_queue")?;
        let queue = create_queue_with_properties(
            s.context(),
            &[CL_QUEUE_PROPERTIES.into(), DEVICE_QUEUE, 0],
        )?;
        Ok(create_handle_call(s, kernel, 1, s.keep_alive(queue).raw()))
    })
    .row(
        "too_small",
        "`arg_size` is less than that of a `cl_command_queue`",
        CL_INVALID_ARG_SIZE,
        |c, _| c.arg_size = HANDLE_SIZE / 2,
    )
    .row(
        "null_queue",
        "`arg_value` points to NULL for a `queue_t`",
        CL_INVALID_DEVICE_QUEUE,
        |c, s| c.arg_value = allocate_arg_value(s, null_mut()),
    )
    .row("host_queue", "a host queue is passed for a `queue_t`", CL_INVALID_DEVICE_QUEUE, |c, s| {
        c.arg_value = allocate_arg_value(s, s.queue().raw())
    })
    .with_rule_infix("device_queue")
}
register_negative_tests!(
    device_queue,
    spec: spec::api("clSetKernelArg", V2_0),
    requires: [requirement::compiler(), requirement::c2_feature("__opencl_c_device_enqueue")],
);
