//! `cargo xtask build-guest`: build the sysroot and guest modules.

use anyhow::{Result, ensure};
use wentle_build::Guest;

use crate::project;

/// What to build, and how.
#[derive(clap::Args)]
pub struct Options {
    /// The modules to build; by default, all but the test-only ones
    modules: Vec<String>,
    /// Compile incrementally and without LTO
    #[arg(long)]
    quick: bool,
    /// Keep function names, for profiles and backtraces
    #[arg(long)]
    names: bool,
}

pub fn run(options: Options) -> Result<()> {
    let builder = project::builder()?.quick(options.quick).keep_names(options.names);
    if options.modules.is_empty() {
        return builder.build_all()?.iter().try_for_each(report);
    }
    let mut failed = Vec::new();
    for name in options.modules {
        match builder.build(&name) {
            Ok(guest) => report(&guest)?,
            Err(error) => {
                eprintln!("error: {error}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "not built: {}", failed.join(", "));
    Ok(())
}

fn report(guest: &Guest) -> Result<()> {
    let kib = guest.wasm.metadata()?.len() / 1024;
    println!("{}: {kib} KiB, commands: {}", guest.wasm.display(), guest.commands.len());
    Ok(())
}
