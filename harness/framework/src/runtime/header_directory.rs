//! A temporary include directory for the `-I` build option.

/// Holds the header `value.h`, which defines the macro `VALUE`. It is deleted when dropped.
pub struct HeaderDirectory(tempfile::TempDir);

impl HeaderDirectory {
    /// The name of the directory starts with `prefix`.
    pub fn new(prefix: &str, value: i32) -> Self {
        let directory = tempfile::Builder::new().prefix(prefix).tempdir();
        let directory = Self(directory.expect("the temporary directory is writable"));
        directory.write_header(value);
        directory
    }

    /// Replaces the header with one that defines `VALUE` as `value`.
    pub fn write_header(&self, value: i32) {
        std::fs::write(self.0.path().join("value.h"), format!("#define VALUE {value}\n"))
            .expect("the temporary directory is writable");
    }

    /// Formats the `-I` option, with the path in quotes if it contains a space.
    pub fn format_option(&self) -> String {
        let path = self.0.path().display().to_string();
        if path.contains(' ') { format!("-I \"{path}\"") } else { format!("-I {path}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quoted_path_holds_the_latest_header_until_the_drop() {
        let directory = HeaderDirectory::new("with space", 21);
        let option = directory.format_option();
        let path = option.strip_prefix("-I \"").unwrap().strip_suffix('"').unwrap();
        let read_header = || std::fs::read_to_string(format!("{path}/value.h")).ok();
        assert_eq!(read_header().unwrap(), "#define VALUE 21\n");
        directory.write_header(22);
        assert_eq!(read_header().unwrap(), "#define VALUE 22\n");
        drop(directory);
        assert_eq!(read_header(), None);
    }
}
