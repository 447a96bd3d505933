//! `clvet devices --missing-for 3.1`.

use crate::cli::DeviceArgs;
use crate::protocol::{Reply, Request};
use crate::supervisor::{Launcher, WorkerError};
use crate::{devices, terminal};
use anyhow::{Result, bail};
use clvet_framework::platform::opencl_3_1::UNQUERYABLE_FEATURES;
use clvet_results::Exit;

pub fn list_missing_features(args: &DeviceArgs) -> Result<Exit> {
    let launcher = Launcher::new(args)?;
    for device in devices::select_devices(&devices::query_inventory(&launcher, false)?, args)? {
        let Reply::Missing(missing) =
            launcher.open_device(&device)?.call(&Request::ListMissingFor31)?
        else {
            bail!(WorkerError::UnexpectedReply);
        };
        let (platform_index, device_index) = device.index;
        let mut text =
            format!("{platform_index}.{device_index}: {device}\n   {}\n", device.version);
        text += match missing.is_empty() {
            true => "   reports all that OpenCL 3.1 requires\n",
            false => "   lacks for OpenCL 3.1:\n",
        };
        text.extend(missing.iter().map(|item| format!("      {item}\n")));
        terminal::print(&clvet_results::report::escape_unprintable(&text));
    }
    terminal::print("No query shows these, so only a run on a 3.1 device checks them:\n");
    terminal::print(&terminal::format_list(UNQUERYABLE_FEATURES));
    Ok(Exit::Clean)
}
