//! `cargo xtask test-python`: build the wheel, install it in a fresh environment, and lint and test it there.

use std::path::PathBuf;

use anyhow::Result;

use crate::venv::Venv;
use crate::{project, wheel};

const TESTS: &str = "crates/wentle-py/tests";
const FRAMEWORK_TESTS: &str = "tests/frameworks";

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
    let wheel = options.wheel.map_or_else(wheel::build, |it| Ok(std::path::absolute(it)?))?;
    let venv = Venv::fresh(&project::target_dir().join("venvs/python"))?;
    let install = |extras: &str, tests: &str| {
        let mut package = wheel.clone().into_os_string();
        package.push(extras);
        // Most of the frameworks' modules are never imported, so compiling them all would be wasted.
        venv.install(["--no-compile".into(), package, format!("-r{tests}/requirements.txt").into()])
    };
    let run = |program: &str, args: &[&str]| {
        let cache = project::target_dir().join("mypy");
        project::succeed(venv.command(program).args(args).env("MYPY_CACHE_DIR", cache))
    };
    let pytest = |tests: &str| {
        let args = ["-q", "-p", "no:cacheprovider", tests];
        project::succeed(venv.command("pytest").args(args).args(&options.args))
    };

    install("[agents]", TESTS)?;
    run("ruff", &["check", "--no-cache"])?;
    run("ruff", &["format", "--no-cache", "--check"])?;
    let port = [
        "guest-ports/python/lib",
        "guest-ports/python/install.py",
        "guest-ports/python/extensions",
        "guest-ports/optional/science",
        "bench/python",
    ];
    run("mypy", &[&["--config-file", "guest-ports/python/mypy.ini"], &port[..]].concat())?;
    run("wentle", &["precompile"])?;
    pytest(TESTS)?;

    // Only now, so that the package has been tried without them.
    install("[agents,deepagents,inspect-ai,mini-swe-agent,pydantic-ai]", FRAMEWORK_TESTS)?;
    std::thread::scope(|scope| {
        // Each spends a minute on one core, mostly reading the frameworks.
        let types = scope.spawn(|| run("mypy", &["--strict", "crates/wentle-py/python/wentle"]));
        pytest(FRAMEWORK_TESTS).and(types.join().expect("running a program does not panic"))
    })
}
