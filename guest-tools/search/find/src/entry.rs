//! The file being visited. Its metadata is fetched only if something asks for it.

use std::cell::OnceCell;
use std::fs::{self, FileType, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileTypeExt;

use command::{Context, OsStringExt, Result, path};

use super::quoted;

pub struct Entry {
    pub path: Vec<u8>,
    /// How much of the path is the root that the walk began at.
    pub root_len: usize,
    pub depth: usize,
    /// If it is a symbolic link, it stands for its target.
    pub follow: bool,
    listed: Option<FileType>,
    metadata: OnceCell<Metadata>,
}

/// The letter that `-type` uses.
pub fn letter(kind: FileType) -> char {
    match kind {
        _ if kind.is_file() => 'f',
        _ if kind.is_dir() => 'd',
        _ if kind.is_symlink() => 'l',
        _ if kind.is_char_device() => 'c',
        _ if kind.is_block_device() => 'b',
        _ if kind.is_socket() => 's',
        _ => 'p',
    }
}

/// A file's metadata. With `follow` it is that of a link's target, unless there is none.
pub fn stat(name: &[u8], follow: bool) -> Result<Metadata> {
    let is_missing =
        |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    let target =
        follow.then(|| fs::metadata(path(name))).filter(|target| !target.as_ref().is_err_and(is_missing));
    target.unwrap_or_else(|| fs::symlink_metadata(path(name))).context(|| quoted(name))
}

impl Entry {
    pub fn new(path: Vec<u8>, root_len: usize, depth: usize, listed: Option<FileType>, follow: bool) -> Self {
        // A listing does not tell pipes from sockets.
        let listed = listed.filter(|&kind| !(follow && kind.is_symlink()) && letter(kind) != 'p');
        Self { path, root_len, depth, follow, listed, metadata: OnceCell::new() }
    }

    pub fn metadata(&self) -> Result<&Metadata> {
        if let Some(metadata) = self.metadata.get() {
            return Ok(metadata);
        }
        stat(&self.path, self.follow).map(|metadata| self.metadata.get_or_init(|| metadata))
    }

    /// Its type's letter.
    pub fn kind(&self) -> Result<char> {
        Ok(letter(self.listed.map_or_else(|| self.metadata().map(Metadata::file_type), Ok)?))
    }

    pub fn link_target(&self) -> Result<Option<Vec<u8>>> {
        let target =
            (self.kind()? == 'l').then(|| fs::read_link(path(&self.path)).context(|| quoted(&self.path)));
        Ok(target.transpose()?.map(|target| target.into_os_string().into_vec()))
    }

    /// The path before and after the slash that starts its last component. That keeps any trailing slashes.
    pub fn split(&self) -> (Option<&[u8]>, &[u8]) {
        match posix_fs::names::trim_slashes(&self.path).iter().rposition(|&byte| byte == b'/') {
            Some(_) if self.path == b"/" => (Some(b""), &self.path),
            Some(slash) => (Some(&self.path[..slash]), &self.path[slash + 1..]),
            None => (None, &self.path),
        }
    }
}
