//! `cargo xtask npm`: pack the Node package, with the guests inside.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::dist::notices;
use crate::project;

const PACKAGE: &str = "crates/wentle-node";

/// Where the native half comes from.
#[derive(clap::Args, Default)]
pub struct Options {
    /// Use this library as the addon, rather than build one
    #[arg(long)]
    addon: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    println!("{}", pack(&build(options)?)?.display());
    Ok(())
}

/// Prepares to run npm in `folder`.
pub fn npm(folder: &Path, args: &[&str]) -> Command {
    let mut npm = Command::new("npm");
    npm.args(["--loglevel=error", "--no-audit", "--no-fund", "--prefer-offline"])
        .args(args)
        .current_dir(folder);
    npm
}

/// Builds both halves in the package's folder, which it returns.
pub fn build(options: Options) -> Result<PathBuf> {
    let package = project::root().join(PACKAGE);
    let addon = options.addon.map_or_else(build_addon, Ok)?;
    // A running Node may have the old one mapped.
    _ = fs::remove_file(package.join("wentle.node"));
    fs::copy(addon, package.join("wentle.node"))?;
    project::succeed(&mut npm(&package, &["ci", "--ignore-scripts"]))?;
    project::succeed(&mut npm(&package, &["run", "--silent", "build"]))?;
    Ok(package)
}

fn build_addon() -> Result<PathBuf> {
    let mut cargo = project::cargo_command(&["build", "--release", "--package", "wentle-node"]);
    // With that variable the library would look for its guests in this machine's folder.
    cargo.env_remove("WENTLE_GUEST_DIR");
    project::beside_guests(cargo)?;
    Ok(project::target_dir().join("release/libwentle_node").with_extension(std::env::consts::DLL_EXTENSION))
}

/// Packs what [`build`] made, and returns the tarball's path.
pub fn pack(package: &Path) -> Result<PathBuf> {
    let (staging, version) = (tempfile::tempdir()?, env!("CARGO_PKG_VERSION"));
    let mut copy = Command::new("cp");
    copy.args([
        "-R",
        "bin",
        "dist",
        "package.json",
        "wentle.node",
        "../../LICENSE-APACHE",
        "../../LICENSE-MIT",
    ]);
    project::succeed(copy.arg(staging.path()).current_dir(package))?;
    fs::copy(project::root().join("docs/node-package.md"), staging.path().join("README.md"))?;
    fs::write(staging.path().join("LICENSE-THIRD-PARTY"), notices::collect()?)?;

    // npm then refuses a machine on which the addon would not load.
    let os = std::env::consts::OS.replace("macos", "darwin");
    let cpu = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let fields = [format!("version={version}"), format!("os[0]={os}"), format!("cpu[0]={cpu}")];
    project::succeed(npm(staging.path(), &["pkg", "set"]).args(fields))?;

    let folder = project::target_dir().join("npm");
    fs::create_dir_all(&folder)?;
    project::succeed(
        npm(staging.path(), &["pack", "--pack-destination"]).arg(&folder).stdout(Stdio::null()),
    )?;
    Ok(folder.join(format!("wentle-{version}.tgz")))
}

/// Installs a tarball as the only dependency of a new project in `folder`, and returns the path of its `wentle`.
pub fn install(tarball: &Path, folder: &Path) -> Result<PathBuf> {
    fs::write(folder.join("package.json"), "{}\n")?;
    project::succeed(npm(folder, &["install", "--silent", "--offline", "--ignore-scripts"]).arg(tarball))?;
    Ok(folder.join("node_modules/.bin/wentle"))
}
