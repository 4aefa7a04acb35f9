//! Compiles and links modules, with one run of Cargo for all those of a workspace that have the same settings.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use wentle_abi::process::{FORK_ENTRY, STACK_POINTER};

use crate::builder::Builder;
use crate::cache::Modules;
use crate::error::Result;
use crate::inputs::{self, Inputs};
use crate::workspace::Module;
use crate::{PATCHES, TARGET, files, shim, toolchain};

const WASM_PAGE: u64 = 1 << 16;
const STACK_ALIGNMENT: u64 = 16;

/// What the modules in one run of Cargo have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    workspace: PathBuf,
    /// Where Cargo runs, which decides the `.cargo/config.toml` that it reads.
    folder: PathBuf,
    profile: &'static str,
}

impl Builder {
    /// Compiles those of `modules` that are `wanted`. The others take part in Cargo's choice of features, so that a
    /// module and its dependencies are the same whether it is built alone or with the rest.
    pub(crate) fn compile(
        &self,
        inputs: &Inputs,
        modules: &[Module],
        wanted: impl Fn(&Module) -> bool,
    ) -> Result<Modules> {
        self.discard_stale_output(inputs)?;
        let shim = self.shim()?;

        let strip = if self.keep_names { "debuginfo" } else { "symbols" };
        let run_of = |module: &Module| Run {
            workspace: module.workspace.clone(),
            folder: if module.folder.join(".cargo").exists() { &module.folder } else { &module.workspace }
                .clone(),
            profile: self.profile(module),
        };
        let runs: BTreeSet<_> = modules.iter().filter(|module| wanted(module)).map(run_of).collect();
        for run in runs {
            let mut cargo = self.cargo_build(&run)?;
            for module in modules.iter().filter(|module| run_of(module) == run) {
                cargo.args(["--package", &module.package]);
                if wanted(module) {
                    let flags = Value::from(link_flags(module, &shim));
                    // Only the module's own package sees these, so a change to them rebuilds no dependency.
                    let table = format!("profile.{}.package.{}", run.profile, module.package);
                    cargo.args(["--config", &format!("{table}.rustflags={flags}")]);
                    cargo.args(["--config", &format!("{table}.strip='{strip}'"), "--bin", &module.binary]);
                }
            }
            toolchain::run(&mut cargo, &format!("build the modules in {}", run.folder.display()))?;
        }
        let linked = modules.iter().filter(|module| wanted(module));
        linked.map(|module| Ok((module.name.clone(), self.read_linked(module)?))).collect()
    }

    /// Builds the libc shim, and returns the arguments that link it.
    pub(crate) fn shim(&self) -> Result<Vec<String>> {
        let mut cargo = self.toolchain()?.cargo("build", &self.root.join(PATCHES).join("libc"));
        cargo.args(self.locked());
        shim::build(cargo, &self.cargo_output().join("shim"))
    }

    /// Holds all that Cargo keeps up to date by the times of the repository's files.
    fn cargo_output(&self) -> PathBuf {
        self.work.join("cargo")
    }

    fn discard_stale_output(&self, inputs: &Inputs) -> Result<()> {
        let record = self.cargo_output().join("sources");
        if inputs.has_backdated_change(&self.root, &record)? {
            files::remove_tree(&self.cargo_output())?;
        }
        inputs.record(&record)
    }

    fn profile(&self, module: &Module) -> &'static str {
        if module.lto && !self.quick { "lto" } else { "release" }
    }

    fn cargo_build(&self, run: &Run) -> Result<Command> {
        let mut cargo = self.guest_cargo("build", &run.workspace)?;
        cargo.current_dir(&run.folder).args(["--profile", run.profile]).args(self.locked());
        cargo.env("CARGO_TARGET_DIR", self.cargo_output().join("modules"));
        // The host's build may be drawing its own bar.
        cargo.env("CARGO_TERM_PROGRESS_WHEN", "never");
        // Flags for each package are unstable in Cargo. The value -1 keeps rustc and build scripts on stable Rust.
        cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zprofile-rustflags");
        cargo.args([
            "--config",
            "env.RUSTC_BOOTSTRAP.value='-1'",
            "--config",
            "env.RUSTC_BOOTSTRAP.force=true",
        ]);
        if self.quick {
            // Dependencies keep their settings, so that both kinds of build share them.
            cargo.args(["--config", "profile.release.incremental=true"]);
            cargo.args(["--config", "profile.release.package.'*'.incremental=false"]);
        }
        Ok(cargo)
    }

    fn read_linked(&self, module: &Module) -> Result<Vec<u8>> {
        let folder = self.cargo_output().join("modules").join(TARGET).join(self.profile(module));
        let linked = folder.join(format!("{}.wasm", module.binary));
        // What is in the work folder was derived from the sources.
        let hashed = [self.sources()?, vec![self.work.clone()]].concat();
        inputs::check_covered(&linked.with_extension("d"), &hashed)?;
        files::read(&linked)
    }
}

fn link_flags(module: &Module, shim: &[String]) -> Vec<String> {
    let layout = [
        "--stack-first".into(),
        format!("-zstack-size={}", module.stack.next_multiple_of(STACK_ALIGNMENT)),
        format!("--initial-heap={}", module.heap.next_multiple_of(WASM_PAGE)),
        format!("--export={STACK_POINTER}"),
        format!("--export-if-defined={FORK_ENTRY}"),
    ];
    layout.iter().chain(shim).map(|arg| format!("-Clink-arg={arg}")).collect()
}
