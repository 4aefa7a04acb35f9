//! Python virtual environments, kept in the target folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::project;

pub struct Venv(PathBuf);

impl Venv {
    /// The environment called `name`, which is made if it is missing.
    pub fn kept(name: &str) -> Result<Self> {
        Self::kept_for(Path::new("python3"), name)
    }

    /// As [`Self::kept`], with another Python than the machine's.
    pub fn kept_for(python: &Path, name: &str) -> Result<Self> {
        let folder = project::target_dir().join("venvs").join(name);
        if folder.join("bin/pip").exists() { Ok(Self(folder)) } else { Self::make(python, &folder) }
    }

    /// An empty environment in `folder`, in place of any that is there.
    pub fn fresh(folder: &Path) -> Result<Self> {
        Self::make(Path::new("python3"), folder)
    }

    fn make(python: &Path, folder: &Path) -> Result<Self> {
        project::succeed(Command::new(python).args(["-m", "venv", "--clear"]).arg(folder))?;
        Ok(Self(folder.into()))
    }

    /// Runs `pip install` in the repository's top folder, as with `["-r", "tests/requirements.txt"]`.
    pub fn install(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
        project::succeed(
            self.command("pip").args(["-q", "--disable-pip-version-check", "install"]).args(args),
        )
    }

    /// The path of one of its programs.
    pub fn program(&self, name: &str) -> PathBuf {
        self.0.join("bin").join(name)
    }

    /// Prepares to run one of its programs in the repository's top folder.
    pub fn command(&self, name: &str) -> Command {
        let mut command = Command::new(self.program(name));
        command.current_dir(project::root());
        command
    }
}
