//! `cargo xtask check-installs`: install Wentle in each way, outside the checkout, and try what was installed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::venv::Venv;
use crate::{dist, project, wheel};

/// Which installs to check.
#[derive(clap::Args)]
pub struct Options {
    /// The default is all three
    #[arg(default_values = ["archive", "wheel", "cargo"], hide_default_value = true)]
    ways: Vec<Way>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    /// The archive from `cargo xtask dist`
    Archive,
    /// The wheel, in a fresh virtual environment
    Wheel,
    /// `cargo install --git`, of what is committed
    Cargo,
}

pub fn run(options: Options) -> Result<()> {
    let tester = Venv::kept("installs")?;
    tester.install(["pytest==9.2.0"])?;
    for way in options.ways {
        let folder = tempfile::tempdir()?;
        let program = way.install(folder.path())?;
        println!("Trying {}", program.display());
        let mut pytest = tester.command("pytest");
        pytest.args(["-q", "-p", "no:cacheprovider", "tests/installs"]).env("WENTLE_BINARY", program);
        project::succeed(&mut pytest).with_context(|| format!("the {way:?} install does not work"))?;
    }
    Ok(())
}

impl Way {
    /// Returns the path of the `wentle` that it put in `folder`.
    fn install(self, folder: &Path) -> Result<PathBuf> {
        match self {
            Self::Archive => dist::unpack(&dist::build(None)?, folder),
            Self::Wheel => {
                let venv = Venv::fresh(folder)?;
                venv.install([wheel::build()?])?;
                Ok(venv.program("wentle"))
            }
            Self::Cargo => {
                let mut cargo = Command::new("cargo");
                cargo.args(["install", "--locked", "wentle-cli", "--git"]);
                cargo.arg(format!("file://{}", project::root().display())).arg("--root").arg(folder);
                // The target folder is shared only so that wasmtime is not compiled again.
                cargo.arg("--target-dir").arg(project::target_dir());
                project::succeed(cargo.current_dir(folder).env_remove("WENTLE_GUEST_DIR"))?;
                Ok(folder.join("bin/wentle"))
            }
        }
    }
}
