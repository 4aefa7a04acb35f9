//! `cargo xtask wheel`: build the Python package, with the guests inside.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::dist::notices;
use crate::project;
use crate::venv::Venv;

const MATURIN: &str = "maturin==1.16.0";

pub fn run() -> Result<()> {
    println!("{}", build()?.display());
    Ok(())
}

/// Builds the wheel in the usual target folder, so that wasmtime is not compiled again, and returns its path.
pub fn build() -> Result<PathBuf> {
    let venv = Venv::kept("maturin")?;
    venv.install([MATURIN])?;
    let folder = project::target_dir().join("wheels");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let mut maturin = venv.command("maturin");
    maturin.args(["build", "--release", "--out"]).arg(&folder);
    // With that variable the library would look for its guests in this machine's folder.
    maturin.env_remove("WENTLE_GUEST_DIR");
    let notices = project::root().join("LICENSE-THIRD-PARTY");
    fs::write(&notices, notices::collect()?)?;
    let outcome = project::beside_guests(maturin);
    fs::remove_file(notices)?;
    outcome?;
    Ok(fs::read_dir(&folder)?.next().context("maturin made no wheel")??.path())
}
