//! The host's and the device's timers.

use clvet_cl::{call, enqueue};
use clvet_framework::negative::*;
use clvet_framework::platform::OptionalFeature;
use clvet_framework::prelude::*;
use clvet_framework::runtime::timing::compute_acceptable_nanoseconds;
use std::time::{Duration, Instant};

rules! {
    /// `clGetHostTimer` and `clGetDeviceAndHostTimer` return the host's time in one timebase.
    TIMER_HOST_TIMEBASE: api("clGetHostTimer", V2_1).query();
    /// The device's time from `clGetDeviceAndHostTimer` is in the timebase of
    /// `clGetEventProfilingInfo`.
    TIMER_DEVICE_TIMEBASE: api("clGetDeviceAndHostTimer", V2_1).query();
    /// Both timestamps of `clGetDeviceAndHostTimer` count nanoseconds.
    TIMER_NANOSECONDS: api("clGetDeviceAndHostTimer", V2_1).query();
    /// `clGetDeviceAndHostTimer` and `clGetHostTimer` return `CL_INVALID_OPERATION` if
    /// `CL_PLATFORM_HOST_TIMER_RESOLUTION` is 0.
    TIMER_UNSUPPORTED: api("_device_and_host_timer_synchronization", V3_0).validation();
}

/// The two timers are only "reasonably" synchronised. Timebases that differ are much further apart.
const TOLERANCE_NS: u64 = 100_000_000;

/// Returns `device_timestamp` and `host_timestamp`.
fn read_both_timers(t: &Test) -> clvet_cl::Result<[u64; 2]> {
    let (mut device, mut host) = (0, 0);
    // SAFETY: both pointers are to a `cl_ulong`.
    unsafe { call!(clGetDeviceAndHostTimer(t.device().raw(), &mut device, &mut host)) }?;
    Ok([device, host])
}

fn read_host_timer(t: &Test) -> clvet_cl::Result<u64> {
    let mut host = 0;
    // SAFETY: the pointer is to a `cl_ulong`.
    unsafe { call!(clGetHostTimer(t.device().raw(), &mut host)) }.map(|()| host)
}

fn expect_ordered(t: &Test, label: &str, timestamps: &[u64]) -> TestResult {
    t.expect(
        timestamps.is_sorted_by(|earlier, later| *earlier <= later.saturating_add(TOLERANCE_NS)),
        || format!("{label} are {timestamps:?} ns, expected non-decreasing timestamps"),
    )
}

fn host_timebase(t: &mut Test) -> TestResult {
    let timestamps = [read_host_timer(t)?, read_both_timers(t)?[1], read_host_timer(t)?];
    expect_ordered(
        t,
        "the host times of clGetHostTimer, clGetDeviceAndHostTimer and clGetHostTimer",
        &timestamps,
    )
}
register!(host_timebase, rule: TIMER_HOST_TIMEBASE, requires: [OptionalFeature::Timers.requirement()], cost: 20);

fn device_timebase(t: &mut Test) -> TestResult {
    let (queue, buffer) =
        (Queue::new(t.context(), CL_QUEUE_PROFILING_ENABLE)?, t.create_output_buffer::<u8>(64)?);
    let (before, buffer) = (read_both_timers(t)?[0], buffer.buffer().raw());
    // SAFETY: the two halves of the buffer do not overlap.
    let event =
        unsafe { enqueue!(clEnqueueCopyBuffer(queue.raw(), buffer, buffer, 0, 32, 32), &[]) }?;
    event.wait()?;
    let timestamps = [
        before,
        event.get_profiling_info(CL_PROFILING_COMMAND_END).read_value()?,
        read_both_timers(t)?[0],
    ];
    expect_ordered(
        t,
        "the device times of clGetDeviceAndHostTimer, CL_PROFILING_COMMAND_END and \
         clGetDeviceAndHostTimer",
        &timestamps,
    )
}
register!(device_timebase, rule: TIMER_DEVICE_TIMEBASE, requires: [OptionalFeature::Timers.requirement()], cost: 20);

/// The bounds are measured, so a delay only widens them.
fn rate(t: &mut Test, timer_index: usize) -> TestResult {
    let resolution = match timer_index {
        0 => {
            t.device().get_info(CL_DEVICE_PROFILING_TIMER_RESOLUTION).read_value::<usize>()? as u64
        }
        _ => t.device().get_platform_info(CL_PLATFORM_HOST_TIMER_RESOLUTION).read_value()?,
    };
    let (outer_start, first, inner_start) =
        (Instant::now(), read_both_timers(t)?[timer_index], Instant::now());
    std::thread::sleep(Duration::from_millis(30));
    let (min_duration, second, max_duration) =
        (inner_start.elapsed(), read_both_timers(t)?[timer_index], outer_start.elapsed());
    let acceptable = compute_acceptable_nanoseconds(min_duration, max_duration, resolution);
    t.expect(acceptable.contains(&second.wrapping_sub(first)), || {
        format!(
            "{} of clGetDeviceAndHostTimer went from {first} to {second}, expected a difference \
             of {acceptable:?} ns",
            ["device_timestamp", "host_timestamp"][timer_index]
        )
    })
}
register!(
    rate,
    rule: TIMER_NANOSECONDS,
    requires: [OptionalFeature::Timers.requirement()],
    subcases: named([("device", 0), ("host", 1)]),
    cost: 70,
);

fn unsupported(t: &mut Test, with_device: bool) -> TestResult {
    let error = if with_device { read_both_timers(t).err() } else { read_host_timer(t).err() };
    let code = error.and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
    let entry_point = if with_device { "clGetDeviceAndHostTimer" } else { "clGetHostTimer" };
    t.expect_code(entry_point, code, &[CL_INVALID_OPERATION])
}
register!(
    unsupported,
    rule: TIMER_UNSUPPORTED,
    requires: [OptionalFeature::Timers.absence_requirement()],
    subcases: named([("device_and_host", true), ("host", false)]),
    cost: 20,
);

fn both_errors() -> NegativeTestTable<clGetDeviceAndHostTimer> {
    NegativeTestTable::new(|s| {
        let (device_timestamp, host_timestamp) = (s.allocate_list(&[0]), s.allocate_list(&[0]));
        Ok(clGetDeviceAndHostTimer { device: s.device().raw(), device_timestamp, host_timestamp })
    })
    .null_row("null_device", CL_INVALID_DEVICE)
    .row("null_device_time", "`device_timestamp` is NULL", CL_INVALID_VALUE, |c, _| {
        c.device_timestamp = null_mut()
    })
    .row("null_host_time", "`host_timestamp` is NULL", CL_INVALID_VALUE, |c, _| {
        c.host_timestamp = null_mut()
    })
}
register_negative_tests!(both_errors, spec: spec::api("clGetDeviceAndHostTimer", V2_1), requires: [OptionalFeature::Timers.requirement()], cost: 20);

fn host_errors() -> NegativeTestTable<clGetHostTimer> {
    NegativeTestTable::new(|s| {
        Ok(clGetHostTimer { device: s.device().raw(), host_timestamp: s.allocate_list(&[0]) })
    })
    .null_row("null_device", CL_INVALID_DEVICE)
    .row("null_host_time", "`host_timestamp` is NULL", CL_INVALID_VALUE, |c, _| {
        c.host_timestamp = null_mut()
    })
}
register_negative_tests!(host_errors, spec: spec::api("clGetHostTimer", V2_1), requires: [OptionalFeature::Timers.requirement()], cost: 20);
