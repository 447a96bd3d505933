//! cl_ext_buffer_device_address: buffers that keep one address on the device.

use super::{FOLLOW, SCRAMBLE, expect_address_in_kernel, expect_indirect_loads};
use clvet_cl::ext::{Revision, clSetKernelArgDevicePointerEXT};
use clvet_cl::{call, create, enqueue};
use clvet_framework::extension::requirements;
use clvet_framework::memory::{Svm, SvmGranularity, create_sub_buffer, get_base_address_alignment};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_oracle::memory::scramble;

rules! {
    /// `CL_MEM_DEVICE_ADDRESS_EXT` is one 64-bit address for each device of the context, by the
    /// size conventions of queries.
    DEVICE_ADDRESS_QUERY: api("CL_MEM_DEVICE_ADDRESS_EXT", V3_0).query();
    /// `CL_MEM_PROPERTIES` is the list that a buffer was created with, including
    /// `CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT`.
    DEVICE_ADDRESS_PROPERTIES_QUERY: api("CL_MEM_PROPERTIES", V3_0).query();
    /// Two live buffers have device addresses that are not null and whose ranges do not overlap.
    DEVICE_ADDRESS_DISJOINT: api("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT", V3_0).query();
    /// A buffer has the same device address in kernels and in queries for its lifetime, even after
    /// a migration and a map.
    DEVICE_ADDRESS_FIXED: api("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT", V3_0);
    /// In a kernel, a sub-buffer has the device address of its parent plus its origin.
    DEVICE_ADDRESS_SUB_BUFFER: api("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT", V3_0);
    /// A buffer that uses an SVM allocation as its `host_ptr` has that pointer as its device
    /// address.
    DEVICE_ADDRESS_OVER_SVM: api("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT", V3_0).query();
    /// A kernel whose argument is a device address at any offset in a buffer reads and writes the
    /// contents of that buffer from that offset.
    DEVICE_ADDRESS_ARGUMENT: api("clSetKernelArgDevicePointerEXT", V3_0);
    /// A kernel that does not dereference a pointer argument gets any device address that is set
    /// for it, even null or one in no buffer.
    DEVICE_ADDRESS_INVALID_ARGUMENT: api("clSetKernelArgDevicePointerEXT", V3_0);
    /// A kernel reads and writes the buffers in `CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT` through
    /// addresses that it loads from memory.
    DEVICE_ADDRESS_INDIRECT: api("CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT", V3_0);
}

const NAME: &str = "cl_ext_buffer_device_address";
const LEN: usize = 4096;

/// Before 1.0.2, an address was passed in another way.
fn extension() -> Requirement {
    requirements::revisions(NAME, Revision(1, 0, 2)..Revision(2, 0, 0))
}

fn get_kernel_requirements() -> [Requirement; 3] {
    [extension(), requirement::compiler(), requirement::int64()]
}

/// # Safety
/// `host` is null, or holds `LEN` bytes for as long as `flags` require.
unsafe fn create_buffer(
    t: &Test,
    flags: cl_mem_flags,
    host: *mut c_void,
) -> Result<Buffer<u8>, TestError> {
    let properties = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE.into(), 0];
    let (context, properties) = (t.context().raw(), properties.as_ptr());
    // SAFETY: the list is terminated, and the caller vouches for `host`.
    unsafe {
        let object =
            create!(Memory, clCreateBufferWithProperties(context, properties, flags, LEN, host))?;
        Ok(Buffer::from_object(object, t.queue(), LEN))
    }
}

/// Creates a buffer with a device address, and returns it with the address and its random contents.
fn create_addressed_buffer(t: &Test) -> Result<(Buffer<u8>, u64, Vec<u8>), TestError> {
    // SAFETY: there is no host pointer.
    let (buffer, bytes) =
        (unsafe { create_buffer(t, CL_MEM_READ_WRITE, null_mut()) }?, t.generate_random(LEN));
    buffer.write(0, &bytes)?;
    let address = buffer.get_info(CL_MEM_DEVICE_ADDRESS_EXT).read_value()?;
    Ok((buffer, address, bytes))
}

fn set_pointer_argument(
    kernel: &Kernel,
    arg_index: cl_uint,
    arg_value: u64,
) -> clvet_cl::Result<()> {
    // SAFETY: the kernel is live, and any address may be passed.
    unsafe { call!(clSetKernelArgDevicePointerEXT(kernel.raw(), arg_index, arg_value)) }
}

fn query(t: &mut Test) -> TestResult {
    let (buffer, address, _) = create_addressed_buffer(t)?;
    t.expect_query_value(
        "CL_MEM_DEVICE_ADDRESS_EXT",
        buffer.get_info(CL_MEM_DEVICE_ADDRESS_EXT),
        address,
    )
}
register!(query, rule: DEVICE_ADDRESS_QUERY, requires: [extension()], cost: 20);

fn properties(t: &mut Test) -> TestResult {
    let expected = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE.into(), 0];
    t.expect_query_value(
        "CL_MEM_PROPERTIES",
        create_addressed_buffer(t)?.0.get_info(CL_MEM_PROPERTIES),
        expected,
    )
}
register!(properties, rule: DEVICE_ADDRESS_PROPERTIES_QUERY, requires: [extension()], cost: 20);

fn are_apart(t: &mut Test) -> TestResult {
    let ((_buffer, address, _), (_other, other, _)) =
        (create_addressed_buffer(t)?, create_addressed_buffer(t)?);
    t.expect(address != 0 && address.abs_diff(other) >= LEN as u64, || {
        format!(
            "CL_MEM_DEVICE_ADDRESS_EXT is {address:#x} and {other:#x} \
             for two buffers of {LEN} bytes"
        )
    })
}
register!(are_apart, rule: DEVICE_ADDRESS_DISJOINT, requires: [extension()], cost: 20);

fn is_fixed(t: &mut Test, flags: cl_mem_migration_flags) -> TestResult {
    let (buffer, address, _) = create_addressed_buffer(t)?;
    // SAFETY: the list holds one live buffer.
    unsafe { enqueue!(clEnqueueMigrateMemObjects(t.queue().raw(), 1, &buffer.raw(), flags), &[]) }?;
    buffer.read_mapped()?;
    expect_address_in_kernel(t, |kernel| buffer.set(kernel, 0), address)?;
    let label = "CL_MEM_DEVICE_ADDRESS_EXT after the launch";
    t.expect_value(label, buffer.get_info(CL_MEM_DEVICE_ADDRESS_EXT).read_value()?, address)
}
register!(
    is_fixed,
    rule: DEVICE_ADDRESS_FIXED,
    requires: get_kernel_requirements(),
    subcases: named([("on_device", 0), ("on_host", CL_MIGRATE_MEM_OBJECT_HOST)]),
);

fn of_sub_buffer(t: &mut Test) -> TestResult {
    let ((parent, address, _), origin) =
        (create_addressed_buffer(t)?, get_base_address_alignment(t.device())?);
    if origin >= LEN {
        return Err(TestError::unsupported(format!("sub-buffers in a buffer of {LEN} bytes")));
    }
    let child = create_sub_buffer(&parent, 0, origin..LEN)?;
    expect_address_in_kernel(t, |kernel| child.set(kernel, 0), address + origin as u64)
}
register!(of_sub_buffer, rule: DEVICE_ADDRESS_SUB_BUFFER, requires: get_kernel_requirements());

fn over_svm(t: &mut Test) -> TestResult {
    let svm = Svm::new(t.queue(), SvmGranularity::Coarse, LEN)?;
    // SAFETY: the allocation is freed after the buffer is released.
    let buffer = unsafe { create_buffer(t, CL_MEM_USE_HOST_PTR, svm.get_pointer(0)) }?;
    t.expect_value(
        "CL_MEM_DEVICE_ADDRESS_EXT",
        buffer.get_info(CL_MEM_DEVICE_ADDRESS_EXT).read_value()?,
        svm.get_pointer(0) as u64,
    )
}
register!(
    over_svm,
    rule: DEVICE_ADDRESS_OVER_SVM,
    requires: [extension(), SvmGranularity::Coarse.requirement()],
    cost: 20,
);

fn as_argument(t: &mut Test, offset: usize) -> TestResult {
    let ((_source, src_address, bytes), (target, dst_address, mut expected)) =
        (create_addressed_buffer(t)?, create_addressed_buffer(t)?);
    let (kernel, len, key) = (t.build_kernel(SCRAMBLE, "scramble")?, LEN - offset, 0x3du8);
    // The buffer that was set first is replaced.
    let replaced = t.create_output_buffer::<u8>(LEN)?;
    kernel.set_args(&[&replaced, &0u32, &replaced, &0u32, &key])?;
    set_pointer_argument(&kernel, 0, dst_address + offset as u64)?;
    set_pointer_argument(&kernel, 2, src_address + offset as u64 / 2)?;
    t.launch(&kernel, Range::new([len]).local([1]), &[])?;
    expected[offset..].copy_from_slice(&scramble(&bytes[offset / 2..][..len], key));
    t.expect_eq("buffer to of kernel scramble", &target.read()?, &expected)
}
register!(
    as_argument,
    rule: DEVICE_ADDRESS_ARGUMENT,
    requires: get_kernel_requirements(),
    subcases: numbered("offset", [0, 1, 1000, LEN - 1]),
);

fn unused_argument(t: &mut Test, address: u64) -> TestResult {
    expect_address_in_kernel(t, |kernel| set_pointer_argument(kernel, 0, address), address)
}
register!(
    unused_argument,
    rule: DEVICE_ADDRESS_INVALID_ARGUMENT,
    requires: get_kernel_requirements(),
    subcases: named([("null", 0), ("in_no_buffer", 0x1230)]),
);

fn indirect(t: &mut Test) -> TestResult {
    let buffers = (0..5).map(|_| create_addressed_buffer(t)).collect::<Result<Vec<_>, _>>()?;
    let kernel = t.build_kernel(FOLLOW, "follow")?;
    let base_addresses: Vec<_> = buffers.iter().map(|(_, address, _)| *address).collect();
    kernel.set_exec_info(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, &base_addresses)?;
    let read_word =
        |(.., bytes): &(_, _, Vec<u8>)| bytemuck::pod_read_unaligned::<u32>(&bytes[64..68]);
    let (addresses, words): (Vec<_>, Vec<u32>) =
        buffers.iter().map(|entry| (entry.1 + 64, read_word(entry))).unzip();
    expect_indirect_loads(t, &kernel, &addresses, &words)?;
    buffers.into_iter().try_for_each(|(buffer, _, mut expected)| {
        expected[64..68].iter_mut().for_each(|byte| *byte = !*byte);
        t.expect_eq(
            "a buffer that kernel follow wrote through its address",
            &buffer.read()?,
            &expected,
        )
    })
}
register!(indirect, rule: DEVICE_ADDRESS_INDIRECT, requires: get_kernel_requirements());

fn query_errors() -> NegativeTestTable<clGetMemObjectInfo> {
    NegativeTestTable::new(|s| {
        let memobj = s.keep_alive(create_addressed_buffer(s)?).0.raw();
        let (param_name, param_value) =
            (CL_MEM_DEVICE_ADDRESS_EXT, s.allocate_list(&[0u64]).cast());
        Ok(clGetMemObjectInfo { memobj, param_name, param_value_size: 8, param_value, ..default() })
    })
    .try_row(
        "ordinary_buffer",
        "it queries the device address of a buffer that has none",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.memobj, s.create_buffer(0, 64)?),
    )
    .row(
        "short_buffer",
        "`param_value_size` is too small for the value",
        CL_INVALID_VALUE,
        |c, _| c.param_value_size = 7,
    )
}
register_negative_tests!(
    query_errors,
    spec: spec::api("clGetMemObjectInfo", V1_0),
    requires: [extension()],
    cost: 20,
);

fn argument_errors() -> NegativeTestTable<clSetKernelArgDevicePointerEXT> {
    NegativeTestTable::new(|s| {
        let (arg_value, kernel) = (
            s.keep_alive(create_addressed_buffer(s)?).1,
            s.keep_alive(s.build_kernel(SCRAMBLE, "scramble")?),
        );
        Ok(clSetKernelArgDevicePointerEXT { kernel: kernel.raw(), arg_index: 0, arg_value })
    })
    .null_row("null_kernel", CL_INVALID_KERNEL)
    .row(
        "index_past_the_end",
        "`arg_index` is past the last argument",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 5,
    )
    .row(
        "not_a_pointer",
        "the argument is not a pointer to global memory",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 1,
    )
    .since(V3_1)
}
register_negative_tests!(
    argument_errors,
    spec: spec::api("clSetKernelArgDevicePointerEXT", V3_0),
    requires: [extension(), requirement::compiler()],
);
