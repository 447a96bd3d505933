//! Finds the devices that the user selected, or explains why there are none.

mod absent;
mod selector;

use crate::cli::DeviceArgs;
use crate::protocol::{AbsentDriver, Inventory, Platform, Reply, Request};
use crate::supervisor::{Launcher, WorkerError};
use crate::terminal;
use crate::worker::installed;
use anyhow::{Result, bail, ensure};
use clvet_core::os::ICD_VENDOR_DIRECTORY;
use clvet_results::DeviceInfo;
use clvet_results::expectations::ExpectationSources;
use selector::Selector;
use std::fmt::Write;
use std::path::PathBuf;

/// The value of an environment variable that is set and not blank.
pub fn read_variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    Some(value).filter(|value| !value.is_empty())
}

fn request_inventory(launcher: &Launcher, with_hashes: bool) -> Result<Inventory> {
    let request = Request::Inventory { icd: launcher.icd.clone(), with_hashes };
    match launcher.spawn_worker()?.call(&request)? {
        Reply::Inventory(inventory) => Ok(inventory),
        _ => bail!(WorkerError::UnexpectedReply),
    }
}

/// An inventory with at least one platform. `with_hashes` identifies the libraries by their
/// contents.
pub fn query_inventory(launcher: &Launcher, with_hashes: bool) -> Result<Inventory> {
    let vendor_path = read_variable("OCL_ICD_VENDORS").unwrap_or(ICD_VENDOR_DIRECTORY.into());
    let explain_error = |error: anyhow::Error| match error.downcast_ref() {
        Some(WorkerError::Died(_)) if launcher.icd.is_some() => {
            error.context("the driver crashed or hung while its devices were listed")
        }
        Some(cause @ WorkerError::Died(_)) => anyhow::anyhow!(
            "a driver crashed or hung while the devices were listed: {cause}\n{}Test one driver \
             alone with --icd LIBRARY, or move the faulty driver's file out of {vendor_path}.",
            describe_crashing_drivers(launcher)
        ),
        _ => error,
    };
    let inventory = request_inventory(launcher, with_hashes).map_err(explain_error)?;
    match &launcher.icd {
        _ if !inventory.platforms.is_empty() => Ok(inventory),
        Some(icd) => bail!(
            "{} has no OpenCL platform\nAn ICD exports clGetExtensionFunctionAddress and \
             clIcdGetPlatformIDsKHR, and its platform lists cl_khr_icd.",
            icd.display()
        ),
        None => bail!(
            "no OpenCL platform: the loader found no working driver in {vendor_path}\n{}Install one \
             (Debian and Ubuntu: apt install pocl-opencl-icd), or name a library with --icd.",
            describe_absent_drivers(&inventory)
        ),
    }
}

/// A line for each installed driver that has no platform.
fn describe_absent_drivers(inventory: &Inventory) -> String {
    let describe = |AbsentDriver { name, error }: &AbsentDriver| match error {
        Some(error) => format!("{name} does not load: {error}\n"),
        None => format!("{name} has no platform\n"),
    };
    inventory.absent_drivers.iter().map(describe).collect()
}

/// Queries each installed driver in isolation, and returns a line for each that crashes or hangs.
fn describe_crashing_drivers(launcher: &Launcher) -> String {
    let crashes_in_isolation = |file: &&PathBuf| {
        let Ok(library) = installed::read_icd_file(file) else { return false };
        let isolated_launcher = Launcher { icd: Some(library), ..launcher.clone() };
        request_inventory(&isolated_launcher, false)
            .is_err_and(|error| matches!(error.downcast_ref(), Some(WorkerError::Died(_))))
    };
    installed::list_icd_files()
        .iter()
        .filter(crashes_in_isolation)
        .map(|file| format!("It also happens with {} alone.\n", file.display()))
        .collect()
}

fn explain_empty_platform(platform: &Platform) -> String {
    let name = &platform.info.platform;
    match &platform.error {
        Some(error) => format!("the platform {name} cannot list its devices: {error}"),
        None => format!(
            "the platform {name} has no device. Check that its hardware is present and that you \
             may open it; some drivers need a variable, such as RUSTICL_ENABLE=llvmpipe"
        ),
    }
}

/// Flags override `CLVET_DEVICE`, which overrides the variables of the Khronos CTS.
fn parse_selectors(args: &DeviceArgs) -> Result<Vec<Selector>> {
    let mut texts = args.device.clone();
    if texts.is_empty() {
        texts.extend(read_variable("CLVET_DEVICE"));
    }
    let mut selectors =
        texts.iter().map(|text| Selector::parse(text)).collect::<Result<Vec<_>>>()?;
    if selectors.is_empty() && args.icd.is_none() {
        selectors.extend(Selector::from_cts_variables(read_variable)?);
    }
    Ok(selectors)
}

/// Like [`select_devices`], for a run that `sources` gate.
pub fn select_devices_for_gate(
    inventory: &Inventory,
    args: &DeviceArgs,
    sources: &ExpectationSources,
) -> Result<Vec<DeviceInfo>> {
    if args.icd.is_none() {
        absent::check_baselines_have_devices(inventory, &parse_selectors(args)?, sources)?;
    }
    select_devices(inventory, args)
}

/// The devices to test, in the loader's order.
pub fn select_devices(inventory: &Inventory, args: &DeviceArgs) -> Result<Vec<DeviceInfo>> {
    let selectors = parse_selectors(args)?;
    absent::check_drivers_load(inventory, &selectors)?;
    if selectors.is_empty() {
        let all_devices: Vec<_> =
            inventory.platforms.iter().flat_map(|platform| platform.devices.clone()).collect();
        for empty_platform in
            inventory.platforms.iter().filter(|platform| platform.devices.is_empty())
        {
            // A driver that fails to list its devices must not be omitted from a passing run.
            ensure!(
                !all_devices.is_empty() && empty_platform.error.is_none(),
                explain_empty_platform(empty_platform)
            );
            terminal::print_notice(&explain_empty_platform(empty_platform));
        }
        return Ok(all_devices);
    }
    let mut selected = Vec::new();
    for selector in &selectors {
        let matches = selector.find_devices(inventory);
        if matches.is_empty() {
            let empty_platform = inventory
                .platforms
                .iter()
                .find(|it| it.devices.is_empty() && selector.matches_platform(&it.info));
            let explanation = empty_platform
                .map(|empty_platform| format!(": {}", explain_empty_platform(empty_platform)))
                .unwrap_or_default();
            bail!(
                "no device matches {selector}{explanation}\nChoose one of these with --device:\n{}",
                format_listing(inventory, |_| true).trim_end()
            );
        }
        // A driver that fails to list its devices must not be omitted from a passing run.
        let is_targeted =
            |it: &&Platform| selector.is_by_type() || selector.matches_platform(&it.info);
        if let Some(failed_platform) =
            inventory.platforms.iter().filter(is_targeted).find(|it| it.error.is_some())
        {
            bail!(explain_empty_platform(failed_platform));
        }
        selected.extend(matches.into_iter().cloned());
    }
    selected.sort_by_key(|device| device.index);
    selected.dedup();
    Ok(selected)
}

/// The most readable selector that matches `device` and no other.
pub fn format_selector(inventory: &Inventory, device: &DeviceInfo) -> String {
    let first_word =
        device.platform.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    let mut words = [first_word, &device.icd_suffix].map(str::to_ascii_lowercase);
    // A name of several words that does not start with its vendor's is better known by its suffix.
    if device.platform.contains(' ') && !device.platform_vendor.contains(first_word) {
        words.reverse();
    }
    let is_unique = |word: &String| {
        Selector::parse(word).is_ok_and(|selector| selector.find_devices(inventory) == [device])
    };
    words.into_iter().find(is_unique).unwrap_or(format!("{}.{}", device.index.0, device.index.1))
}

/// The text of `clvet devices`.
pub fn format_listing(inventory: &Inventory, is_included: impl Fn(&DeviceInfo) -> bool) -> String {
    let mut text = String::new();
    for platform in &inventory.platforms {
        let DeviceInfo { index, platform: name, platform_version, library, .. } = &platform.info;
        writeln!(text, "{}: {name}, {platform_version}\n   {}", index.0, library.path).unwrap();
        if platform.devices.is_empty() {
            writeln!(text, "   {}", explain_empty_platform(platform)).unwrap();
        }
        for device in platform.devices.iter().filter(|device| is_included(device)) {
            let DeviceInfo {
                index: (platform_index, device_index),
                name,
                version,
                driver_version,
                ..
            } = device;
            let (types, selector) = (device.types.join(", "), format_selector(inventory, device));
            writeln!(
                text,
                "   {platform_index}.{device_index}: {name} ({types})\n        {version}, driver {driver_version}"
            )
            .unwrap();
            writeln!(text, "        --device {selector}").unwrap();
        }
    }
    text + &describe_absent_drivers(inventory)
}
