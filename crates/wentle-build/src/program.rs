//! Compiles other people's Rust programs as guests are compiled.

use std::path::Path;
use std::process::Command;

use crate::builder::Builder;
use crate::error::Result;
use crate::{TARGET, sysroot};

/// As a Linux program's first thread has.
const STACK_BYTES: u64 = 8 << 20;

impl Builder {
    /// The Rust compiler, set up to make a module that `--command` takes.
    pub fn rustc(&self) -> Result<Command> {
        let mut rustc = self.toolchain()?.command("rustc");
        rustc.args(["--target", TARGET]).args(self.program_flags()?);
        Ok(rustc)
    }

    /// `cargo SUBCOMMAND` for any package, set up likewise. Build scripts and macros are built for the host as usual.
    pub fn program_cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = self.toolchain()?.cargo(subcommand, Path::new("."));
        cargo
            .env("CARGO_BUILD_TARGET", TARGET)
            .env("CARGO_ENCODED_RUSTFLAGS", self.program_flags()?.join("\x1f"));
        Ok(cargo)
    }

    fn program_flags(&self) -> Result<Vec<String>> {
        let sysroot = sysroot::ensure(self.toolchain()?, &self.root, &self.work)?;
        let layout = ["--stack-first".into(), format!("-zstack-size={STACK_BYTES}")];
        let linking = layout.into_iter().chain(self.shim()?).map(|arg| format!("-Clink-arg={arg}"));
        Ok([format!("--sysroot={}", sysroot.display()), sysroot::FEATURES.into()]
            .into_iter()
            .chain(linking)
            .collect())
    }
}
