//! `results.jsonl`: a header, then a record per case, each written as its case ends.

use crate::{Header, Record, Run, WORKER_EXIT, files};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "results.jsonl";
/// The name of the log of the previous run.
pub const PREVIOUS_NAME: &str = "results.previous.jsonl";
pub const FORMAT: u32 = 1;
/// The longest line, in MiB.
const MAX_LINE_MIB: u64 = 256;

fn encode_line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

/// Reads a log. A last line that a killed run left unfinished is not part of it.
pub fn read(path: &Path) -> Result<Run> {
    read_until(path, |_| false)
}

pub fn read_header(path: &Path) -> Result<Header> {
    read_until(path, Option::is_some).map(|run| run.header)
}

fn read_until(path: &Path, is_done: fn(&Option<Run>) -> bool) -> Result<Run> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (mut input, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    let (mut run, mut seen) = (None::<Run>, HashSet::new());
    for line_number in 1.. {
        line.clear();
        let mut read_line = || {
            let length = (&mut input).take(MAX_LINE_MIB << 20).read_until(b'\n', &mut line)?;
            ensure!(
                (length as u64) < MAX_LINE_MIB << 20,
                "longer than the limit of {MAX_LINE_MIB} MiB"
            );
            let text = files::decode_text(&line);
            match &mut run {
                _ if text.trim().is_empty() => {}
                None => run = Some(Run { header: parse_header(&text)?, records: Vec::new() }),
                Some(run) => match serde_json::from_str::<Record>(&text) {
                    Ok(record) if !record.has_valid_names() => bail!("a name is not in [a-z0-9_]"),
                    Ok(record)
                        if record.case == WORKER_EXIT || seen.insert(record.case.clone()) =>
                    {
                        run.add_record(record)
                    }
                    Ok(record) => bail!("a second record of {}", record.case),
                    Err(_) if !line.ends_with(b"\n") => {}
                    Err(error) => return Err(error).context("not a record of a case"),
                },
            }
            Ok(length > 0)
        };
        if !read_line().with_context(|| format!("{}:{line_number}", path.display()))?
            || is_done(&run)
        {
            break;
        }
    }
    run.with_context(|| format!("{} is empty", path.display()))
}

fn parse_header(text: &str) -> Result<Header> {
    const NO_HEADER: &str = "not the header of clvet's results";
    let value: serde_json::Value = serde_json::from_str(text).context(NO_HEADER)?;
    let format = value["format"].as_u64().context(NO_HEADER)?;
    ensure!(format == u64::from(FORMAT), "this clvet reads results format {FORMAT}, not {format}");
    let header: Header = serde_json::from_value(value).context(NO_HEADER)?;
    ensure!(header.shard.is_valid(), "there is no shard {}", header.shard);
    Ok(header)
}

/// Makes `run` the log in `directory`, atomically, and opens it for more records.
pub fn write(directory: &Path, run: &Run) -> Result<Writer> {
    let path = directory.join(FILE_NAME);
    files::replace_file(&path, |out| {
        out.write_all(&encode_line(&run.header)?)?;
        run.records.iter().try_for_each(|record| Ok(out.write_all(&encode_line(record)?)?))
    })?;
    let file = File::options().append(true).open(&path);
    Ok(Writer { file: file.with_context(|| format!("cannot write {}", path.display()))?, path })
}

pub struct Writer {
    file: File,
    path: PathBuf,
}

impl Writer {
    pub fn append(&mut self, record: &Record) -> Result<()> {
        let written = self.file.write_all(&encode_line(record)?);
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    fn write_sample_run(directory: &Path) -> Run {
        let record =
            |case: &str| Record { case: case.into(), output: "é\n\0".into(), ..Record::default() };
        let header = Header { format: FORMAT, planned: 2, ..Header::default() };
        let run = Run { header, records: vec![record("a"), record("b")] };
        write(directory, &run).unwrap();
        run
    }

    #[test]
    fn a_truncated_log_gives_its_complete_records() {
        let directory = tempfile::tempdir().unwrap();
        let (run, path) = (write_sample_run(directory.path()), directory.path().join(FILE_NAME));
        let bytes = fs::read(&path).unwrap();
        let ends: Vec<_> = (0..bytes.len()).filter(|&index| bytes[index] == b'\n').collect();
        for length in ends[0]..=bytes.len() {
            fs::write(&path, &bytes[..length]).unwrap();
            let record_count = ends[1..].iter().filter(|&&end| end <= length).count();
            assert_eq!(
                read(&path).unwrap().records,
                run.records[..record_count],
                "truncated to {length}"
            );
        }
    }

    #[test]
    fn corruption_and_newer_formats_are_reported() {
        let directory = tempfile::tempdir().unwrap();
        write_sample_run(directory.path());
        let path = directory.path().join(FILE_NAME);
        let text = fs::read_to_string(&path).unwrap();
        for (from, to, message) in [
            ("\"case\":\"a\"", "oops", ":2: not a record"),
            ("\"case\":\"b\"", "\"case\":\"a\"", ":3: a second record of a"),
            ("\"format\":1", "\"format\":2", ":1: this clvet reads results format 1, not 2"),
        ] {
            fs::write(&path, text.replace(from, to)).unwrap();
            assert!(format!("{:#}", read(&path).unwrap_err()).contains(message), "{message}");
        }
    }
}
