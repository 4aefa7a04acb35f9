//! The files as they were before a Git diff, which its renames and copies start from in whatever order they come.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::OsStringExt;
use memchr::memmem;

use super::store::LINK_MODE;

/// A file's contents, or a link's target.
#[derive(Clone, Default)]
pub struct Original {
    pub text: Vec<u8>,
    /// `None` if there was no such file.
    pub mode: Option<u32>,
    /// Whether another file has taken its name.
    pub is_displaced: bool,
}

impl Original {
    pub fn read(path: &Path) -> io::Result<Self> {
        let (text, mode) = match path.symlink_metadata() {
            Err(_) => return Ok(Self::default()),
            Ok(found) if found.is_symlink() => (fs::read_link(path)?.into_os_string().into_vec(), LINK_MODE),
            Ok(found) => (fs::read(path)?, found.mode()),
        };
        Ok(Self { text, mode: Some(mode), is_displaced: false })
    }
}

pub struct Originals {
    are_needed: bool,
    by_path: HashMap<PathBuf, Original>,
}

impl Originals {
    pub fn for_patch(patch: &[u8]) -> Self {
        let are_needed =
            ["rename from ", "copy from "].iter().any(|line| memmem::find(patch, line.as_bytes()).is_some());
        Self { are_needed, by_path: HashMap::new() }
    }

    /// Remembers a file that is about to be changed, or to be displaced by another.
    pub fn keep(&mut self, path: &Path, is_displaced: bool) {
        if self.are_needed
            && !self.by_path.contains_key(path)
            && let Ok(original @ Original { mode: Some(_), .. }) = Original::read(path)
        {
            self.by_path.insert(path.into(), Original { is_displaced, ..original });
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Original> {
        self.by_path.get(path)
    }

    /// In a series of commits, each starts from the result of the one before.
    pub fn start_commit(&mut self) {
        self.by_path.clear();
    }
}
