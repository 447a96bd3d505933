//! Errors of linking.

use super::{ANSWER_SOURCE, FOREIGN_PROGRAM};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::runtime::{DeviceListRows, compile_object, create_unbuilt_program};

fn link() -> NegativeTestTable<clLinkProgram> {
    fn add_input(c: &mut clLinkProgram, s: &CallFixture, second: cl_program) -> TestResult {
        // SAFETY: the valid call has one input.
        (c.num_input_programs, c.input_programs) =
            (2, s.allocate_list(&[unsafe { *c.input_programs }, second]));
        Ok(())
    }
    NegativeTestTable::new(|s| {
        Ok(clLinkProgram {
            context: s.context().raw(),
            num_devices: 1,
            device_list: s.allocate_list(&[s.device().raw()]),
            options: c"-create-library".as_ptr(),
            num_input_programs: 1,
            input_programs: s
                .allocate_list(&[s.keep_alive(compile_object(s, ANSWER_SOURCE, "")?).raw()]),
            ..default()
        })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .try_row("other_context", "an input is not of `context`", FOREIGN_PROGRAM, |c, s| {
        set(&mut c.context, s.get_foreign_queue()?.context().raw())
    })
    .since(V3_1)
    .add_device_list_rows()
    .row("no_inputs", "`num_input_programs` is 0", CL_INVALID_VALUE, |c, _| {
        c.num_input_programs = 0
    })
    .row("null_inputs", "`input_programs` is NULL", CL_INVALID_VALUE, |c, _| {
        c.input_programs = null()
    })
    .try_row("null_input", "`input_programs` holds NULL", CL_INVALID_PROGRAM, |c, s| {
        add_input(c, s, null_mut())
    })
    .try_row(
        "one_not_compiled",
        "one input is a compiled object and another was never compiled",
        CL_INVALID_OPERATION,
        |c, s| add_input(c, s, create_unbuilt_program(s, ANSWER_SOURCE)?),
    )
    .try_row(
        "one_executable",
        "one input is a compiled object and another is an executable",
        CL_INVALID_OPERATION,
        |c, s| add_input(c, s, s.build_program("kernel void built(void) {}", "")?.raw()),
    )
    .row(
        "data_without_callback",
        "`user_data` is not NULL and `pfn_notify` is NULL",
        CL_INVALID_VALUE,
        |c, s| c.user_data = s.allocate_host(1),
    )
    .row("unknown_option", "`options` has an unknown option", CL_INVALID_LINKER_OPTIONS, |c, _| {
        c.options = c"-cl-no-such-option".as_ptr()
    })
    .row(
        "link_options_without_library",
        "`-enable-link-options` comes without `-create-library`",
        CL_INVALID_LINKER_OPTIONS,
        |c, _| {
            c.options = c"-enable-link-options".as_ptr();
        },
    )
}
register_negative_tests!(
    link,
    spec: spec::api("clLinkProgram", V1_2),
    requires: [linker()],
    cost: 2000,
);
