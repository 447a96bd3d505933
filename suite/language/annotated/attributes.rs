//! Attributes of types, variables and kernels.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// The attributes of types, variables and kernels are accepted, and change only the layout or
    /// the launch that they describe.
    LANGUAGE_ATTRIBUTES: c("attribute-qualifiers", V1_0);
    /// `aligned` raises the alignment of a type to its argument, or to that of the widest type if
    /// it has none, and pads the size to match.
    LANGUAGE_ALIGNED_TYPE: c("specifying-attributes-of-types", V1_0);
    /// `aligned` raises the alignment of a variable or member, at least up to the 64 bytes that the
    /// device provides for `int16`, and never lowers it.
    LANGUAGE_ALIGNED_VARIABLE: c("specifying-attributes-of-variables", V1_0);
    /// `packed` removes the padding before a member, which stays accessible, and gives an
    /// enumeration the smallest integer type that holds it.
    LANGUAGE_PACKED: c("specifying-attributes-of-types", V1_0);
    /// A global pointer with `endian(device)` reads and writes like one without the attribute.
    LANGUAGE_ENDIAN_DEVICE: c("specifying-attributes-of-variables", V1_0);
    /// A kernel with `vec_type_hint`, `work_group_size_hint` or a matching `reqd_work_group_size`
    /// runs with the local size that was enqueued.
    LANGUAGE_KERNEL_ATTRIBUTES: c("optional-attribute-qualifiers", V1_0);
    /// The macros `kernel_exec` and `__kernel_exec` declare a kernel with hints for its size and
    /// type.
    LANGUAGE_KERNEL_EXEC_MACRO: c("preprocessor-directives-and-macros", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/attributes.cl"))
        .with_rule(&["aligned_types", "aligned_without_a_number"], LANGUAGE_ALIGNED_TYPE)
        .with_rule(&["aligned_members", "aligned_variables"], LANGUAGE_ALIGNED_VARIABLE)
        .with_rule(&["packed_members", "packed_and_aligned", "packed_enums"], LANGUAGE_PACKED)
        .with_rule(&["endian_of_the_device"], LANGUAGE_ENDIAN_DEVICE)
        .with_rule(&["hints_change_nothing", "required_size"], LANGUAGE_KERNEL_ATTRIBUTES)
        .with_rule(&["kernel_exec_macros"], LANGUAGE_KERNEL_EXEC_MACRO);
    declare_core_case(registry, "attributes", LANGUAGE_ATTRIBUTES, &[Optimized], probes);
}
register_table!(declare_cases);
