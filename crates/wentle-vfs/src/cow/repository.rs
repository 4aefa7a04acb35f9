//! The little that a patch needs to know of the git repository in which it will be applied. Nothing is written.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use memchr::{memchr2, memmem};
use wentle_abi::fs::Timestamp;

use crate::memory::BlobId;
use crate::path;

pub(super) struct Repository {
    top: PathBuf,
    /// The mounted folder's path from `top`.
    pub(super) prefix: Vec<u8>,
    git_dir: PathBuf,
    /// What linked work trees share.
    common_dir: PathBuf,
    index: OnceCell<Vec<u8>>,
}

/// What git does to a file's bytes before it compares them with a patch.
#[derive(PartialEq, Eq)]
pub(super) enum Conversion {
    None,
    Ident,
    /// The `clean` command of the filter with this name.
    Filter(Vec<u8>),
    Encoding,
}

impl Repository {
    /// The one whose work tree holds `folder`. As git does, this looks no further than the folder's file system.
    pub(super) fn around(folder: &Path) -> Option<Self> {
        let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
        let own_device = device(folder);
        folder.ancestors().take_while(|top| device(top) == own_device).find_map(|top| {
            let git_dir = follow(&top.join(".git"), "gitdir: ").unwrap_or_else(|| top.join(".git"));
            git_dir.join("HEAD").symlink_metadata().ok()?;
            Some(Self {
                top: top.into(),
                prefix: folder.strip_prefix(top).ok()?.as_os_str().as_bytes().into(),
                common_dir: follow(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone()),
                git_dir,
                index: OnceCell::new(),
            })
        })
    }

    /// Whether the index may have been written since `time`, as `git add` and `git commit` do.
    pub(super) fn has_staged_since(&self, time: Timestamp) -> bool {
        // A file's times come from a clock that lags a little.
        self.git_dir
            .join("index")
            .metadata()
            .is_ok_and(|index| index.mtime() >= time.seconds.saturating_sub(1))
    }

    /// Whether the object is in a file of its own, as a new one is.
    pub(super) fn has_loose(&self, id: &BlobId) -> bool {
        let name = hex(id);
        self.common_dir.join("objects").join(&name[..2]).join(&name[2..]).exists()
    }

    /// Whether the index has `id` at a path of the mounted folder. Its version 4 shortens paths, and never matches.
    pub(super) fn index_has(&self, path: &[u8], id: &BlobId) -> bool {
        let index = self.index.get_or_init(|| read(&self.git_dir.join("index")).unwrap_or_default());
        let name = [&path::join(&self.prefix, path)[..], b"\0"].concat();
        // Two bytes of flags lie between them.
        memmem::find_iter(index, id)
            .any(|at| index.get(at + id.len() + 2..).is_some_and(|it| it.starts_with(&name)))
    }

    /// The attributes that apply to the entries of `dir`, a path of the mounted folder.
    pub(super) fn attributes_in(&self, dir: &[u8]) -> Attributes {
        let (mut search, mut names) = (Search::default(), MetadataCollection::default());
        let mut add = |file: PathBuf, top: Option<&Path>, has_macros| {
            if let Some(text) = read(&file) {
                _ = search.add_patterns_buffer(&text, file, top, &mut names, has_macros);
            }
        };
        let dir = self.top.join(OsStr::from_bytes(&path::join(&self.prefix, dir)));
        let folders: Vec<_> = dir.ancestors().take_while(|folder| folder.starts_with(&self.top)).collect();
        for folder in folders.into_iter().rev() {
            add(folder.join(".gitattributes"), Some(&self.top), folder == self.top);
        }
        add(self.common_dir.join("info/attributes"), None, true);
        Attributes { search, names, prefix: self.prefix.clone() }
    }
}

pub(super) struct Attributes {
    search: Search,
    names: MetadataCollection,
    prefix: Vec<u8>,
}

impl Attributes {
    pub(super) fn conversion(&self, path: &[u8]) -> Conversion {
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, ["ident", "filter", "working-tree-encoding"]);
        let path = path::join(&self.prefix, path);
        self.search.pattern_matching_relative_path(
            path.as_slice().into(),
            Case::Sensitive,
            Some(false),
            &mut outcome,
        );
        match *Vec::from_iter(outcome.iter_selected().map(|found| found.assignment.state)) {
            [_, _, StateRef::Value(_)] => Conversion::Encoding,
            [_, StateRef::Value(name), _] => Conversion::Filter(name.as_bstr().to_vec()),
            [StateRef::Set, ..] => Conversion::Ident,
            _ => Conversion::None,
        }
    }
}

/// The contents of a regular file. Git follows no link to these either.
fn read(file: &Path) -> Option<Vec<u8>> {
    file.symlink_metadata().ok()?.is_file().then(|| fs::read(file).ok())?
}

/// The folder that a file of one line points to.
fn follow(file: &Path, label: &str) -> Option<PathBuf> {
    Some(file.parent()?.join(OsStr::from_bytes(read(file)?.strip_prefix(label.as_bytes())?.trim_ascii_end())))
}

pub(super) fn hex(id: &BlobId) -> String {
    let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Turns each `$Id: ... $` into `$Id$`, as git stores it.
pub(super) fn without_idents(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let Some(at) = memmem::find(text, b"$Id:") {
        let (before, rest) = text.split_at(at + "$Id".len());
        plain.extend(before);
        text = match memchr2(b'$', b'\n', rest).filter(|&end| rest[end] == b'$') {
            Some(end) => {
                plain.push(b'$');
                &rest[end + 1..]
            }
            None => rest,
        };
    }
    plain.extend(text);
    plain
}

/// Undoes what git itself may do to a text as it writes the file.
pub(super) fn without_conversions(text: &[u8]) -> Vec<u8> {
    let mut plain = without_idents(text);
    plain.dedup_by(|next, last| (*last, *next) == (b'\r', b'\n') && std::mem::replace(last, b'\n') == b'\r');
    plain
}
