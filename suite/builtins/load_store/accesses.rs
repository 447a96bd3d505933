//! The address spaces and widths of the load and store functions.

use clvet_framework::language::load_store::Access;
use clvet_framework::prelude::*;

/// Every width in every address space.
pub fn list_loads() -> ParamSet<Access> {
    let spaces = variants(AddressSpace::ALL).with_requirements(|&space| {
        (space == AddressSpace::Generic)
            .then(|| requirement::c2_feature("__opencl_c_generic_address_space"))
    });
    spaces.cross(widths()).map(|(space, width)| Access { space, width, is_aligned: false })
}

pub fn list_stores() -> ParamSet<Access> {
    list_loads().filter(|access| access.space != AddressSpace::Constant)
}
