//! `cargo xtask cc`, `rustc` and `cargo`: compile a program for the sandbox.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use anyhow::Result;

use crate::project;

/// What to compile.
#[derive(clap::Args)]
pub struct Options {
    /// The tool's own arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn cc(options: Options) -> Result<()> {
    Err(project::builder()?.cc()?.args(options.args).exec().into())
}

pub fn rustc(options: Options) -> Result<()> {
    Err(project::builder()?.rustc()?.args(options.args).exec().into())
}

pub fn cargo(Options { args }: Options) -> Result<()> {
    Err(project::builder()?.program_cargo(&args[0].to_string_lossy())?.args(&args[1..]).exec().into())
}
