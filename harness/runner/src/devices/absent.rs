//! Fails a run that would silently omit a driver, which does not load or has lost its devices.

use super::selector::Selector;
use crate::protocol::{AbsentDriver, Inventory};
use crate::terminal;
use anyhow::{Result, bail};
use clvet_results::DeviceInfo;
use clvet_results::expectations::ExpectationSources;

const HINT: &str = "Repair or uninstall it, or name the drivers to test with --device.";

/// Whether some selector may mean a device of the driver called `name`, which cannot be listed.
fn may_be_selected(selectors: &[Selector], name: &str) -> bool {
    selectors.is_empty() || selectors.iter().any(|selector| selector.may_select_driver(name))
}

pub fn check_drivers_load(inventory: &Inventory, selectors: &[Selector]) -> Result<()> {
    for AbsentDriver { name, error } in &inventory.absent_drivers {
        let Some(error) = error else { continue };
        let message = format!("the installed driver {name} does not load: {error}");
        if may_be_selected(selectors, name) {
            bail!("{message}\n{HINT}");
        }
        terminal::print_notice(&message);
    }
    Ok(())
}

/// A driver without a device is an error if it has a baseline. A single baseline file does not say
/// which driver it is for, so it counts for all.
pub fn check_baselines_have_devices(
    inventory: &Inventory,
    selectors: &[Selector],
    sources: &ExpectationSources,
) -> Result<()> {
    let Some(baseline) = &sources.baseline else { return Ok(()) };
    let has_prefix = |file_name: &str, slug: String| file_name.starts_with(&format!("{slug}-"));
    let devices = || inventory.platforms.iter().flat_map(|platform| &platform.devices);
    let mut file_names = sources.list_baseline_names()?;
    if let Some(names) = &mut file_names {
        names.retain(|name| !devices().any(|device| has_prefix(name, device.format_family_slug())));
    }
    // The path of a baseline that no device uses and for which `is_match` holds.
    let find_baseline = |is_match: &dyn Fn(Option<&str>) -> bool| match &file_names {
        Some(names) => names.iter().find(|name| is_match(Some(name))).map(|it| baseline.join(it)),
        None => is_match(None).then(|| baseline.clone()),
    };
    let is_selected = |file_name: Option<&str>, is_named: &dyn Fn(&Selector) -> bool| {
        let is_selected_by =
            |it: &Selector| it.selects_type_of(file_name).unwrap_or_else(|| is_named(it));
        selectors.is_empty() || selectors.iter().any(is_selected_by)
    };
    for platform in inventory.platforms.iter().filter(|platform| platform.devices.is_empty()) {
        let info: &DeviceInfo = &platform.info;
        if let Some(path) = find_baseline(&|file_name| {
            file_name.is_none_or(|name| has_prefix(name, info.format_platform_slug()))
                && is_selected(file_name, &|selector| selector.matches_platform(info))
        }) {
            bail!(
                "{}\nIt has the baseline {}. {HINT}",
                super::explain_empty_platform(platform),
                path.display()
            );
        }
    }
    for AbsentDriver { name, .. } in inventory.absent_drivers.iter().filter(|it| it.error.is_none())
    {
        let message = format!("the installed driver {name} has no platform");
        if let Some(path) = find_baseline(&|file_name| {
            is_selected(file_name, &|selector| selector.may_select_driver(name))
        }) {
            bail!("{message}\nThe baseline {} may belong to this driver. {HINT}", path.display());
        }
    }
    Ok(())
}
