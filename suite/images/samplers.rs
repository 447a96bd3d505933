//! Sampler objects on the host.

use clvet_cl::call;
use clvet_cl::format::Enum;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// A sampler reports the context and the coordinate, addressing and filter modes of its
    /// creation.
    SAMPLER_QUERIES: api("sampler-info-table", V1_0).query();
    /// `CL_SAMPLER_PROPERTIES` is the property list of the sampler's creation, in the same order
    /// and with its terminator, and is empty if there was none.
    SAMPLER_PROPERTIES_QUERY: api("CL_SAMPLER_PROPERTIES", V3_0).query();
    /// A property that the list omits, or every property if the list is NULL, defaults to
    /// normalized coordinates, `CL_ADDRESS_CLAMP` and `CL_FILTER_NEAREST`.
    SAMPLER_DEFAULTS: api("clCreateSamplerWithProperties", V2_0);
    /// Each retain adds 1 to `CL_SAMPLER_REFERENCE_COUNT`, and each release subtracts 1.
    SAMPLER_REFERENCE_COUNT: api("clRetainSampler", V1_0).query();
    /// `CL_SAMPLER_REFERENCE_COUNT` of a new sampler is 1.
    SAMPLER_INITIAL_REFERENCE_COUNT: api("CL_SAMPLER_REFERENCE_COUNT", V1_0)
        .query()
        .open("The reference count may include references that the implementation holds.");
}

const DEFAULT: Sampling =
    Sampling { normalized: true, addressing: Addressing::Clamp, filter: Filter::Nearest };

/// Creates a sampler with `clCreateSampler`, which every version has.
pub fn create_sampler(t: &Test, sampling: Sampling) -> Result<Sampler, TestError> {
    let [[_, normalized], [_, addressing], [_, filter]] =
        constants::get_sampler_properties(sampling);
    Ok(Sampler::new(t.context(), normalized, addressing, filter)?)
}

pub fn create_default(t: &Test) -> Result<Sampler, TestError> {
    create_sampler(t, DEFAULT)
}

fn expect_state(
    t: &Test,
    sampler: &Sampler,
    sampling: Sampling,
    properties: &[cl_properties],
) -> TestResult {
    for [name, value] in constants::get_sampler_properties(sampling) {
        t.expect_query_value(&Enum(name).to_string(), sampler.get_info(name), Enum(value))?;
    }
    t.expect_query_value(
        "CL_SAMPLER_CONTEXT",
        sampler.get_info(CL_SAMPLER_CONTEXT),
        t.context().raw() as usize,
    )?;
    if t.device().version() >= Version(3, 0) {
        t.check_rule(SAMPLER_PROPERTIES_QUERY, || {
            let actual =
                t.query_list("CL_SAMPLER_PROPERTIES", sampler.get_info(CL_SAMPLER_PROPERTIES))?;
            t.expect_eq("CL_SAMPLER_PROPERTIES", &actual, properties)
        })?;
    }
    Ok(())
}

fn from_arguments(t: &mut Test, sampling: Sampling) -> TestResult {
    expect_state(t, &create_sampler(t, sampling)?, sampling, &[])
}
register!(
    from_arguments,
    rule: SAMPLER_QUERIES,
    requires: [requirement::images()],
    subcases: config::samplings(),
);

fn from_properties(t: &mut Test, sampling: Sampling) -> TestResult {
    let mut pairs = constants::get_sampler_properties(sampling);
    for _ in 0..pairs.len() {
        let properties = constants::to_property_list(&pairs);
        expect_state(
            t,
            &Sampler::with_properties(t.context(), &properties)?,
            sampling,
            &properties,
        )?;
        pairs.rotate_left(1);
    }
    Ok(())
}
register!(
    from_properties,
    rule: SAMPLER_QUERIES,
    requires: [requirement::images(), requirement::version(2, 0)],
    subcases: config::samplings(),
);

fn defaults(t: &mut Test, sampling: Option<Sampling>) -> TestResult {
    let get_non_default_properties = |sampling| {
        let pairs = constants::get_sampler_properties(sampling)
            .into_iter()
            .filter(|pair| !constants::get_sampler_properties(DEFAULT).contains(pair));
        constants::to_property_list(&pairs.collect::<Vec<_>>())
    };
    let properties = sampling.map(get_non_default_properties).unwrap_or_default();
    let sampler = Sampler::with_properties(t.context(), &properties)?;
    expect_state(t, &sampler, sampling.unwrap_or(DEFAULT), &properties)
}
register!(
    defaults,
    rule: SAMPLER_DEFAULTS,
    requires: [requirement::images(), requirement::version(2, 0)],
    subcases: named([
        ("null_list", None),
        ("empty_list", Some(DEFAULT)),
        ("only_coordinates", Some(Sampling { normalized: false, ..DEFAULT })),
        ("only_addressing", Some(Sampling { addressing: Addressing::Repeat, ..DEFAULT })),
        ("only_filter", Some(Sampling { filter: Filter::Linear, ..DEFAULT })),
    ]),
);

fn reference_count(t: &mut Test) -> TestResult {
    let sampler = create_default(t)?;
    let expect_count = |action: &str, count: cl_uint| {
        let label = format!("CL_SAMPLER_REFERENCE_COUNT after {action}");
        t.expect_query_value(&label, sampler.get_info(CL_SAMPLER_REFERENCE_COUNT), count)
    };
    let initial_count = sampler.get_info(CL_SAMPLER_REFERENCE_COUNT).read_value::<cl_uint>()?;
    t.check_rule(SAMPLER_INITIAL_REFERENCE_COUNT, || expect_count("clCreateSampler", 1))?;
    // SAFETY: the sampler is live.
    unsafe { call!(clRetainSampler(sampler.raw())) }?;
    expect_count("clRetainSampler", initial_count.wrapping_add(1))?;
    // SAFETY: this releases the reference retained above.
    unsafe { call!(clReleaseSampler(sampler.raw())) }?;
    expect_count("clReleaseSampler", initial_count)
}
register!(reference_count, rule: SAMPLER_REFERENCE_COUNT, requires: [requirement::images()]);
