//! `cargo xtask check-macos`: check that the host's crates compile for macOS. Nothing is linked or run.

use anyhow::Result;

use crate::project;

const TARGET: &str = "aarch64-apple-darwin";

pub fn run() -> Result<()> {
    project::add_target(TARGET)?;
    let mut cargo = project::cargo_command(&["check", "--release", "--workspace", "--target", TARGET]);
    // A check uses neither the guests nor the dependencies' C, which would need Apple's headers.
    cargo.env("WENTLE_GUEST_DIR", project::target_dir().join("guests"));
    cargo.envs(["CC", "AR"].map(|tool| (format!("{tool}_{TARGET}"), "true")));
    project::succeed(&mut cargo)
}
