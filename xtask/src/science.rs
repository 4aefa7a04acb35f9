//! `cargo xtask science`: build Python with numpy, pandas, matplotlib and Pillow, and a wheel that carries it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::project;

/// How to build it.
#[derive(clap::Args)]
pub struct Options {
    /// A native Python 3.13, to run the packages' build tools
    #[arg(long, default_value = "python3.13")]
    python: PathBuf,
    /// Build only what make finds out of date, and no wheel
    #[arg(long)]
    quick: bool,
}

pub fn run(options: Options) -> Result<()> {
    let python = native_python(&options.python)?;
    let pack = project::builder()?.quick(options.quick).science(&python)?;
    println!("{}", pack.display());
    if options.quick {
        return Ok(());
    }
    let script = project::root().join("guest-ports/optional/science/make_wheel.py");
    project::succeed(Command::new(python).arg(script).arg(&pack).arg(env!("CARGO_PKG_VERSION")))
}

/// The file that an earlier run has made.
pub fn built() -> Result<PathBuf> {
    let pack = project::target_dir().join("science/science.pack");
    ensure!(pack.exists(), "run `cargo xtask science` first");
    Ok(pack)
}

/// The full path of a Python, which must be of the bundled one's version since it compiles the bytecode.
fn native_python(name: &Path) -> Result<PathBuf> {
    let script = "import sys; sys.version_info[:2] == (3, 13) and print(sys.executable, end='')";
    let output = Command::new(name).args(["-c", script]).output();
    let path =
        output.with_context(|| format!("cannot run {}; name one with --python", name.display()))?.stdout;
    ensure!(!path.is_empty(), "{} is not Python 3.13", name.display());
    Ok(String::from_utf8(path)?.into())
}
