//! A recording: one JSON value per line, each written before the next event.

use crate::parameter::{Parameter, list_parameters};
use crate::{Failure, Symptom};
use clvet_cl::raw::Entry;
use clvet_core::decode_bits;
use clvet_core::failure_info::FailureInfo;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// The size limit of the data in a recording.
pub const MAX_TRACE_MIB: usize = 32;
/// The size limit of one block, in bytes.
pub const MAX_BLOCK_SIZE: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// The objects that exist before the case starts.
    Start {
        platform: u64,
        device: u64,
        context: u64,
        queue: u64,
    },
    /// The queries of the device's properties end, and the calls of the case begin.
    CaseStart,
    Enter(Call),
    Leave(Return),
    /// New memory: the host's before the call that takes it, or the driver's after the one that
    /// gives it.
    Block(Block),
    /// The host has stored these bytes.
    HostStore {
        location: Location,
        bytes: Vec<u8>,
    },
    /// The contents of a block, once the host may read it. `is_late` if only a failure caused the
    /// read.
    Snapshot {
        block: usize,
        bytes: Vec<u8>,
        is_late: bool,
    },
    FailureInfo(FailureInfo),
    /// A subcase has its verdict.
    SubcaseEnd(usize),
    /// There is too much data, and calls are missing from here on.
    Overflow,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub id: usize,
    pub entry: usize,
    pub values: Vec<u64>,
    /// The pointees of its pointer arguments, by the index of their parameter.
    pub pointees: BTreeMap<usize, Pointee>,
    /// It came from another thread or from a callback.
    pub is_off_thread: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Pointee {
    Bytes(Vec<u8>),
    Strings(Vec<Option<Vec<u8>>>),
    Location(Location),
    Locations(Vec<Option<Location>>),
    DispatchConfigs(Vec<Option<DispatchConfig>>),
}

/// A `cl_mutable_dispatch_config_khr`, whose fields are in this order. A null pointer is `None`.
#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchConfig {
    pub command: u64,
    /// The length of each of `lists`, and `work_dim`.
    pub counts: Vec<u64>,
    pub lists: [Option<Vec<DispatchArgument>>; 3],
    pub sizes: [Option<Vec<u64>>; 3],
}

/// A kernel argument or an execution info in a [`DispatchConfig`].
#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchArgument {
    /// `arg_index` or `param_name`.
    pub id: u64,
    pub size: u64,
    pub pointer: u64,
    /// The bytes at `pointer`.
    pub value: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Return {
    pub call: usize,
    pub result: u64,
    pub code: i32,
    pub outputs: BTreeMap<usize, Vec<u8>>,
    /// The binaries that `CL_PROGRAM_BINARIES` stored through `param_value`.
    pub binaries: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Location {
    pub block: usize,
    pub offset: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Usage {
    /// A command reads it.
    Source,
    /// A command writes it.
    Target,
    /// It is the `host_ptr` of a memory object with `CL_MEM_USE_HOST_PTR`.
    HostPtr,
    Mapping,
    Svm,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Block {
    pub id: usize,
    pub address: u64,
    pub len: usize,
    pub usage: Usage,
}

impl Block {
    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.len.max(1) as u64
    }
}

impl Call {
    pub fn entry(&self) -> Entry {
        Entry::from_index(self.entry).expect("the same binary has recorded the call")
    }

    pub fn parameters(&self) -> impl Iterator<Item = (usize, Parameter)> + use<> {
        list_parameters(self.entry()).enumerate()
    }

    pub fn find_parameter_index(&self, name: &str) -> Option<usize> {
        self.entry().parameters().iter().position(|(candidate, _)| *candidate == name)
    }

    /// The first argument that has one of these names, or zero.
    pub fn get_first_of(&self, names: &[&str]) -> u64 {
        names
            .iter()
            .find_map(|name| self.find_parameter_index(name))
            .map_or(0, |index| self.values[index])
    }

    pub fn get(&self, name: &str) -> u64 {
        self.get_first_of(&[name])
    }

    pub fn get_bytes(&self, name: &str) -> &[u8] {
        match self.find_parameter_index(name).and_then(|index| self.pointees.get(&index)) {
            Some(Pointee::Bytes(bytes)) => bytes,
            _ => &[],
        }
    }

    /// A list of sizes or objects.
    pub fn get_list(&self, name: &str) -> Vec<u64> {
        decode_words(self.get_bytes(name), size_of::<usize>())
    }

    pub fn is_blocking(&self) -> bool {
        let names =
            ["blocking_read", "blocking_write", "blocking_map", "blocking_copy", "blocking"];
        self.get_first_of(&names) != 0
    }
}

impl Return {
    pub fn output(&self, call: &Call, name: &str) -> &[u8] {
        call.find_parameter_index(name)
            .and_then(|index| self.outputs.get(&index))
            .map_or(&[], |bytes| bytes)
    }
}

pub fn decode_words(bytes: &[u8], size: usize) -> Vec<u64> {
    bytes.chunks_exact(size).map(decode_bits).collect()
}

pub struct Trace(Vec<Event>);

/// Events, of which the first `failure_index` precede a failure.
pub struct EventSelection<'a> {
    pub events: Vec<&'a Event>,
    pub failure_index: usize,
}

impl Trace {
    /// A line that a crash has truncated ends the trace.
    pub fn read(path: &Path) -> io::Result<Self> {
        let lines = BufReader::new(std::fs::File::open(path)?).lines();
        Ok(Self(lines.map_while(|line| serde_json::from_str(&line.ok()?).ok()).collect()))
    }

    /// The events that belong to `failure`, and what its check compared, if it recorded that.
    pub(crate) fn select_events(
        &self,
        failure: &Failure,
    ) -> Result<(EventSelection<'_>, Option<&FailureInfo>), String> {
        let all_events = &self.0[..];
        let is_subcase_end = |event: &Event| matches!(event, Event::SubcaseEnd(candidate) if Some(*candidate) == failure.subcase);
        let subcase_end = all_events
            .iter()
            .position(is_subcase_end)
            .filter(|_| failure.symptom == Symptom::WrongResult);
        let end = subcase_end.unwrap_or(all_events.len());
        // A case may ignore a check that fails, and a long message loses its middle.
        let is_failed_check = |event: &Event| match event {
            Event::FailureInfo(FailureInfo::Failed(text))
                if failure.symptom == Symptom::WrongResult =>
            {
                failure.detail.contains(&text.chars().take(1000).collect::<String>())
            }
            _ => false,
        };
        let check = all_events[..end].iter().rposition(is_failed_check);
        let failure_info = check.and_then(|check| self.find_comparison(check));

        let scopes = self.list_diagnostic_scopes();
        let failure_scope = failure_info.and_then(|(index, _)| scopes[index]);
        let is_kept = |&index: &usize| index == 0 || scopes[index] == failure_scope;
        let kept: Vec<_> = (0..all_events.len()).filter(is_kept).collect();
        let failure_index = kept.partition_point(|&index| index < check.unwrap_or(end));
        let events: Vec<_> = kept.into_iter().map(|index| &all_events[index]).collect();
        if events[..failure_index].iter().any(|event| matches!(event, Event::Overflow)) {
            return Err(format!(
                "the case transfers more data than the limit of {MAX_TRACE_MIB} MiB"
            ));
        }
        Ok((
            EventSelection { events, failure_index },
            failure_info.map(|(_, failure_info)| failure_info),
        ))
    }

    /// For each event in a diagnostic rerun, the index at which that rerun starts.
    fn list_diagnostic_scopes(&self) -> Vec<Option<usize>> {
        let mut diagnostic_start = None;
        let get_scope = |(index, event): (usize, &Event)| {
            if let Event::FailureInfo(FailureInfo::Diagnostic(begins)) = event {
                diagnostic_start = begins.then_some(index);
            }
            diagnostic_start
        };
        self.0.iter().enumerate().map(get_scope).collect()
    }

    /// The events of a normal run, which has no diagnostic reruns.
    pub(crate) fn select_case_events(&self) -> EventSelection<'_> {
        let scoped = self.0.iter().zip(self.list_diagnostic_scopes());
        let events =
            Vec::from_iter(scoped.filter_map(|(event, scope)| scope.is_none().then_some(event)));
        EventSelection { failure_index: events.len(), events }
    }

    pub(crate) fn has_overflowed(&self) -> bool {
        self.0.iter().any(|event| matches!(event, Event::Overflow))
    }

    fn find_comparison(&self, check: usize) -> Option<(usize, &FailureInfo)> {
        let preceding =
            self.0[..check].iter().enumerate().rev().filter_map(|(index, event)| match event {
                Event::FailureInfo(FailureInfo::Diagnostic(_)) => None,
                Event::FailureInfo(failure_info) => Some(Some((index, failure_info))),
                Event::SubcaseEnd(_) => Some(None),
                _ => None,
            });
        let is_comparison = |(_, failure_info): &(usize, &FailureInfo)| {
            matches!(
                failure_info,
                FailureInfo::Code { .. }
                    | FailureInfo::Value { .. }
                    | FailureInfo::Bytes { .. }
                    | FailureInfo::Stdout { .. }
            )
        };
        preceding.take(1).flatten().find(is_comparison)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_cl::sys::*;

    /// The events of a call of `entry` on the shared queue that fails a check of its status.
    fn create_failed_check(id: usize, entry: Entry) -> [Event; 4] {
        let (pointees, outputs, code) = (BTreeMap::new(), BTreeMap::new(), CL_OUT_OF_RESOURCES);
        let (label, allowed) = (entry.name().into(), vec![CL_SUCCESS]);
        [
            Event::Enter(Call {
                id,
                entry: entry as usize,
                values: vec![4],
                pointees,
                is_off_thread: false,
            }),
            Event::Leave(Return { call: id, result: 0, code, outputs, binaries: Vec::new() }),
            Event::FailureInfo(FailureInfo::Code { label, actual: code, allowed }),
            Event::FailureInfo(FailureInfo::Failed(format!("{} failed", entry.name()))),
        ]
    }

    #[test]
    fn the_assertion_is_that_of_the_reported_failure_among_several() {
        let mut events = vec![
            Event::Start { platform: 1, device: 2, context: 3, queue: 4 },
            Event::FailureInfo(FailureInfo::Unobserved("padding".into())),
            Event::FailureInfo(FailureInfo::Failed("an advisory mismatch".into())),
        ];
        let entries = [Entry::clFlush, Entry::clFinish];
        events.extend((0..).zip(entries).flat_map(|(id, entry)| create_failed_check(id, entry)));
        events.push(Event::SubcaseEnd(0));
        let trace = Trace(events);
        for entry in entries {
            let detail = format!("{} failed", entry.name());
            let failure = Failure { symptom: Symptom::WrongResult, detail, subcase: Some(0) };
            let (events, failure_info) = trace.select_events(&failure).unwrap();
            let script = crate::translate::translate_events(&events);
            let assertion =
                crate::assertion::find_assertion(&script, &failure, failure_info).unwrap();
            assert_eq!(script.steps[assertion.end].entry(), Some(entry));
            assert!(assertion.is_exact() && script.unobserved_reason.is_none());
        }
    }
}
