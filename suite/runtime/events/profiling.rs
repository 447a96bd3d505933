//! The timestamps that a queue with profiling records.

use super::{EVENT_COMMAND_EFFECT, MIX_SOURCE};
use clvet_cl::UserEvent;
use clvet_framework::platform::param;
use clvet_framework::prelude::*;
use clvet_framework::runtime::timing::compute_acceptable_nanoseconds;
use clvet_framework::runtime::{Command, CommandFixture, list_commands};
use std::time::{Duration, Instant};

rules! {
    /// A complete transfer, map or launch reports its queued, submit, start and end times, which
    /// never decrease in this order and do not change.
    PROFILING_TIMES_ASCEND: api("event-profiling-info-table", V1_0).query();
    /// A complete fill, migration, marker or barrier reports its queued, submit, start and end
    /// times, which never decrease in this order and do not change.
    PROFILING_ALL_COMMANDS: api("profiling-operations", V2_2).query().decides_validity();
    /// `CL_PROFILING_COMMAND_COMPLETE` is no earlier than `CL_PROFILING_COMMAND_END`.
    PROFILING_COMPLETE_TIME: api("CL_PROFILING_COMMAND_COMPLETE", V2_0).query();
    /// The start time of a command is no earlier than the end time of its prerequisite on the same
    /// device, to within one tick of the timer.
    PROFILING_FOLLOWS_ORDER: api("CL_PROFILING_COMMAND_START", V1_0).query();
    /// The queued time is taken at the enqueue and all times are in nanoseconds, so the time from
    /// queued to end covers a wait for a user event and fits what the host measures.
    PROFILING_NANOSECONDS: api("CL_PROFILING_COMMAND_QUEUED", V1_0).query();
}

/// Creates a queue with profiling, and returns it with the resolution of its timer in nanoseconds.
fn create_profiling_queue(t: &Test) -> Result<(Queue, u64), TestError> {
    let resolution =
        t.device().get_info(CL_DEVICE_PROFILING_TIMER_RESOLUTION).read_value::<usize>()?;
    Ok((Queue::new(t.context(), CL_QUEUE_PROFILING_ENABLE)?, resolution as u64))
}

fn get_timestamp(event: &Event, param: cl_profiling_info) -> Result<u64, TestError> {
    Ok(event.get_profiling_info(param).read_value()?)
}

fn query_timestamps(t: &Test, event: &Event) -> Result<Vec<u64>, TestError> {
    let params = [
        param!(CL_PROFILING_COMMAND_QUEUED),
        param!(CL_PROFILING_COMMAND_SUBMIT),
        param!(CL_PROFILING_COMMAND_START),
        param!(CL_PROFILING_COMMAND_END),
    ];
    params
        .iter()
        .map(|param| t.query_value(param.name, event.get_profiling_info(param.id)))
        .collect()
}

fn times_ascend(t: &mut Test, command: Command) -> TestResult {
    let (fixture, (queue, _)) =
        (CommandFixture::new(t, MIX_SOURCE, command)?, create_profiling_queue(t)?);
    let event = fixture.enqueue(&queue, &[])?;
    event.wait()?;
    let first = query_timestamps(t, &event)?;
    t.check_rule(EVENT_COMMAND_EFFECT, || fixture.expect_effect(t))?;
    t.expect(first.is_sorted(), || {
        format!(
            "CL_PROFILING_COMMAND_QUEUED to CL_PROFILING_COMMAND_END are {first:?}, expected \
             non-decreasing timestamps"
        )
    })?;
    t.expect_eq(
        "a second query of CL_PROFILING_COMMAND_QUEUED to CL_PROFILING_COMMAND_END",
        &query_timestamps(t, &event)?,
        &first,
    )
}
register!(
    times_ascend,
    rule: PROFILING_TIMES_ASCEND,
    subcases: list_commands()
        .with_rule(&["fill", "migrate", "marker", "barrier"], PROFILING_ALL_COMMANDS),
);

fn complete_follows_end(t: &mut Test, command: Command) -> TestResult {
    let (fixture, (queue, _)) =
        (CommandFixture::new(t, MIX_SOURCE, command)?, create_profiling_queue(t)?);
    let event = fixture.enqueue(&queue, &[])?;
    event.wait()?;
    let query = event.get_profiling_info(CL_PROFILING_COMMAND_COMPLETE);
    let complete = t.query_value::<u64>("CL_PROFILING_COMMAND_COMPLETE", query)?;
    let end = get_timestamp(&event, CL_PROFILING_COMMAND_END)?;
    t.expect(complete >= end, || {
        format!(
            "CL_PROFILING_COMMAND_COMPLETE is {complete}, expected at least \
             CL_PROFILING_COMMAND_END ({end})"
        )
    })
}
register!(
    complete_follows_end,
    rule: PROFILING_COMPLETE_TIME,
    requires: [requirement::version(2, 0)],
    subcases: list_commands().filter(|c| matches!(c, Command::Copy | Command::Kernel)),
);

fn follow_the_order(t: &mut Test, across_queues: bool) -> TestResult {
    let ((queue, resolution), (other_queue, _)) =
        (create_profiling_queue(t)?, create_profiling_queue(t)?);
    let (first_fixture, second_fixture) = (
        CommandFixture::new(t, MIX_SOURCE, Command::Kernel)?,
        CommandFixture::new(t, MIX_SOURCE, Command::Kernel)?,
    );
    let gate = UserEvent::new(t.context())?;
    let first = first_fixture.enqueue(&queue, &[&gate])?;
    let second = match across_queues {
        true => second_fixture.enqueue(&other_queue, &[&first])?,
        false => second_fixture.enqueue(&queue, &[])?,
    };
    gate.complete()?;
    second.wait()?;
    let end = get_timestamp(&first, CL_PROFILING_COMMAND_END)?;
    let start = get_timestamp(&second, CL_PROFILING_COMMAND_START)?;
    t.expect(start.saturating_add(resolution) >= end, || {
        format!(
            "CL_PROFILING_COMMAND_START is {start}, expected at least CL_PROFILING_COMMAND_END \
             of the prerequisite command ({end})"
        )
    })
}
register!(
    follow_the_order,
    rule: PROFILING_FOLLOWS_ORDER,
    requires: [requirement::compiler()],
    subcases: named([("one_queue", false), ("two_queues", true)]),
);

/// Timestamps are in nanoseconds. A command takes at least as long as the host blocks it, and at
/// most as long as the host waits for it, however slow the host is.
fn count_nanoseconds(t: &mut Test) -> TestResult {
    const BLOCKED_DURATION: Duration = Duration::from_millis(50);
    let (fixture, (queue, resolution)) =
        (CommandFixture::new(t, MIX_SOURCE, Command::Copy)?, create_profiling_queue(t)?);
    let (gate, start_time) = (UserEvent::new(t.context())?, Instant::now());
    let event = fixture.enqueue(&queue, &[&gate])?;
    std::thread::sleep(BLOCKED_DURATION);
    gate.complete()?;
    event.wait()?;
    let acceptable =
        compute_acceptable_nanoseconds(BLOCKED_DURATION, start_time.elapsed(), resolution);
    let queued = get_timestamp(&event, CL_PROFILING_COMMAND_QUEUED)?;
    let duration = get_timestamp(&event, CL_PROFILING_COMMAND_END)?.wrapping_sub(queued);
    t.expect(acceptable.contains(&duration), || {
        format!(
            "CL_PROFILING_COMMAND_END - CL_PROFILING_COMMAND_QUEUED is {duration} ns, \
             expected {acceptable:?}"
        )
    })
}
register!(count_nanoseconds, rule: PROFILING_NANOSECONDS);
