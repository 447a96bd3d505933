//! The floating-point capabilities of a device.

use super::format::FloatFormat;

/// How a device computes in one format: its `CL_DEVICE_*_FP_CONFIG` and its profile.
#[derive(Clone, Copy, Debug)]
pub struct FpConfig {
    pub format: FloatFormat,
    /// Subnormal operands and results may become zero.
    pub flushes_subnormals: bool,
    /// The default rounding mode is toward zero, not to nearest.
    pub rounds_toward_zero: bool,
    /// If not, an operation that takes or returns an infinity or a NaN is not verified.
    pub has_inf_nan: bool,
    /// A result of -0 may be +0.
    pub loses_negative_zero: bool,
    pub is_embedded: bool,
}

impl FpConfig {
    /// A full-profile device with all of IEEE 754.
    pub const fn ieee(format: FloatFormat) -> Self {
        Self {
            format,
            flushes_subnormals: false,
            rounds_toward_zero: false,
            has_inf_nan: true,
            loses_negative_zero: false,
            is_embedded: false,
        }
    }

    /// The exponent of the largest absolute error of an operation that underflows.
    pub fn underflow_exponent(self) -> i32 {
        match self.flushes_subnormals {
            true => self.format.min_exponent(),
            false => self.format.min_subnormal_exponent(),
        }
    }

    #[inline]
    pub fn is_subnormal(self, value: f64) -> bool {
        self.format.is_subnormal_value(value)
    }
}
