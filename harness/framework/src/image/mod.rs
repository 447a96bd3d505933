//! What image cases are written with. An [`ImageConfig`] is one subcase's type, size and format. A
//! [`ShadowImage`] is an image with a host model, and an [`ImageKernel`] reads or writes one.

mod commands;
pub mod config;
pub mod constants;
mod desc;
pub mod fixtures;
mod host;
pub mod inputs;
mod kernel;
pub mod requirements;
mod shadow;

pub use crate::register_per_type;
pub use clvet_cl::{Image, Sampler};
pub use clvet_oracle::image::*;
pub use config::{Access, ImageConfig};
pub use desc::ImageDesc;
pub use host::{HostImage, Padding};
pub use kernel::{CoordinateType, ImageKernel};
pub use shadow::{ShadowImage, expect_pixels};

/// Registers a case for each of `types`, named `function::image2d`. `subcases` is a function from
/// the type to its `ParamSet`, and the other keys are those of `register!`.
#[macro_export]
macro_rules! register_per_type {
    ($function:ident, rule: $rule:expr, types: $types:expr, subcases: $subcases:expr
        $(, $key:ident: $value:expr)* $(,)?) => {
        $crate::register_table!(|registry| {
            for kind in $types {
                $crate::Declare::new(module_path!(), stringify!($function), $rule)
                    .requires([$crate::requirement::images()])
                    $(.$key($value))*
                    .params($crate::prelude::named([(kind.name(), ())]))
                    .subcases($subcases(kind))
                    .add(registry, |t, (), subcase| $function(t, subcase));
            }
        });
    };
}
