//! `cargo xtask test-arm64`: cross-build the archive, and run the interactive suite on it under qemu-user.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;

use crate::arm64::{Arm64, EMULATOR};
use crate::{dist, project};

/// How to build, and which tests to run.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    arm64: Arm64,
    /// Run only the tests whose names contain one of these, such as `jobs` or `::binary`
    filters: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let binary = dist::unpack(&dist::build(Some(options.arm64))?, folder.path())?;
    // With this script the kernel need not know about the emulator.
    let script = folder.path().join("emulated");
    fs::write(&script, format!("#!/bin/sh\nexec {} {binary:?} \"$@\"\n", EMULATOR.join(" ")))?;
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755))?;

    let mut cargo = options.arm64.cargo("test");
    cargo.args(["--test", "pty", "--"]).args(options.filters).env("WENTLE_BINARY", script);
    project::succeed(&mut cargo)
}
