//! The guest modules that are part of Wentle. `build.rs` decides whether they are embedded or read from a folder.

#![allow(dead_code, reason = "each build uses one of the two constructors")]

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io, ptr, slice};

use rustix::mm::{MapFlags, ProtFlags, mmap};

/// The module that is CPython.
pub(crate) const PYTHON: &str = "python";

pub(crate) struct Bundled {
    pub name: Cow<'static, str>,
    pub wasm: Cow<'static, [u8]>,
    /// Its SHA-256, then its commands, a line each.
    pub manifest: Cow<'static, str>,
    /// A pack of the files that go with it.
    pub files: Option<&'static [u8]>,
}

impl Bundled {
    pub fn all() -> io::Result<Vec<Self>> {
        include!(concat!(env!("OUT_DIR"), "/bundled.rs"))
    }

    fn embedded(
        name: &'static str,
        wasm: &'static [u8],
        manifest: &'static str,
        files: Option<&'static [u8]>,
    ) -> Self {
        Self { name: name.into(), wasm: wasm.into(), manifest: manifest.into(), files }
    }

    fn read_all(folder: &Path, left_out: &[&str]) -> io::Result<Vec<Self>> {
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "manifest"));
        paths.retain(|path| left_out.iter().all(|name| path.file_stem() != Some(OsStr::new(name))));
        paths.sort();
        let read = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().display().to_string().into();
            let (manifest, pack) = (fs::read_to_string(path)?.into(), path.with_extension("pack"));
            let files = pack.exists().then(|| map_for_good(&pack)).transpose()?;
            Ok(Self { name, manifest, wasm: fs::read(path.with_extension("wasm"))?.into(), files })
        };
        paths.iter().map(read).collect()
    }
}

/// Maps a file until the process ends, as if it had been embedded.
pub(crate) fn map_for_good(path: &Path) -> io::Result<&'static [u8]> {
    let file = fs::File::open(path)?;
    let len = file.metadata()?.len() as usize;
    // SAFETY: the mapping is new and is never undone. Like a shared library, a pack is replaced by renaming, so its bytes stay.
    unsafe {
        let start = mmap(ptr::null_mut(), len, ProtFlags::READ, MapFlags::PRIVATE, &file, 0)?;
        Ok(slice::from_raw_parts(start.cast(), len))
    }
}
