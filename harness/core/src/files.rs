//! Reads user-edited text files, resolves paths, and replaces files atomically.

use crate::os;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

/// The size limit of a baseline, flakes or skips file, in MiB.
pub const MAX_LIST_MIB: u64 = 256;

/// Reads all of `input`, or fails if it has more than `max_mib` MiB.
pub fn read_bytes(input: impl Read, max_mib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take((max_mib << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= max_mib << 20,
        "the input is larger than the limit of {max_mib} MiB"
    );
    Ok(bytes)
}

/// Reads a file of at most `max_mib` MiB.
pub fn read_file(path: &Path, max_mib: u64) -> Result<Vec<u8>> {
    let read = || read_bytes(File::open(path)?, max_mib);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Decodes UTF-8, or the encoding that a byte order mark selects.
pub fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines of `text`, trimmed and numbered from 1. They may end in LF, CRLF or CR.
pub fn enumerate_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
}

/// The first 80 characters of `text`, quoted and escaped for a message.
pub fn format_excerpt(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

/// The directory that holds `path`.
pub fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The canonical form of `path`, for comparisons. Its last component need not exist. If its parent
/// does not exist either, `path` is returned unchanged.
pub fn resolve_path(path: &Path) -> PathBuf {
    let resolve_parent = || Some(get_parent(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(resolve_parent).unwrap_or_else(|| path.to_owned())
}

/// `path` if no file is there or it already holds `contents`, or else the first such path with a
/// number after the stem. It is for a name that the user did not choose.
pub fn find_unused_path(path: &Path, contents: &[u8]) -> PathBuf {
    let add_number = |number: u32| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}_{number}.{}", path.extension().unwrap_or_default().display());
        path.with_file_name(name)
    };
    let is_unused = |path: &PathBuf| {
        !path.exists() || fs::read(path).is_ok_and(|existing| existing == contents)
    };
    let mut paths = [path.to_owned()].into_iter().chain((2..).map(add_number));
    paths.find(is_unused).expect("the sequence of paths is infinite")
}

/// Replaces the file at `path` atomically with the output of `write`, or leaves it unchanged.
/// Symbolic links and permissions are preserved.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let try_replace = || {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old_metadata = fs::metadata(&target).ok();
        if old_metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A device or pipe, such as /dev/stdout, is written to and never replaced.
            let mut out = BufWriter::new(File::create(&target)?);
            write(&mut out)?;
            return Ok(out.flush()?);
        }
        let new_file = os::create_temporary_file(get_parent(&target), ".clvet-")?;
        let mut out = BufWriter::new(new_file.as_file());
        write(&mut out)?;
        out.flush()?;
        drop(out);
        if let Some(metadata) = old_metadata {
            new_file.as_file().set_permissions(metadata.permissions())?;
        }
        new_file.as_file().sync_data()?;
        new_file.persist(&target)?;
        anyhow::Ok(())
    };
    try_replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_write_leaves_only_the_old_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("baseline.csv");
        fs::write(&path, "old").unwrap();
        let failed = replace_file(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(std::io::Error::from(std::io::ErrorKind::StorageFull).into())
        });
        assert!(format!("{:#}", failed.unwrap_err()).contains("baseline.csv"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }

    #[test]
    fn symlink_and_permissions_are_preserved() {
        let directory = tempfile::tempdir().unwrap();
        let (real, link) = (directory.path().join("real"), directory.path().join("link"));
        fs::write(&real, "old").unwrap();
        os::set_executable(&real).unwrap();
        os::create_symlink(&real, &link).unwrap();
        replace_file(&link, |out| Ok(out.write_all(b"new")?)).unwrap();
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert!(os::is_executable(&real));
    }

    #[test]
    fn path_resolves_before_its_file_exists() {
        let directory = tempfile::tempdir().unwrap();
        let (real, link) = (directory.path().join("real"), directory.path().join("link"));
        fs::create_dir(&real).unwrap();
        os::create_symlink(&real, &link).unwrap();
        assert_eq!(resolve_path(&link.join("absent")), resolve_path(&real).join("absent"));
        assert_eq!(resolve_path(&link.join("a/b")), link.join("a/b"));
    }

    #[test]
    fn infinite_input_is_rejected() {
        let error = read_bytes(std::io::repeat(0), 1).unwrap_err();
        assert_eq!(error.to_string(), "the input is larger than the limit of 1 MiB");
    }
}
