//! cl_khr_extended_versioning, which brings numeric versions to devices before OpenCL 3.0.

use clvet_cl::format::Enum;
use clvet_cl::info::Query;
use clvet_framework::platform::{ParamType, expect_same_names};
use clvet_framework::prelude::*;

rules! {
    /// A numeric version of the platform, the device or OpenCL C has the major and the minor
    /// version of the corresponding string.
    EXTENDED_VERSIONING_NUMBER: api("cl_khr_extended_versioning", V1_0).query();
    /// Each list of names with versions can be queried, and has each name of the corresponding
    /// string once and no other.
    EXTENDED_VERSIONING_LIST: api("cl_khr_extended_versioning", V1_0).query();
}

const NAME: &str = "cl_khr_extended_versioning";

/// A query that returns a string, and the one that returns the same with numeric versions.
#[derive(Clone, Copy)]
enum QueryPair {
    Platform(cl_platform_info, cl_platform_info),
    Device(cl_device_info, cl_device_info),
}

impl QueryPair {
    fn get_numeric_param(self) -> Enum {
        let (Self::Platform(_, param) | Self::Device(_, param)) = self;
        Enum(param)
    }

    fn create_queries(self, device: &Device) -> [Query<'_>; 2] {
        match self {
            Self::Platform(text, numeric) => {
                [text, numeric].map(|param| device.get_platform_info(param))
            }
            Self::Device(text, numeric) => [text, numeric].map(|param| device.get_info(param)),
        }
    }
}

const VERSION_QUERIES: [(&str, QueryPair); 3] = [
    ("platform", QueryPair::Platform(CL_PLATFORM_VERSION, CL_PLATFORM_NUMERIC_VERSION_KHR)),
    ("device", QueryPair::Device(CL_DEVICE_VERSION, CL_DEVICE_NUMERIC_VERSION_KHR)),
    (
        "opencl_c",
        QueryPair::Device(CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR),
    ),
];

const LIST_QUERIES: [(&str, QueryPair); 4] = [
    (
        "platform_extensions",
        QueryPair::Platform(CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR),
    ),
    ("extensions", QueryPair::Device(CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR)),
    (
        "intermediate_languages",
        QueryPair::Device(CL_DEVICE_IL_VERSION, CL_DEVICE_ILS_WITH_VERSION_KHR),
    ),
    (
        "built_in_kernels",
        QueryPair::Device(CL_DEVICE_BUILT_IN_KERNELS, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR),
    ),
];

fn numbers(t: &mut Test, pair: QueryPair) -> TestResult {
    let is_c = matches!(pair, QueryPair::Device(CL_DEVICE_OPENCL_C_VERSION, _));
    let prefix = if is_c { "OpenCL C " } else { "OpenCL " };
    let [text, number] = pair.create_queries(t.device());
    let label = pair.get_numeric_param().to_string();
    let number = Version::unpack(t.query_value(&label, number)?);
    t.expect_value(&label, Some(number), Version::parse(&text.read_string()?, prefix))
}
register!(
    numbers,
    rule: EXTENDED_VERSIONING_NUMBER,
    requires: [requirement::extension(NAME)],
    subcases: named(VERSION_QUERIES),
    cost: 20,
);

fn lists(t: &mut Test, pair: QueryPair) -> TestResult {
    let [_, entries] = pair.create_queries(t.device());
    ParamType::NAME_VERSIONS.expect_type(t, &pair.get_numeric_param().to_string(), entries)?;
    let [text, entries] = pair.create_queries(t.device());
    let is_il = matches!(pair, QueryPair::Device(CL_DEVICE_IL_VERSION, _));
    // A device with no intermediate language may lack the plain query.
    let text = if is_il { text.read_string().unwrap_or_default() } else { text.read_string()? };
    let format_entry = |(name, version)| match is_il {
        true => format!("{name}_{}", Version::unpack(version)),
        false => name,
    };
    let names = text.split([' ', ';']).filter(|name| !name.is_empty());
    expect_same_names(t, names, entries.read_name_versions()?.into_iter().map(format_entry))
        .map_err(|error| error.with_context(&pair.get_numeric_param().to_string()))
}
register!(
    lists,
    rule: EXTENDED_VERSIONING_LIST,
    requires: [requirement::extension(NAME)],
    subcases: named(LIST_QUERIES),
    cost: 20,
);
