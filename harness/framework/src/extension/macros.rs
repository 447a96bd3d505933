//! Detects the macros that a device's compiler predefines.

use crate::prelude::*;
use crate::source::format_kernel;

fn format_source(names: &[&str]) -> String {
    let format_test = |(index, name): (usize, &&str)| {
        format!("#ifdef {name}\n  out[{index}] = 1;\n#else\n  out[{index}] = 0;\n#endif\n")
    };
    let body: String = names.iter().enumerate().map(format_test).collect();
    format_kernel("macros", "global uint *out", &body)
}

/// For each of `names`, whether it is a macro in the device's newest version of OpenCL C.
pub fn find_defined_macros(t: &Test, names: &[&str]) -> Result<Vec<bool>, TestError> {
    let program = t.build_program(&format_source(names), &t.device().format_newest_c_option())?;
    let (kernel, out) =
        (program.create_kernel("macros")?, t.create_output_buffer::<u32>(names.len())?);
    t.launch(&kernel, Range::new([1]), &[&out])?;
    Ok(out.read()?.into_iter().map(|flag| flag == 1).collect())
}
