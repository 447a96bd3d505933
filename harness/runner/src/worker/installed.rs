//! Finds the installed drivers that the loader has skipped, which it does without a message.

use crate::devices::read_variable;
use crate::protocol::AbsentDriver;
use clvet_cl::icd;
use clvet_cl::sys::cl_platform_id;
use clvet_core::os::ICD_VENDOR_DIRECTORY;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The `.icd` files that the loader reads, sorted.
pub fn list_icd_files() -> Vec<PathBuf> {
    let default_directory =
        read_variable("OPENCL_VENDOR_PATH").unwrap_or(ICD_VENDOR_DIRECTORY.into());
    let vendor_path =
        PathBuf::from(read_variable("OCL_ICD_VENDORS").unwrap_or(default_directory.clone()));
    let mut files = match vendor_path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![Path::new(&default_directory).join(vendor_path)],
    };
    files
        .retain(|file| file.extension() == Some("icd".as_ref()) && file.symlink_metadata().is_ok());
    files.sort();
    files
}

/// The library that an `.icd` file names.
pub fn read_icd_file(path: &Path) -> std::io::Result<PathBuf> {
    Ok(std::fs::read_to_string(path)?.lines().next().unwrap_or_default().trim().into())
}

/// Each installed driver that is not among `loader_platforms`.
pub fn find_absent_drivers(loader_platforms: &BTreeSet<cl_platform_id>) -> Vec<AbsentDriver> {
    let (mut absent, mut rejected, mut driver_platforms) =
        (Vec::new(), Vec::new(), BTreeSet::new());
    for file in list_icd_files() {
        let library = read_icd_file(&file).map_err(|error| error.to_string());
        let name = library.as_ref().map_or("".into(), |it| format!(" ({})", it.display()));
        let name = format!("{}{name}", file.display());
        match library.and_then(|library| icd::query_platforms(&library)) {
            Ok(platforms) if platforms.is_empty() => {
                absent.push(AbsentDriver { name, error: None })
            }
            Ok(platforms) => {
                if !platforms.iter().any(|platform| loader_platforms.contains(platform)) {
                    let error = Some("the loader rejects its platform".into());
                    rejected.push(AbsentDriver { name, error });
                }
                driver_platforms.extend(platforms);
            }
            Err(error) => absent.push(AbsentDriver { name, error: Some(error) }),
        }
    }
    // A loader or a layer may wrap the handles, so the handles alone do not prove that one is
    // missing.
    if driver_platforms.len() > loader_platforms.len() {
        absent.extend(rejected);
    }
    let libraries = read_variable("OCL_ICD_FILENAMES").unwrap_or_default();
    for library in std::env::split_paths(&libraries).filter(|path| !path.as_os_str().is_empty()) {
        let name = format!("{} of OCL_ICD_FILENAMES", library.display());
        match icd::query_platforms(&library) {
            Ok(platforms) if !platforms.is_empty() => {}
            result => absent.push(AbsentDriver { name, error: result.err() }),
        }
    }
    absent
}
