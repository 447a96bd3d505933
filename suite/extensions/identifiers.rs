//! Identifiers of devices: cl_khr_device_uuid and cl_khr_pci_bus_info.

use clvet_cl::format::Enum;
use clvet_framework::platform::{get_device_ids, second_root_device};
use clvet_framework::prelude::*;

rules! {
    /// Each query of the UUID of a device or of its driver stores the same 16 bytes.
    UUID_CONSTANT: api("CL_DEVICE_UUID_KHR", V1_0).query();
    /// No two root devices of a platform have the same `CL_DEVICE_UUID`.
    UUID_UNIQUE: api("CL_DEVICE_UUID_KHR", V1_0).query().open(
        "A UUID is the same in all driver APIs, so two OpenCL devices on the same hardware may \
         share one."
    );
    /// If the LUID is valid, each query of it stores the same 8 bytes, and `CL_DEVICE_NODE_MASK`
    /// has exactly one bit.
    UUID_NODE_MASK: api("CL_DEVICE_LUID_KHR", V1_0).query();
    /// Each query of `CL_DEVICE_PCI_BUS_INFO_KHR` stores the same PCI address, whose bus and
    /// function are below 256 and whose device is below 32.
    PCI_BUS_INFO_ADDRESS: api("cl_device_pci_bus_info_khr", V1_0).query();
}

fn has_uuid() -> Requirement {
    requirement::version(3, 1).or(requirement::extension("cl_khr_device_uuid"))
}

fn has_valid_luid() -> Requirement {
    Requirement::new("a valid LUID", |device| {
        Ok(device.get_info(CL_DEVICE_LUID_VALID).read_value::<cl_bool>()? != 0)
    })
}

/// Expects the same value of `param` whatever `param_value` held before, which a partial write
/// would leave.
fn expect_constant_value<const N: usize>(t: &Test, param: cl_device_info) -> TestResult {
    let [first, second] = [0x00, 0xff].map(|fill_byte| {
        let mut bytes = [fill_byte; N];
        t.device().get_info(param).read_into(Some(&mut bytes), None).map(|()| bytes)
    });
    t.expect_eq(&format!("{} in a second query", Enum(param)), &second?, &first?)
}

fn uuid_is_steady(t: &mut Test, param: cl_device_info) -> TestResult {
    expect_constant_value::<16>(t, param)
}
register!(
    uuid_is_steady,
    rule: UUID_CONSTANT,
    requires: [has_uuid()],
    subcases: named([("device", CL_DEVICE_UUID), ("driver", CL_DRIVER_UUID)]),
    cost: 20,
);

fn uuid_is_unique(t: &mut Test) -> TestResult {
    let uuid = t.device().get_info(CL_DEVICE_UUID).read_value::<[u8; 16]>()?;
    let mut others = get_device_ids(t.device(), CL_DEVICE_TYPE_ALL)?;
    others.retain(|&id| id != t.device().raw());
    others.into_iter().try_for_each(|id| {
        // SAFETY: root devices are never released.
        let other_uuid =
            unsafe { Device::new(id) }?.get_info(CL_DEVICE_UUID).read_value::<[u8; 16]>();
        t.expect(other_uuid.ok() != Some(uuid), || {
            format!("two devices have the same CL_DEVICE_UUID {uuid:02x?}")
        })
    })
}
register!(
    uuid_is_unique,
    rule: UUID_UNIQUE,
    requires: [has_uuid(), second_root_device()],
    cost: 20,
);

fn node_mask(t: &mut Test) -> TestResult {
    expect_constant_value::<8>(t, CL_DEVICE_LUID)?;
    let mask = t.device().get_info(CL_DEVICE_NODE_MASK).read_value::<cl_uint>()?;
    t.expect(mask.is_power_of_two(), || {
        format!("CL_DEVICE_NODE_MASK is {mask:#x}, expected one bit")
    })
}
register!(
    node_mask,
    rule: UUID_NODE_MASK,
    requires: [
        has_uuid(),
        has_valid_luid(),
    ],
    cost: 20,
);

/// `pci_function` may use the bits of `pci_device` too.
fn pci_bus_info(t: &mut Test) -> TestResult {
    let query = t.device().get_info(CL_DEVICE_PCI_BUS_INFO_KHR);
    let [_, bus, device, function] =
        t.query_value::<[u32; 4]>("CL_DEVICE_PCI_BUS_INFO_KHR", query)?;
    t.expect(bus < 256 && device < 32 && function < 256, || {
        format!(
            "CL_DEVICE_PCI_BUS_INFO_KHR is not a PCI address \
             (pci_bus = {bus}, pci_device = {device}, pci_function = {function})"
        )
    })?;
    expect_constant_value::<16>(t, CL_DEVICE_PCI_BUS_INFO_KHR)
}
register!(
    pci_bus_info,
    rule: PCI_BUS_INFO_ADDRESS,
    requires: [requirement::extension("cl_khr_pci_bus_info")],
    cost: 20,
);
