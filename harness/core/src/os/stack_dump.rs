//! Reads the file of the stack recorder: `/proc/self/maps`, then a line per thread and per frame.

use std::path::{Path, PathBuf};

/// Precedes a thread's ID, `is_caller`, `is_running` and its name.
pub(super) const THREAD_TAG: &str = "thread";
/// Precedes a thread's ID, an address, and whether a signal interrupted the frame.
pub(super) const FRAME_TAG: &str = "frame";
pub(super) const END_LINE: &str = "end";

/// The position of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CodeLocation {
    /// An offset in an executable or a library.
    File { path: PathBuf, offset: u64 },
    /// Executable memory without a file, as a JIT compiler allocates it.
    Generated,
    /// An address that holds no code.
    Invalid(u64),
}

#[derive(Debug, Default, PartialEq)]
pub struct RecordedThread {
    id: u32,
    pub name: String,
    /// The thread crashed, or is that of [`super::mark_calling_thread`].
    pub is_caller: bool,
    pub is_running: bool,
    /// Innermost first, without the frames of signal handlers.
    pub frames: Vec<CodeLocation>,
}

#[derive(Debug, Default)]
pub struct StackDump {
    pub threads: Vec<RecordedThread>,
    /// The recorder has finished.
    pub is_complete: bool,
}

struct Mapping<'a> {
    addresses: std::ops::Range<u64>,
    offset: u64,
    /// Empty or in brackets, if the mapping has no file.
    name: &'a str,
}

fn parse_hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok()
}

fn parse_code_mapping(line: &str) -> Option<Mapping<'_>> {
    let mut fields = line.splitn(6, ' ');
    let (start, end) = fields.next()?.split_once('-')?;
    fields.next().filter(|permissions| permissions.contains('x'))?;
    let offset = parse_hex(fields.next()?)?;
    let name = fields.nth(2).unwrap_or_default().trim();
    Some(Mapping { addresses: parse_hex(start)?..parse_hex(end)?, offset, name })
}

fn locate_address(mappings: &[Mapping], address: u64) -> CodeLocation {
    match mappings.iter().find(|mapping| mapping.addresses.contains(&address)) {
        None => CodeLocation::Invalid(address),
        Some(Mapping { name: "", .. }) => CodeLocation::Generated,
        Some(Mapping { addresses, offset, name }) => {
            CodeLocation::File { path: name.into(), offset: address - addresses.start + offset }
        }
    }
}

impl StackDump {
    /// `None` if no recording has started.
    pub fn read(path: &Path) -> Option<Self> {
        std::fs::read(path).ok().map(|bytes| Self::parse(&String::from_utf8_lossy(&bytes)))
    }

    fn parse(text: &str) -> Self {
        let mappings: Vec<_> = text.lines().filter_map(parse_code_mapping).collect();
        let mut dump = Self::default();
        for line in text.lines() {
            dump.is_complete |= line == END_LINE;
            dump.add_line(line, &mappings);
        }
        dump
    }

    fn add_line(&mut self, line: &str, mappings: &[Mapping]) -> Option<()> {
        match line.splitn(5, ' ').collect::<Vec<_>>()[..] {
            [THREAD_TAG, id, is_caller, is_running, name] => self.threads.push(RecordedThread {
                id: id.parse().ok()?,
                name: name.into(),
                is_caller: is_caller == "1",
                is_running: is_running == "1",
                frames: Vec::new(),
            }),
            [FRAME_TAG, id, address, is_interrupted] => {
                let thread = self.threads.iter_mut().find(|thread| id.parse() == Ok(thread.id))?;
                if is_interrupted == "1" {
                    thread.frames.clear();
                }
                thread.frames.push(locate_address(mappings, parse_hex(address)?));
            }
            _ => {}
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_become_file_offsets_and_omit_signal_handlers() {
        let dump = StackDump::parse(
            "1000-2000 r-xp 00003000 08:01 7     /my lib/a.so\n\
             2000-3000 rwxp 00000000 00:00 0 \n\
             3000-4000 rw-p 00000000 00:00 0     [heap]\n\
             thread 5 0 1 pool 0\n\
             frame 5 1001 0\nframe 5 3008 1\nframe 5 2008 0\nframe 5 1010 0\nframe 5",
        );
        let frames = vec![
            CodeLocation::Invalid(0x3008),
            CodeLocation::Generated,
            CodeLocation::File { path: "/my lib/a.so".into(), offset: 0x3010 },
        ];
        let name = "pool 0".into();
        let expected = RecordedThread { id: 5, name, is_caller: false, is_running: true, frames };
        assert_eq!((dump.threads, dump.is_complete), (vec![expected], false));
    }
}
