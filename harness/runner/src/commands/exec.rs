//! `clvet exec`: reads the user's kernel and numbers, has a worker run them, and prints the result.

use crate::cli::ExecArgs;
use crate::protocol::{ExecJob, Request};
use crate::supervisor::{BoundedText, Launcher, WorkerError, stop};
use crate::{Suite, devices, terminal};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clvet_results::{Exit, Status, files};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const MAX_KERNEL_MIB: u64 = 256;
const MAX_DATA_MIB: u64 = 2048;

/// `None` for an argument that is absent or `-`.
fn get_file_path(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| *path != Path::new("-"))
}

fn read_numbers(path: Option<&Path>) -> Result<Vec<f32>> {
    let bytes = match path {
        Some(path) => files::read_file(path, MAX_DATA_MIB)?,
        None => files::read_bytes(io::stdin().lock(), MAX_DATA_MIB).context("cannot read stdin")?,
    };
    let name = path.unwrap_or(Path::new("stdin")).display();
    let numbers = crate::exec::parse_floats(&files::decode_text(&bytes))
        .map_err(|(line, message)| anyhow!("{name}, line {line}: {message}"))?;
    ensure!(!numbers.is_empty(), "{name} holds no numbers");
    Ok(numbers)
}

pub fn execute_kernel(suite: &Suite, args: &ExecArgs) -> Result<Exit> {
    let program = get_file_path(&args.kernel)
        .map(|path| files::read_file(path, MAX_KERNEL_MIB))
        .transpose()?;
    let numbers = read_numbers(get_file_path(&args.data))?;
    let (global_size, local_size) =
        (args.global.map_or(numbers.len(), |size| size as usize), args.local as usize);
    ensure!(
        global_size <= crate::exec::MAX_NUMBER_COUNT,
        "the global size {global_size} is larger than the limit of {}",
        crate::exec::MAX_NUMBER_COUNT
    );
    ensure!(
        global_size % local_size == 0,
        "the global size {global_size} is not a multiple of the local size {local_size}"
    );

    stop::install_signal_handlers()?;
    let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
    let [program_path, values_path, binary_path] =
        ["program", "values", "binary"].map(|name| directory.path().join(name));
    fs::write(&program_path, program.as_deref().unwrap_or(suite.default_kernel.as_bytes()))
        .and_then(|()| fs::write(&values_path, bytemuck::cast_slice(&numbers)))
        .with_context(|| format!("cannot write to {}", directory.path().display()))?;
    drop(numbers);

    let launcher = Launcher::new(&args.devices)?;
    let inventory = devices::query_inventory(&launcher, false)?;
    let device = &devices::select_devices(&inventory, &args.devices)?[0];
    let mut worker = launcher.open_device_for_exec(device)?;
    worker.send_request(&Request::Exec(ExecJob {
        program_path,
        is_binary: args.binary,
        values_path: values_path.clone(),
        binary_path: args.save_binary.as_ref().map(|_| binary_path.clone()),
        kernel_name: args.entry.clone(),
        global_size,
        local_size,
    }));
    let mut driver_output = BoundedText::default();
    let reply = worker.receive_reply(&mut driver_output);
    let exit_failure = worker.shut_down(None, &mut driver_output);
    terminal::print_driver_output(&driver_output.into_text());
    let failure = match reply {
        Ok(_) => exit_failure.map(|failure| anyhow!(failure.detail)),
        Err(WorkerError::RequestFailed(reason)) => Some(anyhow!(reason)),
        Err(WorkerError::Died(outcome)) if outcome.status == Status::Timeout => Some(anyhow!(
            "the kernel hung: {}; --timeout allows more{}",
            outcome.detail,
            outcome.format_backtraces()
        )),
        Err(WorkerError::Died(outcome)) => {
            Some(anyhow!("the kernel crashed: {}{}", outcome.detail, outcome.format_backtraces()))
        }
        Err(error) => bail!(error),
    };
    if let Some(failure) = failure {
        terminal::print_error(&failure);
        return Ok(Exit::Failed);
    }
    if let Some(path) = &args.save_binary {
        files::replace_file(path, |out| Ok(out.write_all(&fs::read(&binary_path)?)?))?;
    }
    let results: Vec<f32> = bytemuck::pod_collect_to_vec(&fs::read(&values_path)?);
    drop((worker, directory));
    match crate::exec::print_floats(&results, &mut io::stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the result")
        }
        _ => Ok(Exit::Clean),
    }
}
