//! Unified shared memory in kernels: as arguments, and through pointers in memory.

use super::{extension, revision_from};
use crate::extensions::{FOLLOW, SCRAMBLE, expect_address_in_kernel, expect_indirect_loads};
use clvet_cl::call;
use clvet_framework::extension::requirements::capability;
use clvet_framework::extension::{Usm, UsmType};
use clvet_framework::groups;
use clvet_framework::prelude::*;
use clvet_oracle::memory::scramble;

rules! {
    /// A kernel argument can point to any offset in an allocation that the device can access, and
    /// the kernel and the host see the earlier writes of each other.
    USM_ARGUMENT: usm("_using_unified_shared_memory_with_kernels", V1_0);
    /// A pointer into an allocation has the same value on the host and in a kernel.
    USM_SAME_ADDRESS: usm("_new_section_5_x_unified_shared_memory", V1_0);
    /// A kernel that does not dereference a pointer argument gets a null pointer that is set for
    /// it, and from revision 1.1.0 any other value.
    USM_INVALID_ARGUMENT: usm("valid-usm-pointer-argument-definition", V1_0);
    /// Through pointers in memory, a kernel reads and writes the allocations in
    /// `CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL`, or all those of a type whose indirect access is
    /// enabled.
    USM_INDIRECT: usm("valid-usm-pointer-argument-definition", V1_0);
    /// In an allocation with the capability for atomic access, no `atomic_inc` of the work-items of
    /// a group is lost.
    USM_ATOMICS: usm("_new_section_5_x_unified_shared_memory", V1_1);
    /// In an allocation with the capability for atomic access, no `atomic_inc` of different
    /// work-groups is lost.
    USM_ATOMICS_ACROSS_GROUPS: c("atomic-legacy", V1_1).open(
        "The atomic functions of OpenCL C 1.x have work-group scope."
    );
}

fn get_requirements() -> [Requirement; 3] {
    [extension(), requirement::compiler(), requirement::int64()]
}

fn arguments(t: &mut Test, (src_type, dst_type): (UsmType, UsmType)) -> TestResult {
    let (kernel, mut expected) =
        (t.build_kernel(SCRAMBLE, "scramble")?, t.generate_random::<u8>(5000));
    let source = Usm::new(t.queue(), src_type, &[], 5000, 0)?;
    let target = Usm::from_bytes(t.queue(), dst_type, &expected)?;
    kernel.set_args(&[&0usize, &0u32, &0usize, &0u32, &7u8])?;
    for (src_offset, dst_offset, len) in [(0, 0, 5000), (4097, 1, 600), (3, 4999, 1)] {
        let bytes = t.generate_random::<u8>(5000);
        source.write(&bytes)?;
        target.set_as_argument(&kernel, 0, dst_offset)?;
        source.set_as_argument(&kernel, 2, src_offset)?;
        t.launch(&kernel, Range::new([len]).local([1]), &[])?;
        expected[dst_offset..][..len].copy_from_slice(&scramble(&bytes[src_offset..][..len], 7));
        let label = format!(
            "the destination of kernel scramble \
             ({len} bytes from offset {src_offset} to {dst_offset})"
        );
        t.expect_eq(&label, &target.read()?, &expected)?;
    }
    Ok(())
}
register!(
    arguments,
    rule: USM_ARGUMENT,
    requires: get_requirements(),
    subcases: UsmType::list_all().cross(named([("to", ())])).map(|(src_type, ())| src_type)
        .cross(UsmType::list_all()),
);

fn same_address(t: &mut Test, usm_type: UsmType) -> TestResult {
    let usm = Usm::new(t.queue(), usm_type, &[], 64, 0)?;
    expect_address_in_kernel(
        t,
        |kernel| usm.set_as_argument(kernel, 0, 9),
        usm.get_pointer(9) as u64,
    )
}
register!(
    same_address,
    rule: USM_SAME_ADDRESS,
    requires: get_requirements(),
    subcases: UsmType::list_all(),
);

fn unused_argument(t: &mut Test, address: usize) -> TestResult {
    let arg_value = address as *mut c_void;
    // SAFETY: the kernel is live, and does not dereference the pointer.
    let set_argument = |kernel: &Kernel| unsafe {
        call!(clSetKernelArgMemPointerINTEL(kernel.raw(), 0, arg_value))
    };
    expect_address_in_kernel(t, set_argument, address as u64)
}
register!(
    unused_argument,
    rule: USM_INVALID_ARGUMENT,
    requires: get_requirements(),
    subcases: named([("null", 0), ("in_no_allocation", 0x1230)])
        .with_requirements(|&address| (address != 0).then(|| revision_from(1))),
);

fn indirect(t: &mut Test, (usm_type, is_listed): (UsmType, bool)) -> TestResult {
    let (kernel, words) = (t.build_kernel(FOLLOW, "follow")?, t.generate_random::<u32>(5));
    let allocate_word =
        |word: &u32| Usm::from_bytes(t.queue(), usm_type, bytemuck::bytes_of(&[0, *word]));
    let allocations = words.iter().map(allocate_word).collect::<Result<Vec<_>, _>>()?;
    let base_addresses: Vec<_> =
        allocations.iter().map(|usm| usm.get_pointer(0) as usize).collect();
    let indirect_access_param = match usm_type {
        UsmType::Host => CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
        UsmType::Device => CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        _ => CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
    };
    match is_listed {
        true => kernel.set_exec_info(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, &base_addresses)?,
        false => kernel.set_exec_info(indirect_access_param, &[CL_TRUE])?,
    }
    let addresses: Vec<_> = allocations.iter().map(|usm| usm.get_pointer(4) as u64).collect();
    expect_indirect_loads(t, &kernel, &addresses, &words)?;
    allocations.iter().zip(words).try_for_each(|(usm, word)| {
        t.expect_eq(
            "an allocation that kernel follow wrote",
            &usm.read()?,
            bytemuck::bytes_of(&[0, !word]),
        )
    })
}
register!(
    indirect,
    rule: USM_INDIRECT,
    requires: get_requirements(),
    subcases: UsmType::list_driver_allocated().cross(named([("listed", true), ("any", false)])),
);

fn atomics(t: &mut Test, usm_type: UsmType) -> TestResult {
    const WORK_ITEM_COUNT: usize = 1 << 14;
    let kernel = t.build_kernel(kernel_file!("extensions/count.cl"), "count")?;
    let expect_count = |range: Range| {
        let counter = Usm::from_bytes(t.queue(), usm_type, &5u32.to_ne_bytes())?;
        counter.set_as_argument(&kernel, 0, 0)?;
        t.launch(&kernel, range, &[])?;
        let actual: u32 = bytemuck::pod_read_unaligned(&counter.read()?);
        t.expect_value("counter of kernel count", actual, range.global[0] as u32 + 5)
    };
    let local_size = groups::fit_local_size(t, &kernel, &[256])?[0];
    expect_count(Range::new([local_size]).local([local_size]))?;
    t.check_rule(USM_ATOMICS_ACROSS_GROUPS, || expect_count(Range::new([WORK_ITEM_COUNT])))
}
register!(
    atomics,
    rule: USM_ATOMICS,
    requires: get_requirements(),
    subcases: UsmType::list_all().with_requirements(|usm_type| {
        let name = format!("atomics in {}", usm_type.requirement().name());
        let param = usm_type.get_capabilities_param();
        [capability(name, param, CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL)]
    }),
);
