//! cl_khr_kernel_clock. A clock may wrap at any width, so only most samples must be in order.

use clvet_framework::extension::find_defined_macros;
use clvet_framework::extension::requirements::capability;
use clvet_framework::groups;
use clvet_framework::prelude::*;

rules! {
    /// The feature macro of a clock scope is defined if and only if
    /// `CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR` has that scope.
    KERNEL_CLOCK_FEATURE_MACRO: c("kernel-clock-functions", V3_0);
    /// Except where it wraps, a clock does not decrease within a work-item, and `clock_read_hilo`
    /// returns the low and the high 32 bits of the same clock.
    KERNEL_CLOCK_MONOTONIC: c("table-kernel-clock-functions", V1_0);
    /// A clock advances during 50,000 dependent accesses to global memory.
    KERNEL_CLOCK_ADVANCES: c("table-kernel-clock-functions", V1_0).open(
        "The specification gives a clock no minimum rate."
    );
    /// The work-items of a group share the clocks of work-group and device scope, so except where
    /// one wraps, no reading before a barrier exceeds a reading after it.
    KERNEL_CLOCK_SHARED: c("table-optional-lang-features", V1_0);
}

const NAME: &str = "cl_khr_kernel_clock";
const SAMPLE_COUNT: usize = 64;

/// The name of a scope in functions and macros, and its capability.
type Scope = (&'static str, cl_bitfield);

fn list_scopes() -> ParamSet<Scope> {
    let scopes = [
        ("device", CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR),
        ("work_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR),
        ("sub_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),
    ];
    labelled(scopes, |scope| scope.0.into())
}

fn list_supported_scopes() -> ParamSet<Scope> {
    list_scopes().with_requirements(|&(name, bit)| {
        [capability(
            format!("a clock of {name} scope"),
            CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR,
            bit,
        )]
    })
}

fn features(t: &mut Test, (scope, bit): Scope) -> TestResult {
    let query = t.device().get_info(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR);
    let is_capable =
        t.query_value::<cl_bitfield>("CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR", query)? & bit != 0;
    let name = format!("__opencl_c_kernel_clock_scope_{scope}");
    t.expect_value(
        &format!("the preprocessor condition `defined {name}`"),
        find_defined_macros(t, &[&name])?[0],
        is_capable,
    )
}
register!(
    features,
    rule: KERNEL_CLOCK_FEATURE_MACRO,
    requires: [requirement::extension(NAME), requirement::compiler(), requirement::c_version(3, 0)],
    subcases: list_scopes(),
);

fn build_clock_kernel(t: &Test, scope: &str, name: &str) -> Result<Kernel, TestError> {
    let source = format!(
        "#define READ clock_read_{scope}\n#define READ_HILO clock_read_hilo_{scope}\n{}",
        kernel_file!("extensions/clock.cl")
    );
    Ok(t.build_program(&source, &t.device().format_newest_c_option())?.create_kernel(name)?)
}

fn expect_majority<T: std::fmt::Debug>(
    t: &Test,
    scope: &str,
    rule: &str,
    samples: &[T],
    is_valid: impl Fn(&T) -> bool,
) -> TestResult {
    let violations: Vec<_> = samples.iter().filter(|sample| !is_valid(sample)).collect();
    t.expect(2 * violations.len() < samples.len(), || {
        format!(
            "{} of {} samples of clock_read_{scope} violate the rule that {rule}: {:?}",
            violations.len(),
            samples.len(),
            violations[0]
        )
    })
}

fn advances(t: &mut Test, (scope, _): Scope) -> TestResult {
    let (out, work) = (
        t.create_output_buffer::<[u64; 4]>(SAMPLE_COUNT)?,
        t.create_output_buffer::<u32>(SAMPLE_COUNT)?,
    );
    t.extend_timeout();
    let range = Range::new([SAMPLE_COUNT]).local([1]);
    t.launch(&build_clock_kernel(t, scope, "samples")?, range, &[&out, &work, &50_000u32])?;
    let samples = out.read()?;
    expect_majority(t, scope, "a later reading is no smaller", &samples, |readings| {
        readings[0] <= readings[2]
    })?;
    let rule = "a clock_read_hilo reading lies between its neighbours";
    expect_majority(t, scope, rule, &samples, |readings| readings[..3].is_sorted())?;
    t.expect(samples.iter().any(|readings| readings[3] != readings[0]), || {
        format!(
            "clock_read_{scope} did not advance in any work-item during a long loop: {:?}",
            samples[0]
        )
    })
    .map_err(|error| error.with_rule(KERNEL_CLOCK_ADVANCES))
}
register!(
    advances,
    rule: KERNEL_CLOCK_MONOTONIC,
    requires: [requirement::extension(NAME), requirement::compiler(), requirement::int64()],
    subcases: list_supported_scopes(),
);

fn is_shared(t: &mut Test, (scope, _): Scope) -> TestResult {
    let kernel = build_clock_kernel(t, scope, "around_barrier")?;
    let local_size = groups::fit_local_size(t, &kernel, &[128])?[0];
    let out = t.create_output_buffer::<[u64; 2]>(SAMPLE_COUNT * local_size)?;
    t.launch(&kernel, Range::new([SAMPLE_COUNT * local_size]).local([local_size]), &[&out])?;
    let find_bounds = |items: &[[u64; 2]]| {
        (
            items.iter().map(|readings| readings[0]).max(),
            items.iter().map(|readings| readings[1]).min(),
        )
    };
    let samples: Vec<_> = out.read()?.chunks(local_size).map(find_bounds).collect();
    let rule = "no reading before a barrier exceeds one after it";
    expect_majority(t, scope, rule, &samples, |(before, after)| before <= after)
}
register!(
    is_shared,
    rule: KERNEL_CLOCK_SHARED,
    requires: [requirement::extension(NAME), requirement::compiler(), requirement::int64()],
    subcases: list_supported_scopes().filter(|scope| scope.0 != "sub_group"),
);
