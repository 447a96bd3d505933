//! Floating-point formats, the ulp, and the sets of results that a device may return.
//!
//! Values of every format are held in `f64`.

mod config;
mod double_double;
mod exponent;
mod format;
mod interval;
mod tolerance;
mod ulp;

pub use config::FpConfig;
pub use double_double::DoubleDouble;
pub(crate) use exponent::{binade, invert_pow2, pow2};
pub use exponent::{ilogb, ldexp};
pub use format::{Dyadic, FloatFormat, Rounding};
pub use interval::AcceptanceInterval;
pub use tolerance::Tolerance;
pub use ulp::{reference_ulp, ulp, ulp_exponent};
