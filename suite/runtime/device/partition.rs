//! Sub-devices.

use crate::runtime::buffer::SCRAMBLE;
use clvet_cl::format::AffinityDomain;
use clvet_cl::raw::{clReleaseDevice, clRetainDevice};
use clvet_framework::memory::{ShadowMemory, Storage};
use clvet_framework::platform::{
    DevicePair, InfoParam, PartitionProperty, PropertyList, SubDevice, create_sub_devices,
    create_two_sub_devices, expect_reference_counts, get_compute_unit_count,
    get_max_sub_device_count, param, partitionable,
};
use clvet_framework::prelude::*;

rules! {
    /// An equal partition creates as many sub-devices of the given number of compute units as fit,
    /// each with the device as its parent.
    PARTITION_EQUALLY: api("CL_DEVICE_PARTITION_EQUALLY", V1_2);
    /// A partition by counts creates a sub-device with each given number of compute units, each
    /// with the partitioned device as its parent.
    PARTITION_BY_COUNTS: api("CL_DEVICE_PARTITION_BY_COUNTS", V1_2);
    /// A device with this scheme lists affinity domains, and each either gives
    /// `CL_DEVICE_PARTITION_FAILED` or divides its compute units among sub-devices that report the
    /// domain used.
    PARTITION_BY_DOMAIN: api("CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN", V1_2);
    /// `CL_DEVICE_PARTITION_TYPE` of a sub-device is the list of properties that created it.
    PARTITION_TYPE: api("CL_DEVICE_PARTITION_TYPE", V1_2).query();
    /// A sub-device reports the platform, the version, the extensions and the capabilities of its
    /// root device.
    PARTITION_INHERITS: api("clGetDeviceInfo", V1_2).query().open("The text says that a sub-device should report the values of its root device, not that it must.");
    /// A retain adds 1 to the reference count of a sub-device and a release subtracts 1, while that
    /// of a root device stays 1.
    PARTITION_REFERENCES: api("clRetainDevice", V1_2).query();
    /// A sub-device has contexts, queues and programs, and runs kernels, like a root device.
    PARTITION_RUNS_COMMANDS: api("clCreateSubDevices", V1_2);
    /// A queue still runs kernels after the application has released its sub-device.
    PARTITION_OUTLIVES_RELEASE: api("clReleaseDevice", V1_2);
}

const EQUALLY: PartitionProperty = CL_DEVICE_PARTITION_EQUALLY;
const BY_COUNTS: PartitionProperty = CL_DEVICE_PARTITION_BY_COUNTS;
const BY_DOMAIN: PartitionProperty = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;

/// Expects sub-devices of `parent` with these numbers of compute units, in any order.
fn expect_sub_devices(
    t: &Test,
    parent: &Device,
    sub_devices: &[SubDevice],
    mut sizes: Vec<PartitionProperty>,
) -> TestResult {
    for sub_device in sub_devices {
        let parent_query = sub_device.get_info(CL_DEVICE_PARENT_DEVICE);
        t.expect_query_value("CL_DEVICE_PARENT_DEVICE", parent_query, parent.raw() as usize)?;
    }
    let mut actual = sub_devices
        .iter()
        .map(|sub_device| get_compute_unit_count(sub_device))
        .collect::<Result<Vec<_>, _>>()?;
    [&mut actual, &mut sizes].into_iter().for_each(|list| list.sort());
    t.expect_value("the sorted CL_DEVICE_MAX_COMPUTE_UNITS of the sub-devices", actual, sizes)
}

fn equally(t: &mut Test, smallest: bool) -> TestResult {
    let (device, unit_count) = (t.device(), get_compute_unit_count(t.device())?);
    let max_count = get_max_sub_device_count(device)?;
    let size = if smallest { (unit_count + max_count - 1) / max_count } else { unit_count / 2 };
    let sub_devices = create_sub_devices(device, &[EQUALLY, size, 0])?;
    expect_sub_devices(t, device, &sub_devices, vec![size; (unit_count / size) as usize])
}
register!(
    equally,
    rule: PARTITION_EQUALLY,
    requires: [partitionable(EQUALLY)],
    subcases: named([("smallest", true), ("halves", false)]),
    cost: 20,
);

fn by_counts(t: &mut Test, uses_all_units: bool) -> TestResult {
    let counts =
        if uses_all_units { vec![get_compute_unit_count(t.device())? - 1, 1] } else { vec![1] };
    let sub_devices = create_sub_devices(t.device(), &[&[BY_COUNTS], &*counts, &[0, 0]].concat())?;
    expect_sub_devices(t, t.device(), &sub_devices, counts)
}
register!(
    by_counts,
    rule: PARTITION_BY_COUNTS,
    requires: [partitionable(BY_COUNTS)],
    subcases: named([("all_units", true), ("one_unit", false)]),
    cost: 20,
);

fn by_affinity_domain(t: &mut Test) -> TestResult {
    const NEXT: PartitionProperty =
        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as PartitionProperty;
    let device = t.device();
    let listed = param!(CL_DEVICE_PARTITION_AFFINITY_DOMAIN).query_unsigned(device)?;
    let listed = listed as PartitionProperty;
    t.expect(listed != 0, || "CL_DEVICE_PARTITION_AFFINITY_DOMAIN is 0".into())?;
    for domain in (0..6).map(|bit| 1 << bit).filter(|domain| listed & domain != 0) {
        let sub_devices = match create_sub_devices(device, &[BY_DOMAIN, domain, 0]) {
            Err(error) if error.code() == Some(CL_DEVICE_PARTITION_FAILED) => continue,
            sub_devices => sub_devices?,
        };
        let unit_counts = sub_devices.iter().map(|sub_device| get_compute_unit_count(sub_device));
        let total_count: PartitionProperty = unit_counts.sum::<Result<_, _>>()?;
        let max_count = get_compute_unit_count(device)?;
        t.expect(total_count <= max_count, || {
            format!(
                "CL_DEVICE_MAX_COMPUTE_UNITS of the sub-devices of {} sums to {total_count}, \
                 expected at most {max_count}",
                AffinityDomain(domain as u64)
            )
        })?;
        for sub_device in &sub_devices {
            let properties =
                sub_device.get_info(CL_DEVICE_PARTITION_TYPE).read_list::<PartitionProperty>()?;
            let is_used = |used: PartitionProperty| {
                if domain == NEXT { [1, 2, 4, 8, 16].contains(&used) } else { used == domain }
            };
            t.expect(matches!(*properties, [BY_DOMAIN, used, ..] if is_used(used)), || {
                let (actual, domain) =
                    (PropertyList::from(&*properties), AffinityDomain(domain as u64));
                format!("CL_DEVICE_PARTITION_TYPE is {actual:?} after a partition by {domain}")
            })?;
        }
    }
    Ok(())
}
register!(by_affinity_domain, rule: PARTITION_BY_DOMAIN, requires: [partitionable(BY_DOMAIN)], cost: 20);

fn partition_type(t: &mut Test, scheme: PartitionProperty) -> TestResult {
    let properties = match scheme {
        EQUALLY => vec![EQUALLY, get_compute_unit_count(t.device())? / 2, 0],
        _ => vec![BY_COUNTS, 1, 1, 0, 0],
    };
    create_sub_devices(t.device(), &properties)?.iter().try_for_each(|sub_device| {
        let actual = t.query_list::<PartitionProperty>(
            "CL_DEVICE_PARTITION_TYPE",
            sub_device.get_info(CL_DEVICE_PARTITION_TYPE),
        )?;
        // The terminator of the counts may also terminate the list.
        let one_terminator = scheme == BY_COUNTS && actual == properties[..4];
        t.expect(actual == properties || one_terminator, || {
            let [actual, expected] = [&*actual, &*properties].map(PropertyList::from);
            format!("CL_DEVICE_PARTITION_TYPE is {actual:?}, expected {expected:?}")
        })
    })
}
register!(
    partition_type,
    rule: PARTITION_TYPE,
    subcases: named([("equally", EQUALLY), ("by_counts", BY_COUNTS)])
        .with_requirements(|&scheme| [partitionable(scheme)]),
    cost: 20,
);

const INHERITED: [InfoParam; 8] = [
    param!(CL_DEVICE_PLATFORM),
    param!(CL_DEVICE_VENDOR_ID),
    param!(CL_DEVICE_VERSION),
    param!(CL_DEVICE_EXTENSIONS),
    param!(CL_DEVICE_IMAGE_SUPPORT),
    param!(CL_DEVICE_MEM_BASE_ADDR_ALIGN),
    param!(CL_DEVICE_LOCAL_MEM_SIZE),
    param!(CL_DEVICE_SINGLE_FP_CONFIG),
];

fn inherits(t: &mut Test, InfoParam { name, id }: InfoParam) -> TestResult {
    let sub_devices = create_two_sub_devices(t.device())?;
    t.expect_eq(
        name,
        &t.query_info(name, sub_devices[1].get_info(id))?,
        &t.device().get_info(id).read_list()?,
    )
}
register!(
    inherits,
    rule: PARTITION_INHERITS,
    requires: [DevicePair::SubDevices.requirement()],
    subcases: labelled(INHERITED, InfoParam::format_label),
    cost: 20,
);

/// A sub-device that reports that it can be partitioned again becomes the parent of the new ones.
fn nested(t: &mut Test) -> TestResult {
    let parents = create_sub_devices(t.device(), &[BY_COUNTS, 2, 0, 0])?;
    let schemes =
        parents[0].get_info(CL_DEVICE_PARTITION_PROPERTIES).read_list::<PartitionProperty>()?;
    if !schemes.contains(&BY_COUNTS) || get_max_sub_device_count(&parents[0])? < 2 {
        return t.expect_value(
            "CL_DEVICE_MAX_COMPUTE_UNITS of the sub-device",
            get_compute_unit_count(&parents[0])?,
            2,
        );
    }
    expect_sub_devices(t, &parents[0], &create_two_sub_devices(&parents[0])?, vec![1, 1])
}
register!(nested, rule: PARTITION_BY_COUNTS, requires: [partitionable(BY_COUNTS)], cost: 20);

fn references(t: &mut Test, is_root: bool) -> TestResult {
    let sub_devices = if is_root { Vec::new() } else { create_two_sub_devices(t.device())? };
    let device = sub_devices.first().map_or(t.device(), |sub_device| sub_device);
    let (count, step) = (device.get_info(CL_DEVICE_REFERENCE_COUNT), u32::from(!is_root));
    // SAFETY: the device is live.
    unsafe {
        expect_reference_counts(t, device.raw(), count, [clRetainDevice, clReleaseDevice], step)
    }
}
register!(
    references,
    rule: PARTITION_REFERENCES,
    subcases: named([("root", true), ("sub_device", false)])
        .with_requirements(|is_root| (!is_root).then(|| DevicePair::SubDevices.requirement())),
    cost: 20,
);

fn runs_commands(t: &mut Test, released_early: bool) -> TestResult {
    // A release may crash a faulty driver at any later time, so it retires the worker or is
    // omitted.
    let sub_devices = clvet_core::leak(create_two_sub_devices(t.device())?);
    if released_early {
        t.retire_worker();
    }
    let queue = Queue::new(&Context::new(&sub_devices[1])?, 0)?;
    t.expect_query_value(
        "CL_QUEUE_DEVICE",
        queue.get_info(CL_QUEUE_DEVICE),
        sub_devices[1].raw() as usize,
    )?;
    let mut memory = ShadowMemory::with_queues(t, SCRAMBLE, vec![queue]);
    let buffer = memory.allocate(Storage::Device, 1021)?;
    memory.run_kernel(buffer.full_span(), buffer.full_span())?;
    memory.verify()?;
    sub_devices.retain(|_| !released_early);
    memory.run_kernel(buffer.full_span(), buffer.full_span())?;
    memory.verify()
}
register!(
    runs_commands,
    rule: PARTITION_RUNS_COMMANDS,
    requires: [DevicePair::SubDevices.requirement(), requirement::compiler()],
    subcases: named([("kept", false), ("released_early", true)])
        .with_rule(&["released_early"], PARTITION_OUTLIVES_RELEASE),
    cost: 600,
);
