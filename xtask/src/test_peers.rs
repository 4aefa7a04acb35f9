//! `cargo xtask test-peers`: hold Wentle against other people's programs, with the tests in `tests/peers`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::project;
use crate::venv::Venv;

/// What to run against, and how.
#[derive(clap::Args, Default)]
pub struct Options {
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Arguments for the Python program, after `--`
    #[arg(last = true)]
    pub args: Vec<String>,
}

impl Options {
    /// Prepares to run a Python that has the peers, and finds the binary in `WENTLE_BINARY`.
    pub fn python(&self) -> Result<Command> {
        let wentle = match &self.binary {
            Some(binary) => std::path::absolute(binary)?,
            None => project::build_release()?,
        };
        project::succeed(Command::new(&wentle).arg("precompile"))?;
        let venv = Venv::kept("peers")?;
        venv.install(["-r", "tests/peers/requirements.txt"])?;
        let mut python = venv.command("python");
        python.env("WENTLE_BINARY", wentle);
        Ok(python)
    }
}

pub fn run(options: Options) -> Result<()> {
    let npm = ["ci", "--silent", "--ignore-scripts", "--prefer-offline"];
    project::succeed(Command::new("npm").args(npm).current_dir(project::root()))?;
    let pytest = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/peers"];
    project::succeed(options.python()?.args(pytest).args(&options.args))
}
