//! Relays libtest-mimic's output. It panics if a write fails, so it writes to a pipe that is always
//! read.

use anyhow::{Context, Result};
use libtest_mimic::{Arguments, ColorSetting};
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};

/// Calls `run` with the arguments for libtest-mimic. Its output goes to `--logfile`, or else to
/// stdout if `prints_to_stdout`.
pub fn run_with_relay(
    user_arguments: &Arguments,
    prints_to_stdout: bool,
    thread_count: usize,
    run: impl FnOnce(&Arguments),
) -> Result<()> {
    let mut sink: Box<dyn Write + Send> = match &user_arguments.logfile {
        Some(path) => Box::new(File::create(path).with_context(|| format!("cannot write {path}"))?),
        None if prints_to_stdout => Box::new(io::stdout()),
        None => Box::new(io::sink()),
    };
    let is_terminal = user_arguments.logfile.is_none() && io::stdout().is_terminal();
    let is_auto = user_arguments.color.is_none_or(|color| color == ColorSetting::Auto);
    let (mut reader, writer) = io::pipe()?;
    let arguments = Arguments {
        test_threads: Some(thread_count),
        logfile: Some(clvet_core::os::get_pipe_path(&writer)),
        quiet: user_arguments.quiet,
        format: user_arguments.format,
        color: if is_auto && is_terminal {
            Some(ColorSetting::Always)
        } else {
            user_arguments.color
        },
        ..Arguments::default()
    };
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut buffer = [0; 8 << 10];
            loop {
                match reader.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(length) => _ = sink.write_all(&buffer[..length]).and_then(|()| sink.flush()),
                }
            }
        });
        run(&arguments);
        drop(writer);
    });
    Ok(())
}
