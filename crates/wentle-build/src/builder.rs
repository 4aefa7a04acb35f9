//! Provides modules, from the cache or by compiling them.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{panic, thread};

use crate::error::{At, Error, Result};
use crate::inputs::{self, Inputs};
use crate::ports::{Ports, port_names};
use crate::toolchain::Toolchain;
use crate::workspace::{self, Module};
use crate::{Guest, TARGET, cache, files, make, once, sysroot};

/// Builds the guests of one checkout into one target folder. Several that share the folder take turns.
pub struct Builder {
    pub(crate) root: PathBuf,
    pub(crate) work: PathBuf,
    output: PathBuf,
    pub(crate) development: bool,
    pub(crate) quick: bool,
    pub(crate) keep_names: bool,
    left_out: Vec<String>,
    toolchain: OnceCell<Toolchain>,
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
            left_out: Vec::new(),
            toolchain: OnceCell::new(),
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

    /// The ports that [`Self::build_all`] is to leave out.
    #[must_use]
    pub fn without_ports(self, left_out: Vec<String>) -> Self {
        Self { left_out, ..self }
    }

    /// The files and folders that the modules are built from, for `cargo::rerun-if-changed`.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        inputs::sources(&self.root)
    }

    /// Builds every module that is not test-only, and returns them in order of name.
    pub fn build_all(&self) -> Result<Vec<Guest>> {
        self.build_all_holding(self.lock()?)
    }

    /// Does [`Self::build_all`] while `other` runs on another thread, and returns what that does. A build script that
    /// `other` starts waits for these modules, and does not build them itself.
    pub fn build_all_beside<T: Send>(&self, other: impl FnOnce() -> T + Send) -> Result<T> {
        // `other` may need what this installs.
        self.toolchain()?;
        let lock = self.lock()?;
        let (guests, other) = side_by_side(|| self.build_all_holding(lock), other);
        guests.and(Ok(other))
    }

    /// Builds one module, test-only or not. Only a port can come from the cache. Faults in other workspaces do not matter.
    pub fn build(&self, name: &str) -> Result<Guest> {
        if port_names(&self.root)?.iter().any(|port| port == name) {
            return self.c()?.build(name, &self.output);
        }
        let _lock = self.lock()?;
        let (module, mut modules) = self.find(name)?;
        modules.retain(|other| other.test_only == module.test_only);
        let built = self.compile(&self.inputs()?, &modules, |other| other.name == name)?;
        let folder = if module.test_only { self.output.join("test") } else { self.output.clone() };
        Guest::publish(name, &built[name], None, &folder)
    }

    /// Builds Python with numpy, pandas, matplotlib and Pillow, as one file. `tool_python` is a native Python 3.13.
    pub fn science(&self, tool_python: &Path) -> Result<PathBuf> {
        let path = self.output.with_file_name("science").join("science.pack");
        files::update(&path, &self.c()?.science(tool_python)?).map(|()| path)
    }

    /// The compiler that makes a module of a C program. It takes Clang's arguments.
    pub fn cc(&self) -> Result<Command> {
        Ok(Command::new(self.c()?.sysroot()?.join("bin/cc")))
    }

    /// `cargo SUBCOMMAND` in a module's folder, set up for the guests' target, sysroot and patched crates.
    pub fn cargo(&self, module: &str, subcommand: &str) -> Result<Command> {
        let (module, _) = self.find(module)?;
        let mut cargo = self.guest_cargo(subcommand, &module.workspace)?;
        cargo.current_dir(&module.folder).env("CARGO_TARGET_DIR", self.work.join("lint"));
        Ok(cargo)
    }

    fn build_all_holding(&self, _lock: File) -> Result<Vec<Guest>> {
        let mut names = port_names(&self.root)?;
        names.retain(|name| !self.left_out.contains(name));
        let (c, output) = (self.c()?, &self.output);
        let build_ports = || names.iter().map(|name| c.build(name, output)).collect::<Result<Vec<_>>>();
        let (guests, ports) = side_by_side(|| self.build_rust(), build_ports);
        let mut guests = [guests?, ports?].concat();
        guests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(guests)
    }

    fn build_rust(&self) -> Result<Vec<Guest>> {
        let publish = |built: &cache::Modules| -> Result<Vec<Guest>> {
            built.iter().map(|(name, bytes)| Guest::publish(name, bytes, None, &self.output)).collect()
        };
        let inputs = self.inputs()?;
        let cache = cache::cache_folder().filter(|_| !self.quick && !self.keep_names);
        if let Some(built) = cache.as_ref().and_then(|folder| cache::load(folder, &inputs.key())) {
            return publish(&built);
        }

        let mut modules = Vec::new();
        for workspace in workspace::all(&self.root)? {
            modules.extend(workspace::modules(self.toolchain()?, &workspace)?);
        }
        modules.retain(|module| !module.test_only);
        let built = self.compile(&inputs, &modules, |_| true)?;
        let guests = publish(&built)?;
        // If a file was edited meanwhile, there is no telling which version Cargo read.
        if let Some(folder) = cache
            && self.inputs()? == inputs
        {
            cache::store_or_warn(&folder, &inputs.key(), &built);
        }
        Ok(guests)
    }

    /// The module with this name, and all the modules of its workspace.
    fn find(&self, name: &str) -> Result<(Module, Vec<Module>)> {
        let (mut known, mut unreadable) = (Vec::new(), None);
        for workspace in workspace::all(&self.root)? {
            match workspace::modules(self.toolchain()?, &workspace) {
                Ok(modules) => match modules.iter().find(|module| module.name == name) {
                    Some(module) => return Ok((module.clone(), modules)),
                    None => known.extend(modules.into_iter().map(|module| module.name)),
                },
                Err(error) => unreadable = Some(error),
            }
        }
        Err(unreadable.unwrap_or_else(|| Error::UnknownModule { name: name.into(), known: known.join(", ") }))
    }

    fn c(&self) -> Result<Ports> {
        Ok(Ports::new(&self.root, &make::work_folder(&self.work), self.toolchain()?, self.quick))
    }

    fn inputs(&self) -> Result<Inputs> {
        Inputs::read(&self.root, &self.toolchain()?.version)
    }

    fn lock(&self) -> Result<File> {
        files::lock(&self.work.join("lock"))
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
}

fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let there = scope.spawn(there);
        (here(), there.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
