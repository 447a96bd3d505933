//! `--base-icd`: pairs each device under test with that of the base driver.

use crate::cli::{DeviceArgs, RunArgs};
use crate::devices;
use crate::supervisor::Launcher;
use anyhow::{Context, Result, ensure};
use clvet_results::expectations::{ExpectationSources, Expectations};
use clvet_results::{DeviceInfo, Header, Run};
use std::sync::Arc;

/// A device of the base driver, and what starts its workers.
pub struct BaseDevice {
    pub launcher: Launcher,
    pub device: DeviceInfo,
    /// Its skips and hazards.
    pub expectations: Arc<Expectations>,
}

/// The base device of each of `runs`, which is also set in its header. Empty without `--base-icd`.
pub fn find_base_devices(
    args: &RunArgs,
    sources: &ExpectationSources,
    runs: &mut [Run],
) -> Result<Vec<BaseDevice>> {
    let Some(icd) = &args.base_icd else { return Ok(Vec::new()) };
    ensure!(icd.is_file(), "--base-icd {}: not a file", icd.display());
    let device_args = DeviceArgs { icd: Some(icd.clone()), ..args.devices.clone() };
    let launcher = args.program_format.create_launcher(&device_args)?;
    let base_devices = devices::query_inventory(&launcher, args.output.is_some())
        .and_then(|inventory| devices::select_devices(&inventory, &device_args))
        .context("--base-icd")?;
    ensure!(
        base_devices.len() == runs.len(),
        "--base-icd has {} selected devices, and the driver under test has {}: choose one of each with --device",
        base_devices.len(),
        runs.len()
    );
    let create_base = |(Run { header, .. }, device): (&mut Run, DeviceInfo)| {
        let expectations =
            Expectations::read(sources, &Header { device: device.clone(), ..header.clone() })?;
        header.base_device = Some(device.clone());
        Ok(BaseDevice { launcher: launcher.clone(), device, expectations: Arc::new(expectations) })
    };
    runs.iter_mut().zip(base_devices).map(create_base).collect()
}
