//! The profiles without `double`, without 64-bit integers, and without a compiler.

use super::compiler::LanguageFeature;
use super::queries::*;
use super::{embedded, opencl_1_2, refuse_call, refuse_creation};
use crate::calls::*;
use clvet_cl::sys::*;
use std::collections::BTreeSet;
use std::sync::Once;

/// The types of `scalars`, their conversion functions, and `others`, which spaces separate.
fn list_identifiers(scalars: &[&str], others: &str) -> BTreeSet<String> {
    let mut identifiers: BTreeSet<_> = others.split_whitespace().map(String::from).collect();
    for scalar in scalars {
        identifiers.insert(format!("atomic_{scalar}"));
        for width in ["", "2", "3", "4", "8", "16"] {
            let prefixes = ["", "as_", "convert_"];
            identifiers.extend(prefixes.map(|prefix| format!("{prefix}{scalar}{width}")));
        }
    }
    identifiers
}

pub fn remove_fp64() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        limit_device_info([
            (CL_DEVICE_DOUBLE_FP_CONFIG, 0),
            (CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 0),
            (CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 0),
        ]);
        let constants = "DBL_DIG DBL_MANT_DIG DBL_MAX_10_EXP DBL_MAX_EXP DBL_MIN_10_EXP \
            DBL_MIN_EXP DBL_MAX DBL_MIN DBL_EPSILON HUGE_VAL M_E M_LOG2E M_LOG10E M_LN2 M_LN10 \
            M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2";
        let feature = LanguageFeature {
            macros: &["cl_khr_fp64", "__opencl_c_fp64"],
            identifiers: list_identifiers(&["double"], constants),
            // Compilers convert a literal without a suffix to `float`.
            is_literal: |_| false,
        };
        feature.remove();
    });
}

fn is_64_bit_literal(number: &str) -> bool {
    let number = number.to_ascii_lowercase().replace('u', "");
    let (digits, radix) = number.strip_prefix("0x").map_or((&*number, 10), |digits| (digits, 16));
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    u64::from_str_radix(digits.trim_end_matches('l'), radix)
        .is_ok_and(|value| digits.ends_with('l') || value > u32::MAX.into())
}

/// Only an embedded device without `double` may lack 64-bit integers.
pub fn remove_int64() {
    embedded::install();
    remove_fp64();
    limit_device_info([
        (CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 0),
        (CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 0),
    ]);
    let feature = LanguageFeature {
        macros: &[
            "cles_khr_int64",
            "__opencl_c_int64",
            "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics",
        ],
        identifiers: list_identifiers(&["long", "ulong"], "LONG_MAX LONG_MIN ULONG_MAX"),
        is_literal: is_64_bit_literal,
    };
    feature.remove();
}

/// Only an embedded device may lack a compiler. Binaries and built-in kernels still work.
pub fn remove_compiler() {
    const REASON: &str = "CL_DEVICE_COMPILER_AVAILABLE is CL_FALSE";
    embedded::install();
    limit_device_info([(CL_DEVICE_COMPILER_AVAILABLE, 0), (CL_DEVICE_LINKER_AVAILABLE, 0)]);
    // OpenCL 1.2 does not allow an empty version.
    transform_device_info(CL_DEVICE_OPENCL_C_VERSION, |version| {
        if opencl_1_2::is_installed() { version } else { vec![0] }
    });
    transform_device_info(CL_DEVICE_OPENCL_C_ALL_VERSIONS, |_| Vec::new());
    transform_device_info(CL_DEVICE_OPENCL_C_FEATURES, |_| Vec::new());
    // SAFETY: the arguments are the caller's own.
    clBuildProgram::intercept(|call| unsafe {
        let (program, param_name) = (call.program, CL_PROGRAM_IL);
        let il = read_info!(clGetProgramInfo { program, param_name, ..Default::default() });
        if get_program_source(program).is_empty() && il.unwrap_or_default().len() <= 1 {
            return call.forward();
        }
        refuse_call(CL_COMPILER_NOT_AVAILABLE, REASON)
    });
    clCompileProgram::intercept(|_| refuse_call(CL_COMPILER_NOT_AVAILABLE, REASON));
    // SAFETY: `errcode_ret` is the caller's own.
    clLinkProgram::intercept(|call| unsafe {
        let reason = "CL_DEVICE_LINKER_AVAILABLE is CL_FALSE";
        refuse_creation(call.errcode_ret, CL_LINKER_NOT_AVAILABLE, reason)
    });
}
