//! Where the project is, for all tasks.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wentle_build::Builder;

/// The repository's top folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// The folder that Cargo builds into.
pub fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

/// A guest builder that installs whatever it lacks.
pub fn builder() -> Result<Builder> {
    Ok(Builder::new(root(), target_dir())?.development(true))
}
