//! Where the project is, for all tasks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wentle_build::Builder;

/// The repository's top folder.
pub fn root() -> &'static Path {
    // Asked for at run time, since Cargo does not rebuild a checkout that has moved.
    static XTASK: LazyLock<PathBuf> = LazyLock::new(|| {
        env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()).into()
    });
    XTASK.parent().expect("xtask is inside the repository")
}

/// The folder that Cargo builds into.
pub fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

/// A guest builder that installs whatever it lacks.
pub fn builder() -> Result<Builder> {
    Ok(Builder::new(root(), target_dir())?.development(true))
}

/// Prepares to run the Cargo that is running us, in the repository's top folder.
pub fn cargo_command(args: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(args).current_dir(root());
    cargo
}

/// Runs Cargo on the host workspace.
pub fn cargo(args: &[&str]) -> Result<()> {
    succeed(&mut cargo_command(args))
}

/// Installs Rust's library for another platform, unless it is there.
pub fn add_target(target: &str) -> Result<()> {
    succeed(Command::new("rustup").args(["--quiet", "target", "add", target]).current_dir(root()))
}

/// Runs a command, and fails if it does.
pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Copies a folder of the repository into the target folder, installs its locked packages there, and returns the copy.
pub fn npm_install(folder: &str) -> Result<PathBuf> {
    let (original, copy) = (root().join(folder), target_dir().join("suites").join(folder.replace('/', "-")));
    let lock = |folder: &Path| fs::read(folder.join("package-lock.json")).ok();
    let is_installed =
        lock(&copy) == lock(&original) && copy.join("node_modules/.package-lock.json").exists();
    fs::create_dir_all(&copy)?;
    succeed(Command::new("cp").arg("-R").arg(original.join(".")).arg(&copy))?;
    if !is_installed {
        succeed(Command::new("npm").args(["ci", "--silent", "--ignore-scripts"]).current_dir(&copy))?;
    }
    Ok(copy)
}

/// Builds the guests while `command` builds the host. The `wentle` crate's build script would do it too, but it starts
/// late, shows no progress and installs nothing.
pub fn beside_guests(mut command: Command) -> Result<()> {
    builder()?.build_all_beside(|| succeed(&mut command))?
}

/// Builds the `wentle` binary, and returns its path.
pub fn build_release() -> Result<PathBuf> {
    beside_guests(cargo_command(&["build", "--release"]))?;
    Ok(target_dir().join("release/wentle"))
}
