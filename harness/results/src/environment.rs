//! The environment variables that results record, and those that change the behaviour of a driver.

use std::collections::BTreeMap;

/// Variables of OpenCL loaders and drivers start with one of these.
const OPENCL_PREFIXES: [&str; 32] = [
    "AMD_DEBUG",
    "AMD_OCL_",
    "CLC_DEBUG",
    "CLOVER_",
    "CLVET_",
    "CLVK_",
    "CL_CONFIG_",
    "CL_DEVICE_",
    "CL_PLATFORM_",
    "CUDA_CACHE_",
    "CUDA_VISIBLE_DEVICES",
    "GALLIUM_",
    "GALLIVM_",
    "GPU_DEVICE_ORDINAL",
    "GPU_MAX_",
    "HSA_",
    "IGC_",
    "INTEL_DEBUG",
    "LIBGL_ALWAYS_SOFTWARE",
    "LP_DEBUG",
    "LP_NATIVE_VECTOR_WIDTH",
    "LP_PERF",
    "MESA_LOADER_",
    "MESA_SHADER_",
    "NIR_DEBUG",
    "OCLGRIND_",
    "OCL_",
    "OPENCL_",
    "POCL_",
    "ROCR_VISIBLE_DEVICES",
    "RUSTICL_",
    "ZINK_",
];
/// A CI job's own variable may have such a prefix too.
const SECRET_WORDS: [&str; 7] = ["TOKEN", "SECRET", "KEY", "PASS", "CREDENTIAL", "AUTH", "URL"];
/// Variables with one of these in their names choose a device, a library or a cache. The shards of
/// one run may differ in them, and the device and the libraries are compared directly.
const SELECTION_WORDS: [&str; 10] = [
    "CACHE_DIR",
    "CACHE_PATH",
    "CLVET_DEVICE",
    "CL_DEVICE_INDEX",
    "CL_DEVICE_TYPE",
    "CL_PLATFORM_INDEX",
    "GPU_DEVICE_ORDINAL",
    "OCL_ICD_",
    "OPENCL_DYLIB_PATH",
    "VISIBLE_DEVICES",
];

pub fn is_opencl_variable(name: &str) -> bool {
    OPENCL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The variables of this process that a log records.
pub fn capture_variables() -> BTreeMap<String, String> {
    let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word));
    let all = std::env::vars_os().map(|(name, value)| {
        (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned())
    });
    all.filter(|(name, _)| is_opencl_variable(name) && !is_secret(name)).collect()
}

/// Describes the first variable that configures a driver and differs between two runs.
pub(crate) fn find_difference(
    left: &BTreeMap<String, String>,
    right: &BTreeMap<String, String>,
) -> Option<String> {
    let names = left.keys().chain(right.keys());
    let mut names = names.filter(|name| !SELECTION_WORDS.iter().any(|word| name.contains(word)));
    let name = names.find(|name| left.get(*name) != right.get(*name))?;
    let [left, right] =
        [left, right].map(|all| all.get(name).map_or("unset".into(), |it| format!("{it:?}")));
    Some(format!("the variable {name} differs: {left} against {right}"))
}
