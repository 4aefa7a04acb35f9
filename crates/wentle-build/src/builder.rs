//! Compiles and links modules.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wentle_abi::process::{FORK_ENTRY, STACK_POINTER};

use crate::error::{At, Error, Result};
use crate::toolchain::{self, Toolchain};
use crate::workspace::{self, Module};
use crate::{Guest, PATCHES, TARGET, shim, sysroot};

const WASM_PAGE: u64 = 1 << 16;
const STACK_ALIGNMENT: u64 = 16;

/// Builds the guests of one checkout into one target folder. Several may run at once.
pub struct Builder {
    pub(crate) root: PathBuf,
    pub(crate) work: PathBuf,
    output: PathBuf,
    pub(crate) development: bool,
    quick: bool,
    keep_names: bool,
    toolchain: OnceCell<Toolchain>,
    shim: OnceCell<Vec<String>>,
}

impl Builder {
    /// A builder for the repository at `root`. By default it installs nothing and never writes to `root`.
    pub fn new(root: impl AsRef<Path>, target_dir: impl AsRef<Path>) -> Result<Self> {
        // Paths end up in compiler flags, so each folder must have one spelling.
        let (root, target_dir) = (root.as_ref(), target_dir.as_ref());
        let root = root.canonicalize().at(root)?;
        fs::create_dir_all(target_dir).at(target_dir)?;
        let target_dir = target_dir.canonicalize().at(target_dir)?;
        Ok(Self {
            root,
            work: target_dir.join("guest-build"),
            output: target_dir.join("guests"),
            development: false,
            quick: false,
            keep_names: false,
            toolchain: OnceCell::new(),
            shim: OnceCell::new(),
        })
    }

    /// Whether to install missing parts of the toolchain, and let Cargo update lock files.
    #[must_use]
    pub fn development(self, development: bool) -> Self {
        Self { development, ..self }
    }

    /// Whether to compile incrementally and without LTO, for a shorter wait and slower modules.
    #[must_use]
    pub fn quick(self, quick: bool) -> Self {
        Self { quick, ..self }
    }

    /// Whether modules keep their function names, for profiles and backtraces.
    #[must_use]
    pub fn keep_names(self, keep_names: bool) -> Self {
        Self { keep_names, ..self }
    }

    /// The files and folders that the modules are built from, for `cargo::rerun-if-changed`.
    pub fn sources(&self) -> Vec<PathBuf> {
        let shared =
            ["crates/wentle-abi", "guest-libs", "rust-toolchain.toml"].map(|name| self.root.join(name));
        workspace::all(&self.root).chain(shared).collect()
    }

    /// Builds every module that is not test-only, and returns them in order of name.
    pub fn build_all(&self) -> Result<Vec<Guest>> {
        let mut modules = Vec::new();
        for workspace in workspace::all(&self.root) {
            for package in workspace::members(self.toolchain()?, &workspace)? {
                if package.module_name().is_some() {
                    modules.push(package.module(&workspace)?);
                }
            }
        }
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        modules.iter().filter(|module| !module.test_only).map(|module| self.link(module)).collect()
    }

    /// Builds one module, test-only or not. Faults in other workspaces do not matter.
    pub fn build(&self, name: &str) -> Result<Guest> {
        self.link(&self.find(name)?)
    }

    /// `cargo SUBCOMMAND` in a module's folder, set up for the guests' target, sysroot and patched crates.
    pub fn cargo(&self, module: &str, subcommand: &str) -> Result<Command> {
        self.module_cargo(&self.find(module)?, subcommand)
    }

    fn find(&self, name: &str) -> Result<Module> {
        let (mut known, mut unreadable) = (Vec::new(), None);
        for workspace in workspace::all(&self.root) {
            let members = workspace::members(self.toolchain()?, &workspace).unwrap_or_else(|error| {
                unreadable = Some(error);
                Vec::new()
            });
            for package in members {
                match package.module_name() {
                    Some(found) if found == name => return package.module(&workspace),
                    other => known.extend(other.map(String::from)),
                }
            }
        }
        Err(unreadable.unwrap_or_else(|| Error::UnknownModule { name: name.into(), known: known.join(", ") }))
    }

    fn link(&self, module: &Module) -> Result<Guest> {
        let profile = if module.lto && !self.quick { "lto" } else { "release" };
        let mut cargo = self.module_cargo(module, "rustc")?;
        cargo.args(["--bin", &module.binary, "--profile", profile]).args(self.locked());
        if self.quick {
            // Dependencies keep their settings, so that both kinds of build share them.
            cargo.args(["--config", "profile.release.incremental=true"]);
            cargo.args(["--config", "profile.release.package.'*'.incremental=false"]);
        }

        // Only the binary's crate sees what follows, so a change to it rebuilds no dependency.
        cargo.args(["--", if self.keep_names { "-Cstrip=debuginfo" } else { "-Cstrip=symbols" }]);
        let layout = [
            "--stack-first".into(),
            format!("-zstack-size={}", module.stack.next_multiple_of(STACK_ALIGNMENT)),
            format!("--initial-heap={}", module.heap.next_multiple_of(WASM_PAGE)),
            format!("--export={STACK_POINTER}"),
            format!("--export-if-defined={FORK_ENTRY}"),
        ];
        cargo.args(layout.iter().chain(self.shim()?).map(|arg| format!("-Clink-arg={arg}")));
        toolchain::run(&mut cargo, &format!("build the module `{}`", module.name))?;

        let linked =
            self.folder_of(module).join(TARGET).join(profile).join(format!("{}.wasm", module.binary));
        let folder = if module.test_only { self.output.join("test") } else { self.output.clone() };
        Guest::publish(&module.name, &linked, &folder)
    }

    fn module_cargo(&self, module: &Module, subcommand: &str) -> Result<Command> {
        let mut cargo = self.guest_cargo(subcommand, &module.workspace)?;
        cargo.current_dir(&module.folder).env("CARGO_TARGET_DIR", self.folder_of(module));
        Ok(cargo)
    }

    /// Each module has a target folder of its own, so that builds do not wait for each other.
    fn folder_of(&self, module: &Module) -> PathBuf {
        self.work.join("modules").join(&module.name)
    }

    pub(crate) fn guest_cargo(&self, subcommand: &str, workspace: &Path) -> Result<Command> {
        let toolchain = self.toolchain()?;
        let sysroot = sysroot::ensure(toolchain, &self.root, &self.work)?;
        let mut flags = vec![format!("--sysroot={}", sysroot.display()), sysroot::FEATURES.into()];
        flags.extend(sysroot::hide_paths(&self.work));
        let mut cargo = toolchain.cargo(subcommand, workspace);
        cargo.env("CARGO_BUILD_TARGET", TARGET).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        // `cargo fmt` alone gives `--config` another meaning.
        if subcommand != "fmt" {
            cargo.args(self.overrides(workspace)?);
        }
        Ok(cargo)
    }

    pub(crate) fn locked(&self) -> Option<&'static str> {
        (!self.development).then_some("--locked")
    }

    pub(crate) fn toolchain(&self) -> Result<&Toolchain> {
        once(&self.toolchain, || Toolchain::find(&self.root, self.development))
    }

    fn shim(&self) -> Result<&Vec<String>> {
        once(&self.shim, || {
            let mut cargo = self.toolchain()?.cargo("build", &self.root.join(PATCHES).join("libc"));
            cargo.args(self.locked());
            shim::build(cargo, &self.work)
        })
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
