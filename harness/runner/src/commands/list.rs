//! `--list`, which needs no driver, except under nextest.

use crate::cli::RunArgs;
use crate::protocol::{Reply, Request};
use crate::selection::SelectedCase;
use crate::supervisor::{Launcher, WorkerError};
use crate::{Suite, devices, terminal};
use anyhow::{Result, bail};
use clvet_results::expectations::Expectations;
use clvet_results::{Exit, Header, Outcome};
use libtest_mimic::FormatSetting;

pub fn is_under_nextest() -> bool {
    devices::read_variable("NEXTEST").is_some()
}

pub fn list_cases(suite: &Suite, args: &RunArgs, mut cases: Vec<SelectedCase>) -> Result<Exit> {
    if args.libtest.ignored && is_under_nextest() {
        // nextest counts a skip at run time as a pass, so it must get the skips when it lists.
        retain_expected_skips(suite, args, &mut cases)?;
    } else if args.libtest.ignored {
        cases.clear();
    }
    cases.sort_by_key(|selected| &selected.case.name);
    let mut text = String::new();
    for SelectedCase { case, subcases, .. } in cases {
        if args.libtest.quiet || args.libtest.format == Some(FormatSetting::Terse) {
            text.extend([&case.name, ": test\n"]);
        } else {
            subcases
                .iter()
                .for_each(|&index| text.extend([&case.format_subcase_name(index), ": test\n"]));
        }
    }
    terminal::print(&text);
    Ok(Exit::Clean)
}

/// Keeps the cases that every selected device skips entirely, as its baseline expects. A case
/// whose feature the device has lost still runs, and so fails.
fn retain_expected_skips(
    suite: &Suite,
    args: &RunArgs,
    cases: &mut Vec<SelectedCase>,
) -> Result<()> {
    let (launcher, sources) = (Launcher::new(&args.devices)?, args.get_sources(suite)?);
    for device in
        devices::select_devices(&devices::query_inventory(&launcher, false)?, &args.devices)?
    {
        let Reply::Unmet(unmet) = launcher.open_device(&device)?.call(&Request::FindUnmet)? else {
            bail!(WorkerError::UnexpectedReply);
        };
        let header =
            Header { device, depth: args.depth, via: args.program_format.via, ..Header::default() };
        let expectations = Expectations::read(&sources, &header)?;
        cases.retain(|SelectedCase { case, executed_subcases, .. }| {
            executed_subcases.iter().all(|&subcase| {
                let name = case.format_subcase_name(subcase);
                let requirement =
                    unmet.get(&case.name).and_then(|requirements| requirements[subcase].as_ref());
                let is_expected =
                    |it| !expectations.classify(&name, &Outcome::unmet(it)).is_unexpected();
                expectations.find_skip_reason(&name).is_some()
                    || requirement.is_some_and(is_expected)
            })
        });
    }
    Ok(())
}
