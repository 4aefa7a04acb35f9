//! Building for arm64 Linux on another processor, and running the result under qemu-user.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::project;

const TARGET: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";

/// What comes before a program's path to run it. The processor is a common server's, and the folder has its C library.
pub const EMULATOR: [&str; 5] = ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu"];

/// The crates that compile guests. Unoptimised and emulated, they would take an hour.
const COMPILER: [&str; 7] = [
    "cranelift-bforest",
    "cranelift-codegen",
    "cranelift-entity",
    "cranelift-frontend",
    "regalloc2",
    "wasmparser",
    "wasmtime-internal-cranelift",
];

/// The slowest to build of those that the top `Cargo.toml` optimises by name.
const OPTIMISED_BY_NAME: [&str; 5] =
    ["object_store", "rmcp", "wentle-cli", "wentle-cluster", "wentle-server"];

/// How to build for arm64.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Arm64 {
    /// Optimise only the compiler of Wasm, for a shorter wait and a slower binary
    #[arg(long)]
    quick: bool,
}

impl Arm64 {
    /// Installs Rust's library for the target, checks for the other tools, and builds the guests.
    pub fn prepare(self) -> Result<()> {
        for program in [LINKER, EMULATOR[0]] {
            project::succeed(Command::new(program).arg("--version").stdout(Stdio::null()))
                .context("this needs: apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user")?;
        }
        project::add_target(TARGET)?;
        // A cross-build's script has a folder of its own, and finds these in the user's cache.
        Ok(project::builder()?.build_all().map(drop)?)
    }

    /// Prepares a Cargo command for the binary's package, which runs tests in the emulator.
    pub fn cargo(self, subcommand: &str) -> Command {
        let mut settings = vec![
            format!("target.{TARGET}.linker={LINKER:?}"),
            format!("target.{TARGET}.runner={EMULATOR:?}"),
        ];
        if self.quick {
            let level = |name, level| format!("profile.release.package.{name}.opt-level={level}");
            settings.push("profile.release.opt-level=0".into());
            settings.extend(COMPILER.map(|name| level(name, 2)));
            settings.extend(OPTIMISED_BY_NAME.map(|name| level(name, 0)));
        }
        let mut cargo = project::cargo_command(&[subcommand, "--release", "--target", TARGET]);
        cargo.args(settings.iter().flat_map(|setting| ["--config", setting]));
        cargo
    }

    /// Builds the `wentle` binary, and returns its path.
    pub fn build(self) -> Result<PathBuf> {
        self.prepare()?;
        project::succeed(&mut self.cargo("build"))?;
        Ok(project::target_dir().join(TARGET).join("release/wentle"))
    }
}

/// Prepares to run a program for arm64.
pub fn emulate(program: &Path) -> Command {
    let mut emulator = Command::new(EMULATOR[0]);
    emulator.args(&EMULATOR[1..]).arg(program);
    emulator
}
