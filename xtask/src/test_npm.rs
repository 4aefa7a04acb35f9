//! `cargo xtask test-npm`: build the Node package and test it, in place and as installed from its tarball.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{npm, project};

pub fn run(options: npm::Options) -> Result<()> {
    let package = npm::build(options)?;
    project::succeed(Command::new(package.join("bin/wentle.cjs")).arg("precompile"))?;
    project::succeed(&mut npm::npm(&package, &["test", "--silent"]))?;
    // Only now, since the tests take their types from the built package. Its settings extend the repository's.
    project::succeed(&mut npm::npm(project::root(), &["ci", "--silent", "--ignore-scripts"]))?;
    project::succeed(&mut npm::npm(&package, &["run", "--silent", "lint"]))?;

    let folder = tempfile::tempdir()?;
    npm::install(&npm::pack(&package)?, folder.path())?;
    fs::copy(package.join("build/installed.js"), folder.path().join("installed.mjs"))?;
    project::succeed(Command::new("node").arg("installed.mjs").current_dir(&folder))
        .context("the installed tarball does not work")
}
