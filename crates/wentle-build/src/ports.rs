//! Builds the C sysroot, and the upstream programs in `guest-ports` against it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{self, Modules};
use crate::error::{At, Result};
use crate::recipe::Recipe;
use crate::toolchain::{Toolchain, target_libraries};
use crate::{Guest, PATCHES, files, wasm};

pub const PORTS: &str = "guest-ports";
const SCIENCE: &str = "guest-ports/optional/science";

/// The sysroot's table of errors is made from a file here.
const ABI: &str = "crates/wentle-abi/src";

/// The code that turns a recipe's output into a guest.
const FINISHERS: [&str; 3] =
    ["crates/wentle-build/src/ports.rs", "crates/wentle-build/src/wasm.rs", "crates/wentle-pack/src"];

/// The names of the ports in the repository at `root`, in order.
pub fn port_names(root: &Path) -> Result<Vec<String>> {
    let folder = root.join(PORTS);
    let entries = fs::read_dir(&folder).at(&folder)?.flatten();
    let recipes = entries.filter(|entry| entry.path().join("Makefile").exists());
    let mut names: Vec<_> = recipes.map(|entry| entry.file_name().display().to_string()).collect();
    names.sort();
    Ok(names)
}

/// Builds C. It shares nothing with the build of the Rust guests, so that the two can run side by side.
pub struct Ports {
    root: PathBuf,
    work: PathBuf,
    rust_version: String,
    rust: PathBuf,
    incremental: bool,
}

impl Ports {
    pub fn new(root: &Path, work: &Path, toolchain: &Toolchain, incremental: bool) -> Self {
        let (rust_version, rust) = (toolchain.version.clone(), toolchain.sysroot.clone());
        Self { root: root.into(), work: work.join("c"), rust_version, rust, incremental }
    }

    /// Puts a port in `output`, from the cache if it is there.
    pub fn build(&self, name: &str, output: &Path) -> Result<Guest> {
        let (key, cache) = (self.key(name)?, cache::cache_folder().filter(|_| !self.incremental));
        let parts = match cache.as_ref().and_then(|folder| cache::load(folder, &key)) {
            Some(parts) => parts,
            None => {
                let parts = self.finish(name, &self.make(name)?)?;
                if let Some(folder) = cache
                    && self.key(name)? == key
                {
                    cache::store_or_warn(&folder, &key, &parts);
                }
                parts
            }
        };
        Guest::publish(name, &parts["module"], parts.get("files").map(Vec::as_slice), output)
    }

    /// Runs the recipe of the science build, and returns its pack. `tool_python` runs the packages' build tools.
    pub fn science(&self, tool_python: &Path) -> Result<Vec<u8>> {
        let recipe = Recipe { folder: self.root.join(SCIENCE), work: self.work.join("science") };
        let (key, python) = (self.hash(&self.key("python")?, &[SCIENCE])?, self.make("python")?);
        let variables = [("SYSROOT", &*self.sysroot()?), ("PYTHON", &python), ("TOOL_PYTHON", tool_python)];
        let tree = recipe.make(&key, self.incremental, &variables)?.join("root");
        wentle_pack::write(&tree).at(&tree)
    }

    /// Runs a port's recipe, and returns the directory with its `sources`, `build` and `out`.
    fn make(&self, name: &str) -> Result<PathBuf> {
        let recipe = Recipe { folder: self.root.join(PORTS).join(name), work: self.work.join(name) };
        recipe.make(
            &self.key(name)?,
            self.incremental,
            &[("SYSROOT", &self.sysroot()?), ("RUST", &self.rust)],
        )?;
        Ok(recipe.work)
    }

    fn finish(&self, name: &str, work: &Path) -> Result<Modules> {
        let mut module = files::read(&work.join("out/module.wasm"))?;
        wasm::add_commands(&mut module, &files::read(&self.root.join(PORTS).join(name).join("commands"))?);
        let (mut parts, tree) = (Modules::from([("module".into(), module)]), work.join("out/root"));
        if tree.exists() {
            parts.insert("files".into(), wentle_pack::write(&tree).at(&tree)?);
        }
        Ok(parts)
    }

    pub fn sysroot(&self) -> Result<PathBuf> {
        let recipe = Recipe { folder: self.root.join(PATCHES).join("c"), work: self.work.join("sysroot") };
        let variables = [("ABI", &*self.root.join(ABI)), ("RUST_LIBRARIES", &target_libraries(&self.rust))];
        recipe.make(&self.sysroot_key()?, self.incremental, &variables)
    }

    fn sysroot_key(&self) -> Result<String> {
        self.hash(&self.rust_version, &[&format!("{PATCHES}/c"), &format!("{ABI}/errno.rs")])
    }

    fn key(&self, name: &str) -> Result<String> {
        self.hash(&self.sysroot_key()?, &[&[&*format!("{PORTS}/{name}")], &FINISHERS[..]].concat())
    }

    fn hash(&self, start: &str, inputs: &[&str]) -> Result<String> {
        let inputs: Vec<_> = inputs.iter().map(|input| self.root.join(input)).collect();
        Ok(files::sha256(format!("{start}{:?}", files::hashes(&self.root, &inputs)?).as_bytes()))
    }
}
