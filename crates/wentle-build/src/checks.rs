//! Lints and unit tests for the guest workspaces.
//!
//! Guest code is linted for its real target. Unit tests run natively, so a package that has any must also
//! build for the host; packages without tests are never built for it.

use std::path::Path;
use std::process::Command;

use crate::builder::Builder;
use crate::error::Result;
use crate::{files, toolchain, workspace};

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

impl Builder {
    /// Checks the formatting of every guest package.
    pub fn check_format(&self) -> Result<()> {
        workspace::all(&self.root)?.into_iter().try_for_each(|workspace| {
            let mut cargo = self.toolchain()?.cargo("fmt", &workspace);
            for package in workspace::members(self.toolchain()?, &workspace)? {
                cargo.args(["--package", package.name()]);
            }
            run(cargo.arg("--check"), "confirm the formatting of", &workspace)
        })
    }

    /// Runs clippy over every guest package and its tests, with warnings denied.
    pub fn clippy(&self) -> Result<()> {
        for workspace in workspace::all(&self.root)? {
            let mut cargo = self.guest_cargo("clippy", &workspace)?;
            cargo.arg("--workspace").args(self.locked()).env("CARGO_TARGET_DIR", self.work.join("lint"));
            run(cargo.args(DENY_WARNINGS), "lint", &workspace)?;
            if let Some(mut cargo) = self.native_cargo("clippy", &workspace)? {
                run(cargo.arg("--all-targets").args(DENY_WARNINGS), "lint the tests of", &workspace)?;
            }
        }
        Ok(())
    }

    /// Runs the guest packages' unit tests on the host.
    pub fn test(&self) -> Result<()> {
        for workspace in workspace::all(&self.root)? {
            if let Some(mut cargo) = self.native_cargo("test", &workspace)? {
                run(&mut cargo, "pass the tests of", &workspace)?;
            }
        }
        Ok(())
    }

    /// A command for those members of a workspace that have tests, if any do.
    fn native_cargo(&self, subcommand: &str, workspace: &Path) -> Result<Option<Command>> {
        let mut selection = Vec::new();
        for package in workspace::members(self.toolchain()?, workspace)? {
            if has_tests(&package.folder())? {
                selection.push(format!("--package={}", package.name()));
            }
        }
        if selection.is_empty() {
            return Ok(None);
        }
        let mut cargo = self.toolchain()?.cargo(subcommand, workspace);
        cargo.args(selection).args(self.overrides(workspace)?).args(self.locked());
        cargo.env("CARGO_TARGET_DIR", self.work.join("native"));
        Ok(Some(cargo))
    }
}

fn has_tests(package: &Path) -> Result<bool> {
    for file in files::walk(package)? {
        let is_rust = file.extension().is_some_and(|extension| extension == "rs");
        if is_rust && files::read_text(&package.join(file))?.contains("#[test]") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn run(cargo: &mut Command, task: &str, workspace: &Path) -> Result<()> {
    toolchain::run(cargo, &format!("{task} {}", workspace.display()))
}
