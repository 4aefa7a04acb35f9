//! `cargo xtask cc`: compile a C program for the sandbox.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use anyhow::Result;

use crate::project;

/// What to compile.
#[derive(clap::Args)]
pub struct Options {
    /// Arguments for Clang, such as `-O2 hello.c -o hello.wasm`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(options: Options) -> Result<()> {
    Err(project::builder()?.cc()?.args(options.args).exec().into())
}
