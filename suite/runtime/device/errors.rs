//! The errors of querying, retaining, releasing and partitioning devices.

use clvet_cl::{Object, ObjectKind};
use clvet_framework::negative::*;
use clvet_framework::platform::{
    DevicePair, PartitionProperty, create_sub_devices, get_compute_unit_count, get_foreign_device,
    get_max_sub_device_count, partitionable,
};
use clvet_framework::prelude::*;

rules! {
    /// `clCreateSubDevices` returns `CL_INVALID_VALUE`, `CL_DEVICE_PARTITION_FAILED` or
    /// `CL_INVALID_DEVICE_PARTITION_COUNT` for a scheme that the device does not list.
    PARTITION_UNLISTED_SCHEME: api("clCreateSubDevices", V1_2).validation();
}

fn query() -> NegativeTestTable<clGetDeviceInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetDeviceInfo { device: s.device().raw(), param_name: CL_DEVICE_TYPE, ..default() })
    })
    .query_rows(CL_INVALID_DEVICE)
}
register_negative_tests!(query, spec: spec::api("clGetDeviceInfo", V1_0), cost: 20);

fn retain() -> NegativeTestTable<clRetainDevice> {
    NegativeTestTable::new(|s| Ok(clRetainDevice { device: s.device().raw() }))
        .null_row("null_device", CL_INVALID_DEVICE)
}
register_negative_tests!(retain, spec: spec::api("clRetainDevice", V1_2), cost: 20);

fn release() -> NegativeTestTable<clReleaseDevice> {
    NegativeTestTable::new(|s| Ok(clReleaseDevice { device: s.device().raw() }))
        .null_row("null_device", CL_INVALID_DEVICE)
}
register_negative_tests!(release, spec: spec::api("clReleaseDevice", V1_2), cost: 20);

fn create_valid_partition(s: &CallFixture) -> Result<clCreateSubDevices, TestError> {
    let capacity = get_compute_unit_count(s.device())? as usize + 2;
    let out_devices = s.allocate_list::<cl_device_id>(&vec![null_mut(); capacity]);
    s.add_cleanup(move |succeeded| {
        // SAFETY: the fixture still owns the list, and a successful call stored two devices in it.
        let adopt = |index: usize| unsafe {
            Object::adopt(ObjectKind::Device, "clCreateSubDevices", *out_devices.add(index))
        };
        (0..if succeeded { 2 } else { 0 }).try_for_each(|index| adopt(index).map(drop))
    });
    Ok(clCreateSubDevices {
        in_device: s.device().raw(),
        properties: s.allocate_list(&[CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0]),
        num_devices: capacity as cl_uint,
        out_devices,
        ..default()
    })
}

fn allocate_counts(s: &CallFixture, counts: &[PartitionProperty]) -> *const PartitionProperty {
    s.allocate_list(&[&[CL_DEVICE_PARTITION_BY_COUNTS], counts, &[0, 0]].concat())
}

fn partition() -> NegativeTestTable<clCreateSubDevices> {
    const INVALID_COUNT: cl_int = CL_INVALID_DEVICE_PARTITION_COUNT;
    const IMPOSSIBLE_PARTITION: [cl_int; 3] =
        [CL_DEVICE_PARTITION_FAILED, INVALID_COUNT, CL_INVALID_VALUE];
    const EQUALLY: PartitionProperty = CL_DEVICE_PARTITION_EQUALLY;
    NegativeTestTable::new(create_valid_partition)
        .null_row("null_device", CL_INVALID_DEVICE)
        .row("null_properties", "`properties` is NULL", CL_INVALID_VALUE, |c, _| {
            c.properties = null()
        })
        .row("no_scheme", "`properties` is empty", CL_INVALID_VALUE, |c, s| {
            c.properties = s.allocate_list(&[0; 4])
        })
        .row("unknown_scheme", "`properties` names an unknown scheme", CL_INVALID_VALUE, |c, s| {
            c.properties = s.allocate_list(&[0x7fff_fff0, 1, 0, 0])
        })
        .row(
            "unknown_domain",
            "`properties` names an unknown affinity domain",
            CL_INVALID_VALUE,
            |c, s| {
                c.properties =
                    s.allocate_list(&[CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 1 << 30, 0])
            },
        )
        .row(
            "too_little_room",
            "`num_devices` is less than the number of sub-devices",
            CL_INVALID_VALUE,
            |c, _| c.num_devices = 1,
        )
        .row("negative_count", "a count is negative", INVALID_COUNT, |c, s| {
            c.properties = allocate_counts(s, &[-1])
        })
        .try_row(
            "count_too_large",
            "a count exceeds `CL_DEVICE_MAX_COMPUTE_UNITS`",
            INVALID_COUNT,
            |c, s| {
                set(
                    &mut c.properties,
                    allocate_counts(s, &[get_compute_unit_count(s.device())? + 1]),
                )
            },
        )
        .try_row(
            "total_too_large",
            "the sum of the counts exceeds `CL_DEVICE_MAX_COMPUTE_UNITS`",
            INVALID_COUNT,
            |c, s| {
                set(
                    &mut c.properties,
                    allocate_counts(s, &[get_compute_unit_count(s.device())?, 1]),
                )
            },
        )
        .try_row(
            "too_many_counts",
            "there are more counts than `CL_DEVICE_PARTITION_MAX_SUB_DEVICES`",
            INVALID_COUNT,
            |c, s| {
                set(
                    &mut c.properties,
                    allocate_counts(
                        s,
                        &vec![1; get_max_sub_device_count(s.device())? as usize + 1],
                    ),
                )
            },
        )
        .try_row(
            "one_unit_in_two",
            "a device of one compute unit is partitioned in two",
            IMPOSSIBLE_PARTITION,
            |c, s| set(&mut c.in_device, get_foreign_device(s, DevicePair::SubDevices)?),
        )
        .row(
            "equal_parts_of_nothing",
            "the size of equal parts is 0",
            IMPOSSIBLE_PARTITION,
            |c, s| c.properties = s.allocate_list(&[EQUALLY, 0, 0]),
        )
        .with_requirements(partitionable(EQUALLY))
        .try_row(
            "equal_parts_too_large",
            "the size of equal parts exceeds `CL_DEVICE_MAX_COMPUTE_UNITS`",
            IMPOSSIBLE_PARTITION,
            |c, s| {
                set(
                    &mut c.properties,
                    s.allocate_list(&[EQUALLY, get_compute_unit_count(s.device())? + 1, 0]),
                )
            },
        )
        .with_requirements(partitionable(EQUALLY))
}
register_negative_tests!(partition, spec: spec::api("clCreateSubDevices", V1_2), requires: [DevicePair::SubDevices.requirement()], cost: 20);

fn unlisted_scheme(t: &mut Test, properties: [PartitionProperty; 5]) -> TestResult {
    let error = create_sub_devices(t.device(), &properties).err();
    let code = error.and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
    let allowed = [CL_INVALID_VALUE, CL_DEVICE_PARTITION_FAILED, CL_INVALID_DEVICE_PARTITION_COUNT];
    t.expect_code("clCreateSubDevices", code, &allowed)
}
register!(
    unlisted_scheme,
    rule: PARTITION_UNLISTED_SCHEME,
    subcases: named([
        ("by_counts", [CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0]),
        ("by_affinity_domain", [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 1, 0, 0, 0]),
    ])
    .with_requirements(|&[scheme, ..]| [without_scheme(scheme)]),
    cost: 20,
);

fn without_scheme(scheme: PartitionProperty) -> Requirement {
    Requirement::new(format!("a device without the partition scheme {scheme:#x}"), move |device| {
        Ok(!device
            .get_info(CL_DEVICE_PARTITION_PROPERTIES)
            .read_list::<PartitionProperty>()?
            .contains(&scheme))
    })
}
