//! Finds the reports of sanitizers and of valgrind in a worker's output.

use super::BoundedText;
use super::checker_report::{CheckerReport, parse_sanitizer_heading, strip_valgrind_prefix};

/// Later reports are discarded, until these are taken.
const MAX_REPORT_COUNT: usize = 16;
/// The lines of a report after this many are discarded, except its last.
const MAX_LINE_COUNT: usize = 200;
/// A longer line is split.
const MAX_LINE_BYTES: usize = 4096;

/// The kinds of report differ in how they end.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// Ends with a summary line.
    Sanitizer,
    /// One line, and optionally a stack.
    RuntimeError,
    /// Ends with a line that has only the prefix.
    Valgrind,
}

#[derive(Default)]
pub struct ReportScanner {
    /// The worker is known to run under a checker. Otherwise, the output stays as it is, and no
    /// report is returned.
    pub is_enabled: bool,
    partial_line: Vec<u8>,
    open_report: Option<(Syntax, Vec<String>)>,
    reports: Vec<CheckerReport>,
}

impl ReportScanner {
    /// Appends `bytes` to `output`, except those of reports.
    pub fn push(&mut self, bytes: &[u8], output: &mut BoundedText) {
        if !self.is_enabled {
            output.push(bytes);
        }
        for chunk in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.partial_line.extend(chunk);
            if chunk.ends_with(b"\n") || self.partial_line.len() > MAX_LINE_BYTES {
                self.finish_line(output);
            }
        }
    }

    /// Whether a sanitizer is still printing a report.
    pub fn is_in_report(&self) -> bool {
        self.is_enabled && matches!(self.open_report, Some((Syntax::Sanitizer, _)))
    }

    /// Returns the reports since the last call, and appends any text that was withheld to `output`.
    pub fn take_reports(&mut self, output: &mut BoundedText) -> Vec<CheckerReport> {
        if !self.is_enabled {
            return Vec::new();
        }
        if !self.partial_line.is_empty() {
            self.finish_line(output);
        }
        self.finish_report(output);
        std::mem::take(&mut self.reports)
    }

    fn finish_line(&mut self, output: &mut BoundedText) {
        let bytes = std::mem::take(&mut self.partial_line);
        if !self.consume_line(String::from_utf8_lossy(&bytes).trim_end(), output) && self.is_enabled
        {
            output.push(&bytes);
        }
    }

    /// Returns whether `line` is a checker's.
    fn consume_line(&mut self, line: &str, output: &mut BoundedText) -> bool {
        let line = &*anstream::adapter::strip_str(line).to_string();
        let open_syntax = self.open_report.as_ref().map(|(syntax, _)| *syntax);
        let (syntax, text, is_last) = match (open_syntax, strip_valgrind_prefix(line)) {
            (Some(Syntax::Sanitizer), _) => {
                (Syntax::Sanitizer, line, line.starts_with("SUMMARY: "))
            }
            (Some(Syntax::RuntimeError), _) if line.starts_with("    #") => {
                (Syntax::RuntimeError, line, false)
            }
            _ if let Some(heading) = parse_sanitizer_heading(line) => {
                (Syntax::Sanitizer, heading, false)
            }
            (_, Some(text)) => (Syntax::Valgrind, text, text.is_empty()),
            _ if line.contains(": runtime error: ") => {
                self.finish_report(output);
                (Syntax::RuntimeError, line, false)
            }
            // A sanitizer prints a ruler before its heading.
            _ => return line.len() > 16 && line.bytes().all(|byte| byte == b'='),
        };
        if open_syntax != Some(syntax) {
            self.finish_report(output);
        }
        let (_, lines) = self.open_report.get_or_insert((syntax, Vec::new()));
        if lines.len() < MAX_LINE_COUNT || is_last {
            lines.push(text.into());
        }
        if is_last {
            self.finish_report(output);
        }
        true
    }

    fn finish_report(&mut self, output: &mut BoundedText) {
        let Some((syntax, lines)) = self.open_report.take() else { return };
        let text = lines.join("\n");
        let report = match syntax {
            Syntax::Sanitizer => CheckerReport::parse_sanitizer(&text),
            Syntax::RuntimeError => CheckerReport::parse_runtime_error(&text),
            Syntax::Valgrind => CheckerReport::parse_valgrind(&text),
        };
        match report {
            Some(report) if self.reports.len() < MAX_REPORT_COUNT || report.signal.is_some() => {
                self.reports.truncate(MAX_REPORT_COUNT);
                self.reports.push(report);
            }
            None if self.is_enabled && !text.is_empty() => {
                output.push(format!("{}\n", text.trim_end()).as_bytes());
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The signature of each report in `text`, and the remaining output.
    fn scan(text: &str) -> (Vec<String>, String) {
        let mut scanner = ReportScanner { is_enabled: true, ..ReportScanner::default() };
        let mut output = BoundedText::default();
        text.as_bytes().chunks(7).for_each(|chunk| scanner.push(chunk, &mut output));
        let reports = scanner.take_reports(&mut output);
        let describe = |it: &CheckerReport| it.create_signature().description().to_owned();
        (reports.iter().map(describe).collect(), output.into_text())
    }

    #[test]
    fn valgrind_errors_are_told_from_its_other_messages() {
        let (signatures, output) = scan(
            "==7== Memcheck, a memory error detector\n==7== \ndriver\n\
             ==7== Thread 2:\n==7== Invalid write of size 4\n\
             ==7==    at 0x48: memmove (in /usr/libexec/valgrind/vgpreload_memcheck.so)\n\
             ==7==    by 0x49: ns::copy(int, char*) (copy.cc:3)\n\
             ==7==  Address 0x4a is 0 bytes after a block of size 8 alloc'd\n==7== \n\
             ==7== 8 bytes in 1 blocks are possibly lost in loss record 1 of 2\n\
             ==7==    at 0x48: calloc (vg_replace_malloc.c:1)\n==7== \n\
             ==7== 1,024 (8 direct, 1,016 indirect) bytes in 1 blocks are definitely lost in loss record 2 of 2\n\
             ==7==    at 0x48: calloc (vg_replace_malloc.c:1)\n==7== \nend",
        );
        assert_eq!(
            signatures,
            ["valgrind Invalid write of size N in ns copy", "valgrind memory leak"]
        );
        assert!(output.starts_with("Memcheck, a memory error detector\ndriver\n8 bytes"));
        assert!(output.ends_with("\nend") && !output.contains("Invalid"));
    }

    #[test]
    fn sanitizer_signatures_hold_no_address_and_no_frame_of_the_runtime() {
        let (signatures, output) = scan(
            "=================================================================\n\
             \x1b[1m==9==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x7f\n\
             READ of size 4 at 0x60 thread T1\n    \
             #0 0x7f in __interceptor_memcpy ../libsanitizer/common.inc:827\n    \
             #1 0x7e in read_buffer /src/driver.c:12\n\n\
             SUMMARY: AddressSanitizer: heap-use-after-free\n\
             a.c:3:5: runtime error: signed integer overflow: 1 + 2147483647 cannot be represented\n\
             driver\n\
             WARNING: ThreadSanitizer: data race (pid=3)\n    #0 push queue.c:4 (lib.so+0x12)\n\
             SUMMARY: ThreadSanitizer: data race\n\
             ==9==ERROR: LeakSanitizer: detected memory leaks\n    #1 0x7e in create (/lib.so+0x1)\n",
        );
        let expected = [
            "AddressSanitizer heap-use-after-free in read_buffer",
            "UndefinedBehaviorSanitizer signed integer overflow in a.c",
            "ThreadSanitizer data race in push",
            "LeakSanitizer memory leak",
        ];
        assert_eq!((signatures, &*output), (expected.map(String::from).to_vec(), "driver\n"));
    }

    #[test]
    fn output_without_a_checker_is_unchanged() {
        let (mut scanner, mut output) = (ReportScanner::default(), BoundedText::default());
        let text = "==7== \na.c:1:1: runtime error: text\npartial";
        scanner.push(text.as_bytes(), &mut output);
        assert!(scanner.take_reports(&mut output).is_empty());
        assert_eq!(output.into_text(), text);
    }
}
