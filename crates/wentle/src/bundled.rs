//! The guest modules that are part of Wentle. `build.rs` decides whether they are embedded or read from a folder.

#![allow(dead_code, reason = "each build uses one of the two constructors")]

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

pub(crate) struct Bundled {
    pub name: Cow<'static, str>,
    pub wasm: Cow<'static, [u8]>,
    /// Its SHA-256, then its commands, a line each.
    pub manifest: Cow<'static, str>,
}

impl Bundled {
    pub fn all() -> io::Result<Vec<Self>> {
        include!(concat!(env!("OUT_DIR"), "/bundled.rs"))
    }

    fn embedded(name: &'static str, wasm: &'static [u8], manifest: &'static str) -> Self {
        Self { name: name.into(), wasm: wasm.into(), manifest: manifest.into() }
    }

    fn read_all(folder: &Path) -> io::Result<Vec<Self>> {
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "manifest"));
        paths.sort();
        let read = |path: &std::path::PathBuf| {
            let name = path.file_stem().unwrap_or_default().display().to_string().into();
            let manifest = fs::read_to_string(path)?.into();
            Ok(Self { name, manifest, wasm: fs::read(path.with_extension("wasm"))?.into() })
        };
        paths.iter().map(read).collect()
    }
}
