//! `cargo xtask dist`: an archive with the binary, shell completions and licence notices.

pub mod notices;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::arm64::{self, Arm64};
use crate::project;

/// Each shell, and the name by which it looks for its completions.
const COMPLETIONS: [(&str, &str); 3] = [("bash", "wentle.bash"), ("fish", "wentle.fish"), ("zsh", "_wentle")];

/// Which processor to build for.
#[derive(clap::Args)]
pub struct Options {
    /// Cross-build for arm64 Linux
    #[arg(long)]
    arm64: bool,
}

pub fn run(options: Options) -> Result<()> {
    println!("{}", build(options.arm64.then(Arm64::default))?.display());
    Ok(())
}

/// Returns the archive's path.
pub fn build(cross: Option<Arm64>) -> Result<PathBuf> {
    let embeds_guests = std::env::var_os("WENTLE_GUEST_DIR").is_none();
    ensure!(embeds_guests, "WENTLE_GUEST_DIR is set, so the binary would work only on this machine");
    let (binary, os, arch) = match cross {
        Some(arm64) => (arm64.build()?, "linux", "aarch64"),
        None => (project::build_release()?, std::env::consts::OS, std::env::consts::ARCH),
    };
    let (name, dist) =
        (format!("wentle-{}-{arch}-{os}", env!("CARGO_PKG_VERSION")), project::target_dir().join("dist"));
    let staging = tempfile::tempdir()?;
    let top = staging.path().join(&name);
    fs::create_dir_all(top.join("completions"))?;
    fs::copy(&binary, top.join("wentle"))?;
    for (shell, file) in COMPLETIONS {
        let script = fs::File::create(top.join("completions").join(file))?;
        let mut wentle = if cross.is_some() { arm64::emulate(&binary) } else { Command::new(&binary) };
        project::succeed(wentle.args(["completions", shell]).stdout(script))?;
    }
    copy_documents(&top)?;
    fs::write(top.join(notices::FILE_NAME), notices::collect()?)?;

    fs::create_dir_all(&dist)?;
    let archive = dist.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--owner=0", "--group=0", "--sort=name", "-czf"])
        .arg(&archive)
        .arg("-C")
        .arg(staging.path())
        .arg(name);
    project::succeed(&mut tar)?;
    Ok(archive)
}

/// Unpacks an archive into `folder`, and returns the binary's path.
pub fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    let mut tar = Command::new("tar");
    project::succeed(tar.arg("-xf").arg(archive).arg("--strip-components=1").current_dir(folder))?;
    for file in [notices::FILE_NAME, "LICENSE-MIT", "completions/wentle.bash"] {
        folder.join(file).metadata().with_context(|| format!("the archive lacks {file}"))?;
    }
    Ok(folder.join("wentle"))
}

fn copy_documents(top: &Path) -> Result<()> {
    let names = [
        "README.md",
        "CHANGELOG.md",
        "SECURITY.md",
        "ARCHITECTURE.md",
        "LICENSE-APACHE",
        "LICENSE-MIT",
        "docs",
    ];
    project::succeed(Command::new("cp").arg("-R").args(names).arg(top).current_dir(project::root()))
}
