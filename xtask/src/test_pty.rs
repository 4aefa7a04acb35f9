//! `cargo xtask test-pty`: build the guests and run the interactive suite, by both of its routes.

use anyhow::{Context, Result};

use crate::project;

/// Which tests to run, and how often.
#[derive(clap::Args)]
pub struct Options {
    /// Run the suite this many times, stopping at the first failure
    #[arg(long, default_value_t = 1)]
    repeat: u32,
    /// Run only the tests whose names contain one of these, such as `jobs` or `::binary`
    filters: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    let mut args = vec!["test", "--release", "--workspace", "--test", "pty"];
    project::beside_guests(project::cargo_command(&[&args[..], &["--no-run"]].concat()))?;
    args.push("--");
    args.extend(options.filters.iter().map(String::as_str));
    for round in 1..=options.repeat {
        project::cargo(&args).with_context(|| format!("the PTY suite failed in round {round}"))?;
    }
    Ok(())
}
