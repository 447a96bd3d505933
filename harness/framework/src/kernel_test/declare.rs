//! Turns test files into cases, named under `user::`.

use crate::Definition;
use crate::kernel_test::parse::{MAX_FILE_MIB, parse};
use crate::kernel_test::{Condition, KernelTest};
use crate::prelude::*;
use anyhow::{Context as _, Result, bail, ensure};
use clvet_core::{USER_AREA, files};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

rules! {
    /// Each launch gives the results that its kernel test file expects.
    KERNEL_TEST_FILE: UNSPECIFIED;
}

/// The limits on the files under one path.
const MAX_FILE_COUNT: usize = 100_000;
const MAX_DIRECTORY_DEPTH: usize = 32;

/// Converts `text` to one word of a case or subcase name.
fn to_name_word(text: &str) -> String {
    let words: Vec<_> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "test".into() } else { words.join("_").to_ascii_lowercase() }
}

fn create_requirement(name: &str, condition: Condition) -> Requirement {
    Requirement::new(name, move |device| {
        let platform = |param| device.get_platform_info(param).read_string();
        Ok(match &condition {
            Condition::Images => {
                device.get_info(CL_DEVICE_IMAGE_SUPPORT).read_value::<cl_bool>()? != CL_FALSE
            }
            Condition::DeviceExtension(name) => device.has_extension(name),
            Condition::PlatformExtension(name) => {
                platform(CL_PLATFORM_EXTENSIONS)?.split(' ').any(|listed| listed == name)
            }
            Condition::DeviceName(pattern) => {
                pattern.is_match(&device.get_info(CL_DEVICE_NAME).read_string()?)
            }
            Condition::PlatformName(pattern) => pattern.is_match(&platform(CL_PLATFORM_NAME)?),
        })
    })
}

/// Declares one file as the case `name`, with a subcase for each `[test]`.
pub fn declare(registry: &mut Registry, name: &str, definition: Definition) -> Result<()> {
    let test = parse(&definition.path, &definition.text)?;
    let versions @ (min_version, max_version) = test.c_versions;
    let version_name = if max_version.0 < 9 {
        format!("OpenCL C from {min_version} to {max_version}")
    } else {
        format!("OpenCL C from {min_version}")
    };
    let version = Requirement::new(version_name, move |device| {
        Ok(KernelTest::select_c_version(versions, device).is_some())
    });
    let requirements = test
        .conditions
        .iter()
        .map(|(name, condition)| create_requirement(name, condition.clone()))
        .chain([version]);

    let (mut labels, mut label_counts) = (Vec::new(), HashMap::new());
    for launch in &test.launches {
        let (base_label, mut label) = (to_name_word(&launch.name), to_name_word(&launch.name));
        while label_counts.contains_key(&label) {
            label = format!(
                "{base_label}_{}",
                *label_counts
                    .entry(base_label.clone())
                    .and_modify(|count| *count += 1)
                    .or_default()
            );
        }
        label_counts.insert(label.clone(), 1);
        labels.push(label);
    }
    labels.resize(labels.len().max(1), String::new());
    Declare::new("", name, KERNEL_TEST_FILE)
        .requires(requirements)
        .defined_by(Arc::new(definition))
        .subcases(named(labels.into_iter().zip(0..)))
        .add(registry, move |t, index| test.run(t, index));
    Ok(())
}

/// Declares the file at `path`, or the tests in and below that directory.
pub fn declare_path(registry: &mut Registry, path: &Path) -> Result<()> {
    let (mut paths, mut names) = (Vec::new(), HashMap::new());
    let root = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    if path.is_dir() {
        find_test_files(path, 0, &mut paths)?
    } else {
        paths.push(path.to_owned())
    }
    paths.sort();
    for file in paths {
        let text = files::decode_text(&files::read_file(&file, MAX_FILE_MIB)?).into_owned();
        // A directory may also hold sources that its tests name or include.
        if file != path && !text.contains("/*!") && !text.to_lowercase().contains("[config]") {
            continue;
        }
        let relative = file.strip_prefix(root).unwrap_or(&file).with_extension("");
        let words: Vec<_> =
            relative.iter().map(|component| to_name_word(&component.to_string_lossy())).collect();
        let name = format!("{USER_AREA}::{}", words.join("::"));
        if let Some(other) = names.insert(name.clone(), file.clone()) {
            bail!(
                "{} and {} would both be named {name}: rename one",
                other.display(),
                file.display()
            );
        }
        declare(registry, &name, Definition { path: file, text })?;
    }
    ensure!(
        !names.is_empty(),
        "{} contains no .cl or .program_test file with a [config]",
        path.display()
    );
    Ok(())
}

fn find_test_files(directory: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> Result<()> {
    ensure!(
        depth < MAX_DIRECTORY_DEPTH,
        "{} is more than {MAX_DIRECTORY_DEPTH} directories deep",
        directory.display()
    );
    for entry in
        directory.read_dir().with_context(|| format!("cannot read {}", directory.display()))?
    {
        let path = entry?.path();
        // Editors and archivers leave hidden copies behind.
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        }
        if path.is_dir() {
            find_test_files(&path, depth + 1, paths)?;
        } else if path
            .extension()
            .is_some_and(|extension| extension == "cl" || extension == "program_test")
        {
            paths.push(path);
            ensure!(
                paths.len() <= MAX_FILE_COUNT,
                "there are more test files than the limit of {MAX_FILE_COUNT}"
            );
        }
    }
    Ok(())
}
