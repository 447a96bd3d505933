//! Describes a run on one device for its log.

use crate::Suite;
use crate::devices::format_selector;
use crate::protocol::{Inventory, Reply, Request};
use crate::supervisor::{Launcher, WorkerError};
use crate::via::ViaArgs;
use anyhow::{Result, bail};
use clvet_framework::Settings;
use clvet_results::{Depth, DeviceInfo};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The hashes of the libraries that a worker has loaded once it has used `device`.
pub fn hash_dependencies(
    launcher: &Launcher,
    device: &DeviceInfo,
) -> Result<BTreeMap<String, String>> {
    let mut reply =
        launcher.open_device(device)?.call(&Request::HashLibraries { loads_compiler: true });
    // A compiler that crashes is reported by the cases.
    if matches!(reply, Err(WorkerError::Died(_))) {
        reply =
            launcher.open_device(device)?.call(&Request::HashLibraries { loads_compiler: false });
    }
    match reply? {
        Reply::Libraries(hashes) => Ok(hashes),
        _ => bail!(WorkerError::UnexpectedReply),
    }
}

/// The command that reruns a subcase, without its name.
pub fn format_rerun_prefix(
    suite: &Suite,
    settings: Settings,
    via_args: &ViaArgs,
    case_paths: &[PathBuf],
    launcher: &Launcher,
    inventory: &Inventory,
    device: &DeviceInfo,
) -> String {
    let options = [
        ("--icd", launcher.icd.as_ref().map(|icd| icd.to_string_lossy().into_owned())),
        ("--wrapper", launcher.wrapper.as_ref().map(ToString::to_string)),
        ("--device", Some(format_selector(inventory, device))),
        ("--depth", (settings.depth != Depth::default()).then(|| settings.depth.name().into())),
        ("--seed", (settings.seed != 0).then(|| settings.seed.to_string())),
        (
            "--timeout",
            (launcher.timeout.as_secs() > 60).then(|| launcher.timeout.as_secs().to_string()),
        ),
    ];
    let files =
        case_paths.iter().map(|path| ("--cases", Some(path.to_string_lossy().into_owned())));
    let options: Vec<_> =
        options.into_iter().chain(via_args.list_rerun_flags()).chain(files).collect();
    let words =
        options.iter().filter_map(|(flag, value)| Some([flag, value.as_deref()?])).flatten();
    let words = shlex::try_join(words).expect("arguments and selectors hold no zero byte");
    // The checkout's baseline would turn the rerun of a known failure into a silent pass.
    let baseline_flag = if suite.baseline.is_some() { " --no-baseline" } else { "" };
    format!("{} {words}{baseline_flag} --exact", suite.command)
}
