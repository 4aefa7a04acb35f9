//! Builds the patched standard library.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};
use crate::toolchain::{self, Toolchain};
use crate::{PATCHES, TARGET, files, patch};

/// What guests may assume of the engine.
pub const FEATURES: &str = "-Ctarget-feature=+simd128,+bulk-memory";

const FLAGS: [&str; 3] = ["-Zforce-unstable-if-unmarked", "-Cembed-bitcode=yes", FEATURES];

/// Returns the sysroot, built if need be. Its name is a hash of its inputs, so Cargo, which sees the name among
/// its flags, rebuilds the guests exactly when they change.
pub fn ensure(toolchain: &Toolchain, root: &Path, work: &Path) -> Result<PathBuf> {
    let sources = root.join(PATCHES).join("std");
    let mut inputs = format!("{}{FLAGS:?}", toolchain.version).into_bytes();
    for file in files::walk(&sources)? {
        inputs.extend(file.as_os_str().as_encoded_bytes());
        inputs.extend(files::read(&sources.join(file))?);
    }
    let sysroot = work.join("sysroot").join(files::short_hash(&inputs));
    let _lock = files::lock(&work.join("sysroot/lock"))?;
    if !sysroot.exists() {
        let scratch = work.join("sysroot/scratch");
        files::remove_tree(&scratch)?;
        let finished = build(toolchain, &sources, &scratch)?;
        fs::rename(finished, &sysroot).at(&sysroot)?;
        files::remove_tree(&scratch)?;
    }
    Ok(sysroot)
}

fn build(toolchain: &Toolchain, sources: &Path, scratch: &Path) -> Result<PathBuf> {
    let library = scratch.join("library");
    files::copy_tree(&toolchain.library_source(), &library)?;
    let std = library.join("std/src");
    files::copy_tree(&sources.join("added"), &std)?;
    for name in files::walk(&sources.join("patches"))? {
        patch::apply(&sources.join("patches").join(name), &std)?;
    }

    let flags = [FLAGS.map(String::from).to_vec(), hide_paths(scratch)].concat();
    let mut cargo = toolchain.cargo("build", &library.join("sysroot"));
    cargo.args(["--release", "--locked", "--target", TARGET, "--features", "compiler-builtins-mem"]);
    cargo.env("CARGO_TARGET_DIR", scratch.join("target")).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    // The second variable keeps these crates' symbols apart from the stock ones.
    cargo.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_DEFAULT_LIB_METADATA", "wentle");
    toolchain::run(&mut cargo, "build the standard library")?;

    let sysroot = scratch.join("sysroot");
    let libraries = toolchain::target_libraries(&sysroot);
    let built = scratch.join("target").join(TARGET).join("release/deps");
    for name in files::walk(&built)? {
        if name.extension().is_some_and(|extension| extension == "rlib" || extension == "rmeta") {
            files::copy(&built.join(&name), &libraries.join(&name))?;
        }
    }
    files::copy_tree(&toolchain.wasi_libc(), &libraries.join("self-contained"))?;
    Ok(sysroot)
}

/// Flags that keep `folder` and Cargo's home out of the panic messages in a module.
pub fn hide_paths(folder: &Path) -> Vec<String> {
    let cargo_home = toolchain::cargo_home();
    let hidden = cargo_home.as_deref().into_iter().chain([folder]);
    let remaps = hidden.map(|path| format!("--remap-path-prefix={}=", path.display()));
    remaps.chain(["--remap-path-scope=object".into()]).collect()
}
