//! Versions, and the lists that a device reports both with and without them.

use clvet_framework::platform::{
    InfoParam, VERSIONS, expect_numeric_version, expect_same_names, expect_version_string,
    opencl_3_1, param,
};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::not_custom;

rules! {
    /// `CL_DEVICE_VERSION` starts with "OpenCL", a space, a released version and a space.
    DEVICE_VERSION_FORMAT: api("CL_DEVICE_VERSION", V1_0).query();
    /// `CL_DEVICE_NUMERIC_VERSION` has the major and the minor number of `CL_DEVICE_VERSION`.
    DEVICE_NUMERIC_VERSION: api("CL_DEVICE_NUMERIC_VERSION", V3_0).query();
    /// `CL_DEVICE_OPENCL_C_VERSION` starts with "OpenCL C", a space, a version and a space, and
    /// that version is at least 1.2, or 2.0 on a device of OpenCL 2.
    DEVICE_OPENCL_C_VERSION: api("CL_DEVICE_OPENCL_C_VERSION", V1_1).query();
    /// `CL_DEVICE_OPENCL_C_ALL_VERSIONS` has entries named "OpenCL C" for 1.0, 1.1, 1.2, each 3.x
    /// up to the device's version, and `CL_DEVICE_OPENCL_C_VERSION`.
    DEVICE_ALL_OPENCL_C_VERSIONS: api("CL_DEVICE_OPENCL_C_ALL_VERSIONS", V3_0).query();
    /// `CL_DEVICE_IL_VERSION` lists names such as SPIR-V_1.0, and has SPIR-V 1.0 on OpenCL 2.1, up
    /// to 1.2 on OpenCL 2.2, and up to 1.4 on OpenCL 3.1.
    DEVICE_IL_VERSIONS: api("CL_DEVICE_IL_VERSION", V2_1).query();
    /// A list with versions has the same names as the list without them.
    DEVICE_VERSIONED_LISTS: api("device-queries-table", V3_0).query();
    /// `CL_DEVICE_EXTENSIONS` still lists the extensions that became part of the device's version
    /// of OpenCL.
    DEVICE_REQUIRED_EXTENSIONS: api("required-opencl-extensions", V1_1).query();
}

fn opencl(t: &mut Test) -> TestResult {
    let info = |param| t.device().get_info(param);
    let version =
        expect_version_string(t, "CL_DEVICE_VERSION", info(CL_DEVICE_VERSION), "OpenCL ")?;
    expect_numeric_version(t, "CL_DEVICE_NUMERIC_VERSION", info(CL_DEVICE_NUMERIC_VERSION), version)
        .map_err(|error| error.with_rule(DEVICE_NUMERIC_VERSION))
}
register!(opencl, rule: DEVICE_VERSION_FORMAT, cost: 20);

fn opencl_c(t: &mut Test) -> TestResult {
    let query = t.device().get_info(CL_DEVICE_OPENCL_C_VERSION);
    let version = expect_version_string(t, "CL_DEVICE_OPENCL_C_VERSION", query, "OpenCL C ")?;
    let min_version = if t.device().version().0 == 2 {
        Version(2, 0)
    } else {
        t.device().version().min(Version(1, 2))
    };
    t.expect(version >= min_version, || {
        format!("CL_DEVICE_OPENCL_C_VERSION is {version}, expected at least {min_version}")
    })?;
    let versions = t.device().c_versions();
    t.expect(versions.contains(&version), || {
        format!("CL_DEVICE_OPENCL_C_ALL_VERSIONS is {versions:?}, which lacks {version}")
    })
    .map_err(|error| error.with_rule(DEVICE_ALL_OPENCL_C_VERSIONS))
}
register!(opencl_c, rule: DEVICE_OPENCL_C_VERSION, requires: [requirement::compiler(), not_custom()], cost: 20);

fn all_opencl_c(t: &mut Test) -> TestResult {
    let listed = t.device().get_info(CL_DEVICE_OPENCL_C_ALL_VERSIONS).read_name_versions()?;
    listed.iter().try_for_each(|(name, _)| {
        t.expect_value("a name in CL_DEVICE_OPENCL_C_ALL_VERSIONS", &**name, "OpenCL C")
    })?;
    let (versions, newest) = (t.device().c_versions(), t.device().version());
    let mut required = VERSIONS.into_iter().filter(|&version| version.0 != 2 && version <= newest);
    required.try_for_each(|version| {
        t.expect(versions.contains(&version), || {
            format!("CL_DEVICE_OPENCL_C_ALL_VERSIONS is {versions:?}, which lacks {version}")
        })
    })
}
register!(
    all_opencl_c,
    rule: DEVICE_ALL_OPENCL_C_VERSIONS,
    requires: [requirement::version(3, 0), requirement::compiler(), not_custom()],
    cost: 20,
);

fn spirv(t: &mut Test) -> TestResult {
    let listed = t.device().get_info(CL_DEVICE_IL_VERSION).read_string()?;
    let count = match t.device().version() {
        Version(2, 1) => 1,
        Version(2, 2) => 3,
        Version(3, 0) => 0,
        _ => 5,
    };
    let is_well_formed = |name: &str| {
        name.rsplit_once('_').is_some_and(|(_, rest)| Version::parse(rest, "").is_some())
    };
    t.expect(listed.split_whitespace().all(is_well_formed), || {
        format!("CL_DEVICE_IL_VERSION is {listed:?}, expected a list of NAME_X.Y")
    })?;
    (0..count).map(|minor| format!("SPIR-V_1.{minor}")).try_for_each(|required| {
        t.expect(listed.split(' ').any(|name| name == required), || {
            format!("CL_DEVICE_IL_VERSION is {listed:?}, which lacks {required}")
        })
    })
}
register!(spirv, rule: DEVICE_IL_VERSIONS, requires: [requirement::version(2, 1), not_custom()], cost: 20);

fn lists(t: &mut Test, (plain, versioned): (InfoParam, InfoParam)) -> TestResult {
    let (names, entries) = (
        t.device().get_info(plain.id).read_string()?,
        t.device().get_info(versioned.id).read_name_versions()?,
    );
    let separator = if plain.id == CL_DEVICE_BUILT_IN_KERNELS { ';' } else { ' ' };
    let format_name = |(name, version)| match plain.id {
        CL_DEVICE_IL_VERSION => format!("{name}_{}", Version::unpack(version)),
        _ => name,
    };
    expect_same_names(
        t,
        names.split(separator).filter(|name| !name.is_empty()),
        entries.into_iter().map(format_name),
    )
    .map_err(|error| error.with_context(&format!("{} against {}", versioned.name, plain.name)))
}
register!(
    lists,
    rule: DEVICE_VERSIONED_LISTS,
    requires: [requirement::version(3, 0)],
    subcases: named([
        ("extensions", (param!(CL_DEVICE_EXTENSIONS), param!(CL_DEVICE_EXTENSIONS_WITH_VERSION))),
        (
            "intermediate_languages",
            (param!(CL_DEVICE_IL_VERSION), param!(CL_DEVICE_ILS_WITH_VERSION)),
        ),
        (
            "built_in_kernels",
            (param!(CL_DEVICE_BUILT_IN_KERNELS), param!(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION)),
        ),
    ])
    .with_rules(|(plain, versioned)| {
        let text = format!("`{}` has each entry of `{}` once, and no other.", versioned.name, plain.name);
        versioned.create_rule("DEVICE_VERSIONED_LIST", text, V3_0)
    }),
    cost: 20,
);

const REQUIRED_SINCE_1_1: &[&str] = &[
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];
const REQUIRED_IN_2: &[&str] =
    &["cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_image2d_from_buffer"];

fn list_required_extensions() -> ParamSet<&'static str> {
    let label_extensions = |names: &[&'static str], requirement: Requirement| {
        labelled(names.iter().copied(), |name| name.to_string())
            .with_requirements(|_| [requirement.clone()])
    };
    let with_images = |device: &Device| {
        Ok(device.version().0 == 2
            && device.get_info(CL_DEVICE_IMAGE_SUPPORT).read_value::<cl_bool>()? != 0
            && !device.is_embedded()?)
    };
    label_extensions(REQUIRED_SINCE_1_1, requirement::version(1, 1))
        .chain(label_extensions(
            REQUIRED_IN_2,
            Requirement::new("the full profile of OpenCL 2 with images", with_images),
        ))
        .chain(label_extensions(opencl_3_1::PROMOTED_EXTENSIONS, requirement::version(3, 1)))
}

fn required_extensions(t: &mut Test, name: &str) -> TestResult {
    t.expect(t.device().has_extension(name), || format!("CL_DEVICE_EXTENSIONS lacks {name}"))
}
register!(
    required_extensions,
    rule: DEVICE_REQUIRED_EXTENSIONS,
    requires: [not_custom()],
    subcases: list_required_extensions(),
    cost: 20,
);
