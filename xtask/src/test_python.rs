//! `cargo xtask test-python`: build the wheel, install it in a fresh environment, and lint and test it there.

use std::path::PathBuf;

use anyhow::Result;

use crate::venv::Venv;
use crate::{project, wheel};

const TESTS: &str = "crates/wentle-py/tests";

/// What to test.
#[derive(clap::Args, Default)]
pub struct Options {
    /// Use this wheel, rather than build one
    #[arg(long)]
    wheel: Option<PathBuf>,
    /// Arguments for pytest, after `--`
    #[arg(last = true)]
    args: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    let mut package =
        options.wheel.map_or_else(wheel::build, |it| Ok(std::path::absolute(it)?))?.into_os_string();
    package.push("[agents]");
    let venv = Venv::fresh(&project::target_dir().join("venvs/python"))?;
    // Most of the SDK's modules are never imported, so compiling them all would be wasted.
    venv.install(["--no-compile".into(), package, format!("-r{TESTS}/requirements.txt").into()])?;

    let run = |program: &str, args: &[&str]| {
        let cache = project::target_dir().join("mypy");
        project::succeed(venv.command(program).args(args).env("MYPY_CACHE_DIR", cache))
    };
    run("ruff", &["check", "--no-cache"])?;
    run("ruff", &["format", "--no-cache", "--check"])?;
    run("mypy", &["--strict", "crates/wentle-py/python/wentle"])?;
    let port = ["guest-ports/python/lib", "guest-ports/python/install.py", "bench/python"];
    run("mypy", &[&["--config-file", "guest-ports/python/mypy.ini"], &port[..]].concat())?;
    run("wentle", &["precompile"])?;
    let mut pytest = vec!["-q", "-p", "no:cacheprovider", TESTS];
    pytest.extend(options.args.iter().map(String::as_str));
    run("pytest", &pytest)
}
