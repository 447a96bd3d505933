//! `--wrapper`: the command through which workers start.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

/// A program and its first arguments. No shell interprets them.
#[derive(Clone, Debug)]
pub struct Wrapper {
    /// As the user wrote it.
    text: String,
    program: String,
    arguments: Vec<String>,
}

impl Wrapper {
    /// A command that starts the running executable through this wrapper.
    pub fn create_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(clvet_core::os::find_own_executable());
        command
    }
}

impl FromStr for Wrapper {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = shlex::split(text).ok_or("a quote or an escape is not closed")?.into_iter();
        let program = words.next().ok_or("give a command, such as 'valgrind -q'")?;
        Ok(Self { text: text.into(), program, arguments: words.collect() })
    }
}

impl fmt::Display for Wrapper {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
