//! The results of one device.

use crate::{Header, Record, StatusCounts, SubcaseRecord, WORKER_EXIT};
use clvet_core::Outcome;
use clvet_core::signature::SignatureFormat;
use std::borrow::Cow;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub header: Header,
    pub records: Vec<Record>,
}

impl Run {
    /// Sorts the records by name, an order that does not depend on scheduling.
    pub fn sort(&mut self) {
        self.records.sort_by(|a, b| a.case.cmp(&b.case));
    }

    /// Adds `record`. Of two results of a worker's exit, from shards or from a resumed run, the
    /// one that fails the gate stays.
    pub fn add_record(&mut self, record: Record) {
        let is_exit = |record: &Record| record.case == WORKER_EXIT;
        match is_exit(&record).then(|| self.records.iter_mut().find(|it| is_exit(it))).flatten() {
            Some(earlier)
                if earlier.count_statuses().get_exit() >= record.count_statuses().get_exit() => {}
            Some(earlier) => *earlier = record,
            None => self.records.push(record),
        }
    }

    pub fn subcases(&self) -> impl Iterator<Item = (&Record, &SubcaseRecord)> {
        self.records
            .iter()
            .flat_map(|record| record.subcases.iter().map(move |subcase| (record, subcase)))
    }

    /// The name and the outcome of each subcase, with signatures that compare with those in
    /// `format`.
    pub(crate) fn list_outcomes(
        &self,
        format: SignatureFormat,
    ) -> impl Iterator<Item = (String, Cow<'_, Outcome>)> {
        self.subcases().map(move |(record, subcase)| {
            (
                record.format_subcase_name(subcase),
                self.header.migrate_outcome(&subcase.outcome, format),
            )
        })
    }

    pub fn count_statuses(&self) -> StatusCounts {
        self.subcases().map(|(_, subcase)| subcase.gate).collect()
    }

    /// How many cases have a record.
    pub fn count_cases(&self) -> usize {
        self.records.iter().filter(|record| record.case != WORKER_EXIT).count()
    }

    pub fn is_finished(&self) -> bool {
        self.count_cases() == self.header.planned
    }

    /// Whether every case of the suite has its record here.
    pub fn is_whole_suite(&self) -> bool {
        self.is_finished() && self.header.selects_whole_suite()
    }
}
