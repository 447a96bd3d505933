//! cl_intel_unified_shared_memory: allocations and their queries.

mod commands;
mod errors;
mod kernels;

use clvet_cl::ext::*;
use clvet_cl::format::{Enum, UsmAllocFlags, UsmCapabilities};
use clvet_cl::{call, execute_for_pointer, query};
use clvet_framework::extension::requirements::revisions;
use clvet_framework::extension::{Usm, UsmType};
use clvet_framework::negative::default;
use clvet_framework::platform::{InfoParam, param};
use clvet_framework::prelude::*;

rules! {
    /// The capabilities of each type of allocation can be queried as a bitfield, and those of
    /// device allocations include access.
    USM_CAPABILITIES: usm("_new_section_5_x_unified_shared_memory", V1_0).query();
    /// An allocation keeps the `size` bytes that are written to it, and is aligned to `alignment`,
    /// or to the size of the largest type if that is 0.
    USM_ALLOCATE: usm("_allocating_and_freeing_unified_shared_memory", V1_0);
    /// Any address in an allocation reports its type, base, size, flags and device, which is NULL
    /// for a host allocation; other memory reports `CL_MEM_TYPE_UNKNOWN_INTEL`, and 0 for the rest.
    USM_QUERIES: usm("cl_mem_info_intel", V1_0).query();
    /// An allocation can be write-combined, and a shared one can have either initial placement; it
    /// then keeps its contents and reports that flag.
    USM_FLAGS: usm("cl_mem_properties_intel", V1_0);
    /// `clSharedMemAllocINTEL` accepts a null `device`, and the allocation then reports none.
    USM_SHARED_WITHOUT_DEVICE: usm("_shared_allocations", V1_0);
    /// Freeing a null pointer succeeds.
    USM_FREE_NULL: usm("_freeing_allocations", V1_0);
}

const NAME: &str = "cl_intel_unified_shared_memory";

fn extension() -> Requirement {
    requirement::extension(NAME)
}

fn revision_from(minor: u32) -> Requirement {
    revisions(NAME, Revision(1, minor, 0)..Revision(2, 0, 0))
}

/// The size of the device's largest data type.
fn get_max_type_size(t: &Test) -> Result<usize, TestError> {
    Ok(if t.is_supported(requirement::int64())? { 128 } else { 64 })
}

fn capabilities(t: &mut Test, param: InfoParam) -> TestResult {
    let bits = t.query_value::<cl_bitfield>(param.name, t.device().get_info(param.id))?;
    let is_optional = param.id != CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL;
    t.expect(is_optional || bits & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL != 0, || {
        let bits = UsmCapabilities(bits);
        format!("{} ({bits}) lacks CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL", param.name)
    })
}
register!(
    capabilities,
    rule: USM_CAPABILITIES,
    requires: [extension()],
    subcases: named([
        ("host", param!(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL)),
        ("device", param!(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL)),
        ("shared", param!(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL)),
        ("cross_device", param!(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL)),
        ("system", param!(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL)),
    ]),
    cost: 20,
);

fn allocate(t: &mut Test, usm_type: UsmType) -> TestResult {
    let (max_type_size, mut allocations) = (get_max_type_size(t)?, Vec::new());
    let alignments = (0..=max_type_size.ilog2()).map(|power| 1 << power).chain([0; 6]);
    for (alignment, len) in alignments.zip(BOUNDARY_LENGTHS) {
        let (usm, bytes) =
            (Usm::new(t.queue(), usm_type, &[], len, alignment)?, t.generate_random(len));
        let (start, min_alignment) =
            (usm.get_pointer(0), if alignment == 0 { max_type_size } else { alignment as usize });
        t.expect((start as usize).is_multiple_of(min_alignment), || {
            format!(
                "the {usm_type:?} allocation at {start:?} is misaligned \
                 (size = {len}, alignment = {alignment})"
            )
        })?;
        usm.write(&bytes)?;
        allocations.push((usm, bytes));
    }
    let label = format!("the contents of a {usm_type:?} allocation");
    allocations.iter().try_for_each(|(usm, bytes)| t.expect_eq(&label, &usm.read()?, bytes))
}
register!(
    allocate,
    rule: USM_ALLOCATE,
    requires: [extension()],
    subcases: UsmType::list_driver_allocated(),
    cost: 50,
);

#[derive(Clone, Copy, Debug)]
enum Property {
    Type,
    Base,
    Size,
    Device,
    Flags,
}

fn queries(t: &mut Test, (usm_type, property): (UsmType, Property)) -> TestResult {
    const LEN: usize = 5000;
    let [_before, usm, _after] = [(); 3].map(|()| Usm::new(t.queue(), usm_type, &[], LEN, 0));
    let usm = usm?;
    let (expected_type, device) = match usm_type {
        UsmType::Host => (CL_MEM_TYPE_HOST_INTEL, 0),
        UsmType::Device => (CL_MEM_TYPE_DEVICE_INTEL, t.device().raw() as usize),
        UsmType::Shared => (CL_MEM_TYPE_SHARED_INTEL, t.device().raw() as usize),
        UsmType::System => (CL_MEM_TYPE_UNKNOWN_INTEL, 0),
    };
    let (base, size) =
        if usm_type == UsmType::System { (0, 0) } else { (usm.get_pointer(0) as usize, LEN) };
    let param = match property {
        Property::Type => CL_MEM_ALLOC_TYPE_INTEL,
        Property::Base => CL_MEM_ALLOC_BASE_PTR_INTEL,
        Property::Size => CL_MEM_ALLOC_SIZE_INTEL,
        Property::Device => CL_MEM_ALLOC_DEVICE_INTEL,
        Property::Flags => CL_MEM_ALLOC_FLAGS_INTEL as cl_uint,
    };
    [0, 1, LEN - 1].into_iter().try_for_each(|offset| {
        let (label, query) =
            (&format!("{} at offset {offset}", Enum(param)), usm.get_info(offset, param));
        match property {
            Property::Type => t.expect_query_value(label, query, Enum(expected_type)),
            Property::Base => t.expect_query_value(label, query, base),
            Property::Size => t.expect_query_value(label, query, size),
            Property::Device => t.expect_query_value(label, query, device),
            Property::Flags => t.expect_query_value(label, query, UsmAllocFlags(0)),
        }
    })
}
register!(
    queries,
    rule: USM_QUERIES,
    requires: [extension()],
    subcases: UsmType::list_driver_allocated()
        .chain(named([("unknown", UsmType::System)]))
        .cross(variants([
            Property::Type,
            Property::Base,
            Property::Size,
            Property::Device,
            Property::Flags,
        ])),
    cost: 20,
);

fn flags(t: &mut Test, (usm_type, flags): (UsmType, cl_mem_alloc_flags_intel)) -> TestResult {
    let usm = Usm::new(t.queue(), usm_type, &[CL_MEM_ALLOC_FLAGS_INTEL, flags, 0], 256, 0)?;
    let bytes = t.generate_random(256);
    usm.write(&bytes)?;
    t.expect_eq(&format!("the contents of the {usm_type:?} allocation"), &usm.read()?, &bytes)?;
    let query = usm.get_info(0, CL_MEM_ALLOC_FLAGS_INTEL as cl_uint);
    t.expect_query_value("CL_MEM_ALLOC_FLAGS_INTEL", query, UsmAllocFlags(flags))
}
register!(
    flags,
    rule: USM_FLAGS,
    requires: [extension()],
    subcases: UsmType::list_driver_allocated()
        .cross(named([
            ("write_combined", CL_MEM_ALLOC_WRITE_COMBINED_INTEL),
            ("first_on_device", CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL),
            ("first_on_host", CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL),
        ]))
        .filter(|&(usm_type, flags)| {
            usm_type == UsmType::Shared || flags == CL_MEM_ALLOC_WRITE_COMBINED_INTEL
        }),
    cost: 20,
);

fn shared_without_device(t: &mut Test) -> TestResult {
    let context = t.context().raw();
    // SAFETY: the context is live, and the allocation is freed once.
    unsafe {
        let ptr =
            execute_for_pointer(&mut clSharedMemAllocINTEL { context, size: 64, ..default() })?;
        let query = query!(clGetMemAllocInfoINTEL(context, ptr, CL_MEM_ALLOC_DEVICE_INTEL));
        let result = t.expect_query_value("CL_MEM_ALLOC_DEVICE_INTEL", query, 0usize);
        call!(clMemFreeINTEL(context, ptr))?;
        result
    }
}
register!(
    shared_without_device,
    rule: USM_SHARED_WITHOUT_DEVICE,
    requires: [extension(), UsmType::Shared.requirement()],
    cost: 20,
);

fn free_null(t: &mut Test, is_blocking: bool) -> TestResult {
    let context = t.context().raw();
    // SAFETY: the context is live.
    let code = unsafe {
        match is_blocking {
            true => clMemBlockingFreeINTEL { context, ..default() }.call(),
            false => clMemFreeINTEL { context, ..default() }.call(),
        }
    };
    let name = if is_blocking { "clMemBlockingFreeINTEL" } else { "clMemFreeINTEL" };
    t.expect_code(&format!("{name}(ptr = NULL)"), code, &[CL_SUCCESS])
}
register!(
    free_null,
    rule: USM_FREE_NULL,
    requires: [extension()],
    subcases: named([("plain", false), ("blocking", true)]),
    cost: 20,
);
