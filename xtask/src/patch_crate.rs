//! `cargo xtask patch-crate`: edit a registry crate and save the changes in `sysroot-patches/crates`.

use anyhow::Result;

use crate::project;

/// The crate, as a guest workspace's `Cargo.lock` lists it.
#[derive(clap::Args)]
pub struct Options {
    /// The crate's name
    name: String,
    /// Its exact version
    version: String,
    /// Write the patch, rather than print the folder of the editable copy
    #[arg(long)]
    save: bool,
}

pub fn run(Options { name, version, save }: Options) -> Result<()> {
    let builder = project::builder()?;
    let path =
        if save { builder.save_crate(&name, &version)? } else { builder.edit_crate(&name, &version)? };
    println!("{}", path.display());
    Ok(())
}
