//! Extension functions in C. Their signatures differ between releases of `cl_ext.h`, so a program
//! declares them itself.

use crate::parameter::{Parameter, list_parameters};
use crate::text;
use clvet_cl::raw::Entry;
use std::collections::BTreeSet;

/// Whether `entry` has `properties`, its third parameter, only from revision 0.9.5 of
/// cl_khr_command_buffer on.
fn has_two_signatures(entry: Entry) -> bool {
    entry.name().starts_with("clCommand") && entry != Entry::clCommandNDRangeKernelKHR
}

fn format_parameter_type(parameter: Parameter) -> String {
    match (parameter.pointer_depth, parameter.base) {
        (0, _) => parameter.c_type().into(),
        (1, "c_void") if parameter.is_output() => "void *".into(),
        (1, "c_void") => "const void *".into(),
        (1, _) if parameter.is_output() => format!("{} *", parameter.c_type()),
        (1, _) => format!("const {} *", parameter.c_type()),
        _ => "const void **".into(),
    }
}

/// The statements that load each extension function among `entries`.
pub fn format_loads(entries: impl Iterator<Item = Entry>) -> String {
    let format_load = |entry: Entry| {
        let types = list_parameters(entry).map(format_parameter_type);
        let result = if entry.return_type().contains('*') { "void *" } else { entry.return_type() };
        let result = String::from(result);
        let (name, items) = match has_two_signatures(entry) {
            true => (
                "LOAD_COMMAND(",
                Vec::from_iter([entry.name().into()].into_iter().chain(types.skip(3))),
            ),
            false => {
                ("LOAD_FUNCTION(", [result, entry.name().into()].into_iter().chain(types).collect())
            }
        };
        text::wrap_list(name, &items, ");\n")
    };
    BTreeSet::from_iter(entries.filter(|entry| !entry.is_core()))
        .into_iter()
        .map(format_load)
        .collect()
}

/// The text of a call of `entry`, up to its first argument.
pub fn format_callee(entry: Entry) -> String {
    let name = entry.name();
    if has_two_signatures(entry) { format!("RECORD({name}, ") } else { format!("{name}(") }
}
