//! A finished module, and the files that publish it.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::{files, wasm};

/// A built guest module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Guest {
    /// The module's name.
    pub name: String,
    /// The absolute path of its `.wasm` file.
    pub wasm: PathBuf,
    /// That file's SHA-256, in hex.
    pub sha256: String,
    /// The commands that it implements.
    pub commands: Vec<String>,
    /// The absolute path of the pack of files that go with it, if it is a port that has any.
    pub files: Option<PathBuf>,
}

impl Guest {
    /// Checks a module and puts it in `folder`. Files that are up to date are left untouched.
    pub(crate) fn publish(name: &str, module: &[u8], pack: Option<&[u8]>, folder: &Path) -> Result<Self> {
        let wasm = folder.join(format!("{name}.wasm"));
        let commands = wasm::commands(module).map_err(|problem| Error::invalid(&wasm, problem))?;
        let sha256 = files::sha256(module);
        let manifest: String =
            [&sha256].into_iter().chain(&commands).map(|line| format!("{line}\n")).collect();
        let files = pack.map(|pack| (wasm.with_extension("pack"), pack));
        files.iter().try_for_each(|(path, pack)| files::update(path, pack))?;
        files::update(&wasm, module)?;
        files::update(&wasm.with_extension("manifest"), manifest.as_bytes())?;
        Ok(Self { name: name.into(), wasm, sha256, commands, files: files.map(|(path, _)| path) })
    }
}
