//! The entries of a folder and of a tree.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::Result;
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// What a name stands for once links are followed. All that is no directory counts as a file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Directory,
}

/// Which kinds a search wants.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wanted {
    File,
    Directory,
    Any,
}

impl Wanted {
    pub fn includes(self, kind: Kind) -> bool {
        matches!((self, kind), (Self::Any, _) | (Self::File, Kind::File) | (Self::Directory, Kind::Directory))
    }
}

/// What replies say of a file.
#[derive(Serialize)]
pub struct FileInfo {
    #[serde(rename = "type")]
    kind: Kind,
    size: u64,
    modified: f64,
}

pub struct Entry {
    pub path: PathBuf,
    /// With U+FFFD for what is not UTF-8, as `relative` is.
    pub name: String,
    /// Its path below the root of the walk.
    pub relative: String,
    pub kind: Kind,
    /// What it is itself, a link not being followed.
    pub own_type: FileType,
}

impl Entry {
    fn new(folder: &Path, prefix: &str, name: OsString, own_type: FileType) -> Self {
        let (path, name) = (folder.join(&name), name.to_string_lossy().into_owned());
        let is_directory = own_type.is_dir() || (own_type.is_symlink() && path.is_dir());
        let kind = if is_directory { Kind::Directory } else { Kind::File };
        Self { path, relative: format!("{prefix}{name}"), name, kind, own_type }
    }

    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('.')
    }

    /// Whether it has contents that end, unlike a named pipe or a device.
    pub fn is_regular(&self) -> bool {
        self.own_type.is_file() || (self.own_type.is_symlink() && self.path.is_file())
    }

    /// `None` for a link that leads nowhere.
    pub fn facts(&self) -> Option<FileInfo> {
        let found = fs::metadata(&self.path).ok()?;
        let modified = found.mtime() as f64 + found.mtime_nsec() as f64 * 1e-9;
        Some(FileInfo { kind: self.kind, size: found.len(), modified })
    }

    /// What is in it, if it is a directory.
    pub fn children(&self) -> io::Result<Vec<Self>> {
        entries(&self.path, &format!("{}/", self.relative))
    }
}

/// What is in a folder, in the order of the names.
pub fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    entries(folder, "")
}

fn entries(folder: &Path, prefix: &str) -> io::Result<Vec<Entry>> {
    let mut names = command::list_directory(folder)?;
    names.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(names.into_iter().map(|(name, own_type)| Entry::new(folder, prefix, name, own_type)).collect())
}

/// Yields a folder's entries, and then those below each of its folders in turn. Links are never entered.
pub struct Walk<F> {
    current: std::vec::IntoIter<Entry>,
    /// The next to be entered is last.
    pending: Vec<(PathBuf, String)>,
    admit: F,
    /// The folders that could not be listed, and were passed over.
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

impl<F: FnMut(&Entry) -> bool> Walk<F> {
    /// What `admit` turns down is neither yielded nor entered.
    pub fn new(root: &Path, admit: F) -> Result<Self> {
        let mut walk =
            Self { current: Default::default(), pending: Vec::new(), admit, unreadable: Vec::new() };
        walk.enter(list(root).map_err(Refusal::at(root))?);
        Ok(walk)
    }

    fn enter(&mut self, mut entries: Vec<Entry>) {
        entries.retain(&mut self.admit);
        let folders = entries.iter().rev().filter(|entry| entry.own_type.is_dir());
        self.pending.extend(folders.map(|entry| (entry.path.clone(), format!("{}/", entry.relative))));
        self.current = entries.into_iter();
    }
}

impl<F: FnMut(&Entry) -> bool> Iterator for Walk<F> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.current.next() {
                return Some(entry);
            }
            let (folder, prefix) = self.pending.pop()?;
            match entries(&folder, &prefix) {
                Ok(entries) => self.enter(entries),
                Err(error) => self.unreadable.push((folder, error)),
            }
        }
    }
}
