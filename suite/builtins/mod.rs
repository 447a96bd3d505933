//! The built-in functions of OpenCL C.

mod common;
mod convert;
mod geometric;
mod integer;
mod load_store;
mod math;
mod operator;
mod printf;
mod relational;
mod relaxed;
mod shuffle;

use clvet_framework::prelude::*;

fn require_opencl_c_2() -> Requirement {
    Requirement::new("OpenCL C 2.0 or later", |device| {
        Ok(device.c_versions().last() >= Some(&Version(2, 0)))
    })
}
