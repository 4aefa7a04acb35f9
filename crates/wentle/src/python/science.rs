//! The science build: a pack of Python's files that also holds its interpreter.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use wentle_pack::{MAGIC, Pack};
use wentle_wasm::Module;

use super::{Python, host_error};
use crate::bundled::{PYTHON, map_for_good};
use crate::image::Package;
use crate::runtime::module_error;
use crate::{Error, Result, Runtime, WasmCommand};

const INTERPRETER: &str = "usr/libexec/python.wasm";
/// The interpreter's SHA-256, then its commands, a line each.
const MANIFEST: &str = "usr/libexec/python.manifest";

pub fn is_pack(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

pub fn load(runtime: &Runtime, path: &Path) -> Result<Python> {
    let invalid = |problem: &str| Error::InvalidInput(format!("{} {problem}", path.display()));
    let bytes = map_for_good(path).map_err(|cause| host_error(path, cause))?;
    let pack = Pack::checked(bytes).ok_or_else(|| invalid("is damaged or cut short"))?;
    let read = |file: &str| {
        let entry = file.split('/').try_fold(pack.root(), |dir, name| dir.child(name.as_bytes()));
        entry
            .map(|it| it.contents())
            .ok_or_else(|| invalid(&format!("is not a science build: it has no {file}")))
    };
    let (wasm, manifest) = (read(INTERPRETER)?, String::from_utf8_lossy(read(MANIFEST)?));
    let mut lines = manifest.lines();
    let module = Module::optional(&runtime.0.engine, "science", wasm, lines.next().unwrap_or_default())
        .map_err(|error| module_error(&path.to_string_lossy(), &error))?;

    let commands = lines.map(String::from).collect();
    let package = Package { name: PYTHON.into(), module, commands, files: Some(pack) };
    let system = runtime.system_with_python(Some(&package));
    Ok(Python {
        interpreter: WasmCommand(package.module),
        system,
        library: None,
        zip_alias: None,
        is_science: true,
    })
}
