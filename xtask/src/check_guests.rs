//! `cargo xtask check-guests`: formatting, lints and unit tests of the guest workspaces.

use anyhow::Result;
use clap::ValueEnum;

use crate::project;

/// Which checks to run.
#[derive(clap::Args)]
pub struct Options {
    /// By default, all of them
    checks: Vec<Check>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Check {
    Format,
    Clippy,
    Test,
}

pub fn run(options: Options) -> Result<()> {
    let builder = project::builder()?;
    let checks = if options.checks.is_empty() { Check::value_variants() } else { &options.checks };
    for check in checks {
        match check {
            Check::Format => builder.check_format()?,
            Check::Clippy => builder.clippy()?,
            Check::Test => builder.test()?,
        }
    }
    Ok(())
}
