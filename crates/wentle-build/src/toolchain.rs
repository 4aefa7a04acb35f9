//! Runs the pinned Rust toolchain, free of the settings of any Cargo that is running us.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::{TARGET, files};

/// The toolchain that `rust-toolchain.toml` names. `cargo install` ignores that file, so we apply it ourselves.
pub struct Toolchain {
    channel: String,
    has_rustup: bool,
    /// What `rustc -vV` prints.
    pub version: String,
    /// The stock sysroot.
    pub sysroot: PathBuf,
}

impl Toolchain {
    /// Finds the toolchain and its parts. What is missing is installed if `install` is set, or else an error.
    pub fn find(root: &Path, install: bool) -> Result<Self> {
        let channel = pinned_channel(&root.join("rust-toolchain.toml"))?;
        let has_rustup = output(Command::new("rustup").arg("help"), "run rustup").is_ok();
        let mut toolchain = Self { channel, has_rustup, version: String::new(), sysroot: PathBuf::new() };
        let channel = &toolchain.channel;
        let provide = |what: &str, args: &[&str]| {
            if install && has_rustup {
                return run(Command::new("rustup").args(args), &format!("install {what}"));
            }
            Err(Error::Missing { what: what.into(), command: format!("rustup {}", args.join(" ")) })
        };
        let rustc = |args: &[&str]| output(toolchain.command("rustc").args(args), "run rustc");

        // The patches fit one release of the standard library.
        toolchain.version = match rustc(&["-vV"]) {
            Ok(version) if version.starts_with(&format!("rustc {channel} ")) => version,
            _ => {
                let parts = ["--profile", "minimal", "--component", "rust-src", "--target", TARGET];
                provide(
                    &format!("Rust {channel}"),
                    &[&["toolchain", "install", channel], &parts[..]].concat(),
                )?;
                rustc(&["-vV"])?
            }
        };
        toolchain.sysroot =
            output(toolchain.command("rustc").args(["--print", "sysroot"]), "run rustc")?.trim().into();
        if !toolchain.library_source().exists() {
            provide(
                "the standard library's source",
                &["component", "add", "--toolchain", channel, "rust-src"],
            )?;
        }
        if !toolchain.wasi_libc().exists() {
            provide(&format!("the {TARGET} target"), &["target", "add", "--toolchain", channel, TARGET])?;
        }
        Ok(toolchain)
    }

    pub fn library_source(&self) -> PathBuf {
        self.sysroot.join("lib/rustlib/src/rust/library")
    }

    /// The folder with `libc.a` and the start-up objects.
    pub fn wasi_libc(&self) -> PathBuf {
        self.target_libraries().join("self-contained")
    }

    pub fn target_libraries(&self) -> PathBuf {
        target_libraries(&self.sysroot)
    }

    /// `cargo SUBCOMMAND`, to be run in `folder`.
    pub fn cargo(&self, subcommand: &str, folder: &Path) -> Command {
        let mut command = self.command("cargo");
        command.arg(subcommand).current_dir(folder);
        command
    }

    /// One of its programs.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(if self.has_rustup { "rustup" } else { program });
        if self.has_rustup {
            command.args(["run", &self.channel, program]);
        }
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(steers_a_build)) {
            command.env_remove(name);
        }
        command
    }
}

/// Where a sysroot keeps the libraries of the guests' target.
pub fn target_libraries(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TARGET).join("lib")
}

/// The folder with Cargo's downloads and the user's settings for it.
pub fn cargo_home() -> Option<PathBuf> {
    env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))
}

fn pinned_channel(path: &Path) -> Result<String> {
    let text = files::read_text(path)?;
    let channel = text.lines().find_map(|line| line.strip_prefix("channel")?.split('"').nth(1));
    channel.map(String::from).ok_or_else(|| Error::invalid(path, "no channel is named"))
}

/// Whether a variable changes what is built, as opposed to where crates come from or how progress looks.
fn steers_a_build(name: &str) -> bool {
    const HARMLESS: [&str; 3] = ["CARGO_BUILD_JOBS", "CARGO_MAKEFLAGS", "CARGO_TERM_"];
    const STEERING: [&str; 7] = ["CARGO", "__CARGO", "CLIPPY_", "DEP_", "RUSTC", "RUSTDOC", "RUSTFLAGS"];
    const FOR_BUILD_SCRIPTS: [&str; 7] =
        ["DEBUG", "HOST", "NUM_JOBS", "OPT_LEVEL", "OUT_DIR", "PROFILE", "TARGET"];
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    (starts_with_any(&STEERING) && !starts_with_any(&HARMLESS) && !steers_downloads(name))
        || FOR_BUILD_SCRIPTS.contains(&name)
}

/// Whether a variable says where Cargo gets its crates.
pub fn steers_downloads(name: &str) -> bool {
    let prefixes = ["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR", "CARGO_SOURCE_", "SSL_CERT_"];
    prefixes.iter().any(|prefix| name.starts_with(prefix)) || name.to_lowercase().ends_with("_proxy")
}

/// Runs a command that shows its own diagnostics.
pub fn run(command: &mut Command, task: &str) -> Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::Tool { task: task.into(), detail: format!(" ({status})") }),
        Err(error) => Err(Error::Tool { task: task.into(), detail: format!(": {error}") }),
    }
}

/// Runs a command for what it prints.
pub fn output(command: &mut Command, task: &str) -> Result<String> {
    let failure = |detail: &str| Error::Tool { task: task.into(), detail: format!(": {}", detail.trim()) };
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(failure(&String::from_utf8_lossy(&output.stderr))),
        Err(error) => Err(failure(&error.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::steers_a_build;

    #[test]
    fn an_outer_builds_flags_are_dropped_and_its_registry_kept() {
        for name in ["CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"]
        {
            assert!(steers_a_build(name), "{name}");
        }
        for name in ["CARGO_HOME", "CARGO_NET_OFFLINE", "CARGO_REGISTRIES_X_INDEX", "RUSTUP_HOME", "PATH"] {
            assert!(!steers_a_build(name), "{name}");
        }
    }
}
