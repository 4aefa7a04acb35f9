//! `cargo xtask guest`: run Cargo for one guest module.

use std::ffi::OsString;
use std::process;

use anyhow::Result;

use crate::project;

/// The module and the Cargo command.
#[derive(clap::Args)]
pub struct Options {
    /// The module in whose folder Cargo runs
    module: String,
    /// Such as `check`, `clippy` or `add`, and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
}

pub fn run(options: Options) -> Result<()> {
    let mut cargo = project::builder()?.cargo(&options.module, &options.command[0].to_string_lossy())?;
    process::exit(cargo.args(&options.command[1..]).status()?.code().unwrap_or(1))
}
