//! Identifies the shared libraries that a driver loads, by their contents.

use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

/// The XXH3-128 hash of a file.
pub fn hash_file(path: &Path) -> Result<String> {
    let compute_hash = || {
        let mut input = BufReader::with_capacity(1 << 18, std::fs::File::open(path)?);
        let mut hash = Xxh3::new();
        while let bytes @ [_, ..] = input.fill_buf()? {
            let length = bytes.len();
            hash.update(bytes);
            input.consume(length);
            clvet_cl::heartbeat::beat();
        }
        std::io::Result::Ok(format!("{:032x}", hash.digest128()))
    };
    compute_hash().with_context(|| format!("cannot read {}", path.display()))
}

/// The hash of each library that is loaded now and is not among `excluded`, by its file name.
pub fn hash_loaded_libraries(excluded: &BTreeSet<PathBuf>) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::<_, String>::new();
    for path in clvet_core::os::list_loaded_libraries().difference(excluded) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // Two drivers may load different libraries with the same name.
        hashes.entry(name).or_default().push_str(&hash_file(path)?);
    }
    Ok(hashes)
}
