//! `cargo xtask run`: builds everything, and starts `wentle`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use anyhow::Result;

use crate::project;

/// What to pass on.
#[derive(clap::Args)]
pub struct Options {
    /// Arguments for `wentle`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(options: Options) -> Result<()> {
    let binary = project::build_release()?;
    Err(std::process::Command::new(binary).args(options.args).exec().into())
}
