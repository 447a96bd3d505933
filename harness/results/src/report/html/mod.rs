//! One self-contained page. The results are embedded as JSON, which `page.js` renders on demand.

use crate::report::{escape_unprintable, format_short_name};
use crate::triage::{self, Group};
use crate::{Accuracy, Class, Gate, Header, Record, Run};
use anyhow::Result;
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

/// These types are described for `page.js` in its own header.
#[derive(Serialize)]
struct Device<'a> {
    short: String,
    title: String,
    header: &'a Header,
    /// How many cases have no result.
    missing: usize,
    untested: Vec<Cow<'a, str>>,
    cases: Vec<Case<'a>>,
    groups: Vec<FailureGroup<'a>>,
}

#[derive(Serialize)]
struct FailureGroup<'a> {
    class: Class,
    summary: String,
    /// The simplest one is first, and the further fields describe that one.
    names: Vec<String>,
    new: usize,
    comment: Option<Cow<'a, str>>,
    detail: String,
    /// The identifier, the text, the URL and any reason for being advisory.
    rule: Option<[Cow<'a, str>; 4]>,
    commands: Vec<String>,
}

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    spec: Cow<'a, str>,
    seconds: f32,
    output: Cow<'a, str>,
    labels: Vec<&'a str>,
    /// An index into the page's statuses for each label.
    gates: Vec<u8>,
    /// Explanations, each with the labels that it is for.
    details: Vec<(String, Vec<usize>)>,
    accuracy: Vec<(usize, &'a Accuracy)>,
    /// The arguments of the rerun command that replace a subcase's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<String>,
}

#[derive(Serialize)]
struct Page<'a> {
    /// The name and the kind of each status.
    statuses: Vec<(&'static str, &'static str)>,
    devices: Vec<Device<'a>>,
}

fn get_kind_name(gate: Gate) -> &'static str {
    match gate {
        _ if gate.is_regression() => "failed",
        _ if gate.is_improvement() => "improved",
        _ if gate.is_known() => "known",
        Gate::Warn => "warned",
        Gate::Skip => "skipped",
        _ => "passed",
    }
}

fn convert_group<'a>(header: &Header, group: Group<'a>) -> FailureGroup<'a> {
    let simplest = group.get_simplest();
    let rerun = header.format_rerun_command(simplest.record, simplest.subcase);
    let commands = header.list_debug_commands(simplest).into_iter().map(|(_, command)| command);
    FailureGroup {
        class: group.class,
        names: group.failures.iter().map(|failure| failure.format_name()).collect(),
        new: group.count_new(),
        comment: group.find_comment().map(escape_unprintable),
        detail: escape_unprintable(&simplest.subcase.format_explanation()).into_owned(),
        rule: simplest.get_finding().map(|finding| {
            let reason = finding.advisory_reason.as_deref().unwrap_or_default();
            [&*finding.rule, &finding.text, &finding.url, reason].map(escape_unprintable)
        }),
        commands: [rerun].into_iter().chain(commands).collect(),
        summary: group.summary,
    }
}

fn convert_case(record: &Record) -> Case<'_> {
    let mut details = Vec::<(String, Vec<usize>)>::new();
    for (index, subcase) in
        record.subcases.iter().enumerate().filter(|(_, subcase)| subcase.gate != Gate::Pass)
    {
        let mut text = subcase.format_explanation();
        text.extend(subcase.outcome.finding.iter().map(|finding| format!("\n{finding}")));
        let text = escape_unprintable(&text).into_owned();
        match details.last_mut() {
            Some((last, labels)) if *last == text => labels.push(index),
            _ => details.push((text, vec![index])),
        }
    }
    let measured = record.subcases.iter().enumerate();
    Case {
        name: &record.case,
        spec: escape_unprintable(&record.spec),
        seconds: record.seconds,
        output: escape_unprintable(&record.output),
        labels: record.subcases.iter().map(|subcase| subcase.label.as_str()).collect(),
        gates: record.subcases.iter().map(|subcase| subcase.gate as u8).collect(),
        details,
        rerun: record.format_rerun_arguments(),
        accuracy: measured
            .filter_map(|(index, subcase)| Some((index, subcase.outcome.accuracy.as_deref()?)))
            .collect(),
    }
}

/// JSON with every `<` escaped, so that no string can end its script element.
struct ScriptSafeFormatter;

impl serde_json::ser::Formatter for ScriptSafeFormatter {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut fragments = text.split('<');
        out.write_all(fragments.next().unwrap_or_default().as_bytes())?;
        fragments.try_for_each(|fragment| write!(out, "\\u003c{fragment}"))
    }
}

pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    let devices = runs.iter().enumerate().map(|(index, run)| Device {
        short: format_short_name(runs, index),
        title: escape_unprintable(&run.header.device.to_string()).into_owned(),
        header: &run.header,
        missing: run.header.planned.saturating_sub(run.count_cases()),
        untested: run
            .header
            .untested_extensions
            .iter()
            .map(|name| escape_unprintable(name))
            .collect(),
        groups: triage::group_failures(run, |_| true)
            .into_iter()
            .map(|it| convert_group(&run.header, it))
            .collect(),
        cases: run.records.iter().map(convert_case).collect(),
    });
    let page = Page {
        statuses: Gate::all().map(|gate| (gate.name(), get_kind_name(gate))).collect(),
        devices: devices.collect(),
    };
    write!(out, "{}<style>\n{}</style>\n", include_str!("page.html"), include_str!("page.css"))?;
    write!(out, "<script id=\"data\" type=\"application/json\">")?;
    page.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, ScriptSafeFormatter))?;
    Ok(write!(
        out,
        "</script>\n<script>\n{}{}{}</script>\n",
        include_str!("plot.js"),
        include_str!("page.js"),
        include_str!("groups.js")
    )?)
}
