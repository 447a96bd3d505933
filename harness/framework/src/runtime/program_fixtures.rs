//! Programs and shared rows for the negative tests of the entry points that take a program.

use super::{expect_stored_value, get_error_code};
use crate::negative::{Call, CallFixture, NegativeTestTable, null, null_mut, set_argument};
use crate::platform::{DevicePair, get_foreign_device};
use crate::prelude::*;

rules! {
    /// The executable of a program does not change while the program has a kernel object.
    BUILD_KEEPS_ATTACHED_EXECUTABLE: api("clCreateKernelsInProgram", V1_0).validation();
}

pub fn create_unbuilt_program(
    fixture: &CallFixture,
    source: &str,
) -> Result<cl_program, TestError> {
    Ok(fixture.keep_alive(Program::create_with_source(fixture.context(), source)?).raw())
}

/// A program whose build has failed. `source` is invalid if the macro `BROKEN` is defined.
pub fn create_failed_program(fixture: &CallFixture, source: &str) -> Result<cl_program, TestError> {
    let program = fixture.keep_alive(Program::create_with_source(fixture.context(), source)?);
    let code = get_error_code(program.build("-D BROKEN"))?;
    fixture.expect_code("clBuildProgram of invalid source", code, &[CL_BUILD_PROGRAM_FAILURE])?;
    Ok(program.raw())
}

/// A built program with its kernel `answer` attached, which must still store `expected` after a
/// rejected call.
pub fn create_program_with_kernel(
    fixture: &CallFixture,
    source: &str,
    expected: i32,
) -> Result<cl_program, TestError> {
    let program = Program::from_source(fixture.context(), source, "")?;
    let handle = fixture.keep_alive(program.create_kernel("answer")?).program().raw();
    fixture.add_postcondition(move |t| {
        t.check_rule(BUILD_KEEPS_ATTACHED_EXECUTABLE, || expect_stored_value(t, &program, expected))
    });
    Ok(handle)
}

/// The rows of an entry point whose valid call has one device in `device_list`.
pub trait DeviceListRows {
    fn add_device_list_rows(self) -> Self;
}

impl<C: Call + Default> DeviceListRows for NegativeTestTable<C> {
    fn add_device_list_rows(self) -> Self {
        let set_list =
            |call: &mut C, list: *const cl_device_id| set_argument(call, "device_list", list);
        self.try_row(
            "no_devices",
            "`device_list` is not NULL and `num_devices` is 0",
            CL_INVALID_VALUE,
            |c, _| set_argument(c, "num_devices", 0u32),
        )
        .try_row(
            "null_device_list",
            "`device_list` is NULL and `num_devices` is not 0",
            CL_INVALID_VALUE,
            move |c, _| set_list(c, null()),
        )
        .try_row("null_device", "`device_list` holds NULL", CL_INVALID_DEVICE, move |c, s| {
            set_list(c, s.allocate_list(&[null_mut()]))
        })
        .try_row(
            "other_device",
            "`device_list` holds a device that is not in the context",
            CL_INVALID_DEVICE,
            move |c, s| {
                set_list(c, s.allocate_list(&[get_foreign_device(s, DevicePair::RootDevices)?]))
            },
        )
        .with_requirements(DevicePair::RootDevices.requirement())
    }
}
