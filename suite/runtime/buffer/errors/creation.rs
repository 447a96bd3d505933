//! The errors of creating, counting and querying buffers.

use super::{LEN, UNKNOWN_FLAG};
use clvet_cl::ObjectKind;
use clvet_cl::format::MemFlags;
use clvet_framework::memory::{MemoryFixtures, SvmGranularity, get_base_address_alignment};
use clvet_framework::negative::*;
use clvet_framework::platform::{BalancedReferences, ignore_destruction};
use clvet_framework::prelude::*;

/// The codes of a failed allocation, which a size above the limit may cause too.
const ALLOCATION_CODES: [cl_int; 3] =
    [CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY];

const EXCLUSIVE_FLAGS: [(&str, cl_mem_flags); 6] = [
    ("read_write_and_read_only", CL_MEM_READ_WRITE | CL_MEM_READ_ONLY),
    ("read_write_and_write_only", CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY),
    ("read_only_and_write_only", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
    ("host_reads_and_writes", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY),
    ("host_reads_and_none", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
    ("host_writes_and_none", CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS),
];

/// `since` is the version from which the entry point must reject invalid `flags`.
fn add_invalid_flag_rows<C: Call + Default>(
    table: NegativeTestTable<C>,
    since: Version,
    flags: fn(&mut C) -> &mut cl_mem_flags,
) -> NegativeTestTable<C> {
    let add_row = |table: NegativeTestTable<C>, label, condition: &str, invalid_flags| {
        table
            .try_row(label, condition, CL_INVALID_VALUE, move |c, _| set(flags(c), invalid_flags))
            .since(since)
    };
    let mut table = add_row(table, "unknown_flag", "`flags` has an undefined bit", UNKNOWN_FLAG);
    for (label, invalid_flags) in EXCLUSIVE_FLAGS {
        table = add_row(
            table,
            label,
            &format!("`flags` is {}", MemFlags(invalid_flags)),
            invalid_flags,
        );
    }
    let condition = "`flags` has CL_MEM_KERNEL_READ_AND_WRITE";
    add_row(table, "kernel_read_and_write", condition, CL_MEM_KERNEL_READ_AND_WRITE).since(V3_1)
}

/// The rows of both entry points that create a buffer.
macro_rules! creation_table {
    ($name:ident) => {{
        let create_call = |s: &CallFixture, flags, host_ptr| {
            Ok($name { context: s.context().raw(), flags, size: LEN, host_ptr, ..default() })
        };
        let table = NegativeTestTable::new(move |s| create_call(s, 0, null_mut()));
        add_invalid_flag_rows(table, V1_2, |c| &mut c.flags)
            .null_row("null_context", CL_INVALID_CONTEXT)
            .row("no_bytes", "`size` is 0", CL_INVALID_BUFFER_SIZE, |c, _| c.size = 0)
            .row("largest_size", "`size` is SIZE_MAX", CL_INVALID_BUFFER_SIZE, |c, _| {
                c.size = usize::MAX
            })
            .since(V3_0)
            .with_advisory_codes(ALLOCATION_CODES)
            .try_row(
                "above_the_limit",
                "`size` exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                CL_INVALID_BUFFER_SIZE,
                |c, s| {
                    let limit =
                        s.device().get_info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).read_value::<u64>()?;
                    set(&mut c.size, usize::try_from(limit + 1).unwrap_or(usize::MAX))
                },
            )
            .since(V3_0)
            .with_advisory_codes(ALLOCATION_CODES)
            .row(
                "use_without_pointer",
                "`host_ptr` is NULL with CL_MEM_USE_HOST_PTR",
                CL_INVALID_HOST_PTR,
                |c, _| c.flags = CL_MEM_USE_HOST_PTR,
            )
            .with_advisory_codes(CL_INVALID_VALUE)
            .row(
                "copy_without_pointer",
                "`host_ptr` is NULL with CL_MEM_COPY_HOST_PTR",
                CL_INVALID_HOST_PTR,
                |c, _| c.flags = CL_MEM_COPY_HOST_PTR,
            )
            .with_advisory_codes(CL_INVALID_VALUE)
            .with_valid_call(move |s| create_call(s, CL_MEM_COPY_HOST_PTR, s.allocate_host(LEN)))
            .row(
                "pointer_without_flag",
                "`host_ptr` is not NULL and `flags` is 0",
                CL_INVALID_HOST_PTR,
                |c, _| c.flags = 0,
            )
            .row(
                "pointer_with_alloc",
                "`host_ptr` is not NULL and `flags` is CL_MEM_ALLOC_HOST_PTR",
                CL_INVALID_HOST_PTR,
                |c, _| c.flags = CL_MEM_ALLOC_HOST_PTR,
            )
            .row(
                "copy_and_use",
                "`flags` has CL_MEM_COPY_HOST_PTR and CL_MEM_USE_HOST_PTR",
                CL_INVALID_VALUE,
                |c, _| c.flags |= CL_MEM_USE_HOST_PTR,
            )
            .row(
                "alloc_and_use",
                "`flags` has CL_MEM_ALLOC_HOST_PTR and CL_MEM_USE_HOST_PTR",
                CL_INVALID_VALUE,
                |c, _| c.flags = CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR,
            )
            .with_valid_call(move |s| create_call(s, CL_MEM_USE_HOST_PTR, s.allocate_svm(LEN)?))
            .row(
                "larger_than_its_svm",
                "`size` exceeds the SVM allocation at `host_ptr`",
                CL_INVALID_BUFFER_SIZE,
                |c, _| c.size = 2 * LEN + 1,
            )
            .since(V3_0)
            .with_requirements(SvmGranularity::Coarse.requirement())
            .with_valid_call(move |s| create_call(s, 0, null_mut()))
    }};
}

fn create() -> NegativeTestTable<clCreateBuffer> {
    creation_table!(clCreateBuffer)
}
register_negative_tests!(create, spec: spec::api("clCreateBuffer", V1_0));

fn create_with_properties() -> NegativeTestTable<clCreateBufferWithProperties> {
    creation_table!(clCreateBufferWithProperties).row(
        "unknown_property",
        "`properties` has an undefined name",
        CL_INVALID_PROPERTY,
        |c, s| c.properties = s.allocate_list(&[0x7fff_fff0, 1, 0]),
    )
}
register_negative_tests!(create_with_properties, spec: spec::api("clCreateBufferWithProperties", V3_0), requires: [requirement::version(3, 0)]);

fn allocate_region(s: &CallFixture, origin: usize, size: usize) -> *const c_void {
    s.allocate_list(&[origin, size]).cast()
}

fn create_sub_buffer_call(
    s: &CallFixture,
    flags: cl_mem_flags,
) -> Result<clCreateSubBuffer, TestError> {
    Ok(clCreateSubBuffer {
        buffer: s.create_buffer(flags, 2 * get_base_address_alignment(s.device())? + LEN)?,
        buffer_create_type: CL_BUFFER_CREATE_TYPE_REGION,
        buffer_create_info: allocate_region(s, 0, LEN),
        ..default()
    })
}

/// The flags of a parent, and flags that would widen its access.
const WIDER_ACCESS_FLAGS: [(&str, cl_mem_flags, cl_mem_flags); 8] = [
    ("read_write_in_read_only", CL_MEM_READ_ONLY, CL_MEM_READ_WRITE),
    ("write_only_in_read_only", CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY),
    ("read_write_in_write_only", CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE),
    ("read_only_in_write_only", CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY),
    ("host_reads_in_host_writes", CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY),
    ("host_writes_in_host_reads", CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY),
    ("host_reads_in_host_none", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY),
    ("host_writes_in_host_none", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY),
];

/// An origin and a size, given the alignment.
type RegionFunction = fn(usize) -> (usize, usize);

const INVALID_REGIONS: [(&str, &str, cl_int, RegionFunction); 6] = [
    ("no_bytes", "the size of the region is 0", CL_INVALID_BUFFER_SIZE, |_| (0, 0)),
    ("past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |alignment| {
        (2 * alignment, LEN + 1)
    }),
    ("origin_past_the_end", "the region starts outside `buffer`", CL_INVALID_VALUE, |alignment| {
        (64 * alignment, 1)
    }),
    ("wrapping_origin", "the end of the region overflows size_t", CL_INVALID_VALUE, |alignment| {
        (alignment.wrapping_neg(), alignment + 1)
    }),
    ("origin_of_one", "the origin of the region is 1", CL_MISALIGNED_SUB_BUFFER_OFFSET, |_| {
        (1, LEN)
    }),
    (
        "half_aligned_origin",
        "the origin of the region is half of CL_DEVICE_MEM_BASE_ADDR_ALIGN",
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        |alignment| (alignment / 2, LEN),
    ),
];

fn create_sub_buffer() -> NegativeTestTable<clCreateSubBuffer> {
    let table = add_invalid_flag_rows(
        NegativeTestTable::new(|s| create_sub_buffer_call(s, 0)),
        V3_1,
        |c| &mut c.flags,
    )
    .null_row("null_buffer", CL_INVALID_MEM_OBJECT)
    .try_row("of_a_sub_buffer", "`buffer` is a sub-buffer", CL_INVALID_MEM_OBJECT, |c, s| {
        set(&mut c.buffer, s.create_interior_sub_buffer(LEN)?)
    })
    .try_row("of_an_image", "`buffer` is an image", CL_INVALID_MEM_OBJECT, |c, s| {
        set(&mut c.buffer, s.create_small_image()?)
    })
    .with_advisory_codes(CL_INVALID_VALUE)
    .with_requirements(requirement::images())
    .row("use_host_ptr", "`flags` has CL_MEM_USE_HOST_PTR", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_USE_HOST_PTR
    })
    .row("alloc_host_ptr", "`flags` has CL_MEM_ALLOC_HOST_PTR", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_ALLOC_HOST_PTR
    })
    .row("copy_host_ptr", "`flags` has CL_MEM_COPY_HOST_PTR", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_COPY_HOST_PTR
    })
    .row("unknown_type", "`buffer_create_type` is undefined", CL_INVALID_VALUE, |c, _| {
        c.buffer_create_type = 0x7fff_fff0
    })
    .row("null_region", "`buffer_create_info` is NULL", CL_INVALID_VALUE, |c, _| {
        c.buffer_create_info = null()
    });
    let table =
        INVALID_REGIONS.into_iter().fold(table, |table, (label, condition, code, get_region)| {
            table.try_row(label, condition, code, move |c, s| {
                let (origin, size) = get_region(get_base_address_alignment(s.device())?);
                set(&mut c.buffer_create_info, allocate_region(s, origin, size))
            })
        });
    let table = table.select_row("no_bytes").with_advisory_codes(CL_INVALID_VALUE);
    WIDER_ACCESS_FLAGS.into_iter().fold(table, |table, (label, parent, flags)| {
        table.with_valid_call(move |s| create_sub_buffer_call(s, parent)).try_row(
            label,
            &format!("`buffer` has {} and `flags` is {}", MemFlags(parent), MemFlags(flags)),
            CL_INVALID_VALUE,
            move |c, _| set(&mut c.flags, flags),
        )
    })
}
register_negative_tests!(create_sub_buffer, spec: spec::api("clCreateSubBuffer", V1_1));

fn query() -> NegativeTestTable<clGetMemObjectInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetMemObjectInfo {
            memobj: s.create_buffer(0, LEN)?,
            param_name: CL_MEM_SIZE,
            ..default()
        })
    })
    .query_rows(CL_INVALID_MEM_OBJECT)
}
register_negative_tests!(query, spec: spec::api("clGetMemObjectInfo", V1_0));

fn retain() -> NegativeTestTable<clRetainMemObject> {
    NegativeTestTable::new(|s| {
        Ok(clRetainMemObject {
            memobj: s.prepare_retain(ObjectKind::Memory, s.create_buffer(0, LEN)?),
        })
    })
    .null_row("null_object", CL_INVALID_MEM_OBJECT)
}
register_negative_tests!(retain, spec: spec::api("clRetainMemObject", V1_0));

fn release() -> NegativeTestTable<clReleaseMemObject> {
    NegativeTestTable::new(|s| {
        Ok(clReleaseMemObject {
            memobj: s.prepare_release(ObjectKind::Memory, s.create_buffer(0, LEN)?)?,
        })
    })
    .null_row("null_object", CL_INVALID_MEM_OBJECT)
}
register_negative_tests!(release, spec: spec::api("clReleaseMemObject", V1_0));

fn set_destructor() -> NegativeTestTable<clSetMemObjectDestructorCallback> {
    NegativeTestTable::new(|s| {
        let (memobj, pfn_notify) = (s.create_buffer(0, LEN)?, Some(ignore_destruction as _));
        Ok(clSetMemObjectDestructorCallback { memobj, pfn_notify, ..default() })
    })
    .null_row("null_object", CL_INVALID_MEM_OBJECT)
    .row("null_callback", "`pfn_notify` is NULL", CL_INVALID_VALUE, |c, _| c.pfn_notify = None)
}
register_negative_tests!(set_destructor, spec: spec::api("clSetMemObjectDestructorCallback", V1_1));
