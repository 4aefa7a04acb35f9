//! `cargo xtask test-science`: try the science build with the tests in `tests/science`, beside a native Python.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wentle_build::Source;

use crate::venv::Venv;
use crate::{project, science};

/// What to run against, and how.
#[derive(clap::Args)]
pub struct Options {
    /// The native Python 3.13 to compare with
    #[arg(long, default_value = "python3.13")]
    python: PathBuf,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Of the packages' own tests, run only those that failed last time
    #[arg(long)]
    retry: bool,
    /// Arguments for pytest, after `--`
    #[arg(last = true)]
    args: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    let (pack, venv) = (science::built()?, native_packages(&options.python)?);
    let wentle = std::path::absolute(options.binary.map_or_else(project::build_release, Ok)?)?;
    let folder = project::target_dir().join("suites/science");
    if !folder.join("pure").exists() {
        let target = format!("--target={}/pure", folder.display());
        venv.install([&target, "--no-deps", "-r", "tests/science/pure.txt"])?;
    }
    for source in Source::list(&project::root().join("tests/science/sources"))? {
        if !folder.join(&source.name).exists() {
            source.unpack(&folder.join(&source.name))?;
        }
    }
    let mut pytest = venv.command("python");
    pytest.args(["-m", "pytest", "-qs", "-p", "no:cacheprovider", "tests/science"]).args(options.args);
    pytest.envs(options.retry.then_some(("RETRY", "1")));
    project::succeed(pytest.env("WENTLE_BINARY", wentle).env("WENTLE_PYTHON", pack).env("SUITES", folder))
}

/// An environment of `python` with the makers' own builds of the packages.
pub fn native_packages(python: &Path) -> Result<Venv> {
    let venv = Venv::kept_for(python, "science")?;
    venv.install(["-r", "tests/science/requirements.txt"]).map(|()| venv)
}
