//! The data folder. `docs/server.md` specifies its layout.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::cleanup;
use super::managed_dir::ManagedDir;
use crate::service::hex;

/// The file that marks a data folder, holds the version of its layout, and is locked by the server using it.
const MARKER: &str = "wentle-data-version";
const VERSION: &str = "2";
const USERS: &str = "users";
const RELEASED: &str = "released";
const MANAGED: &str = "wentle-managed";

/// In a user's folder.
const VIEWS: &str = "views";
const CHANGES: &str = "changes";
const SET_ASIDE: &str = "set-aside";

/// How much of an id its folder's name shows. A UUID fits.
const READABLE_LENGTH: usize = 40;

pub struct DataDir {
    path: PathBuf,
    pub managed: ManagedDir,
    /// The kernel releases its lock when the process ends, however that happens.
    _marker: File,
}

/// One user's part of the data folder.
pub struct UserDir {
    path: PathBuf,
    released: PathBuf,
}

impl DataDir {
    /// Takes the folder for this server alone, making it if it is missing.
    pub fn open(path: &Path) -> io::Result<Self> {
        create_private(path)?;
        let path = path.canonicalize()?;
        let marker_path = path.join(MARKER);
        if !marker_path.exists() && [USERS, RELEASED].iter().any(|name| path.join(name).exists()) {
            return Err(io::Error::other(format!("it has a `{USERS}` or `{RELEASED}` that is not Wentle's")));
        }
        let mut marker =
            File::options().read(true).write(true).create(true).truncate(false).open(marker_path)?;
        marker.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another server is using it"),
            TryLockError::Error(error) => error,
        })?;
        let mut version = String::new();
        marker.read_to_string(&mut version)?;
        match version.trim() {
            // Version 2 only adds to version 1.
            "" | "1" => marker
                .rewind()
                .and_then(|()| writeln!(marker, "{VERSION}"))
                .and_then(|()| marker.sync_all())?,
            VERSION => {}
            other => {
                let why =
                    format!("its layout is version {other:?}, and this release knows only 1 and {VERSION}");
                return Err(io::Error::other(why));
            }
        }
        // What a released sandbox has beyond its saved changes lasts no longer than it would have in memory.
        match fs::remove_dir_all(path.join(RELEASED)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => [USERS, RELEASED].iter().try_for_each(|name| create_private(&path.join(name)))?,
        }
        Ok(Self { managed: ManagedDir::open(path.join(MANAGED))?, path, _marker: marker })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn user(&self, id: &[u8]) -> UserDir {
        self.user_named(&file_name(id))
    }

    /// The user whose folder has this name.
    pub fn user_named(&self, name: &str) -> UserDir {
        let [path, released] = [USERS, RELEASED].map(|folder| self.path.join(folder).join(name));
        UserDir { path, released }
    }

    /// The names of the users' folders.
    pub fn user_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.path.join(USERS))? {
            let entry = entry?;
            names.extend(entry.path().is_dir().then(|| entry.file_name().to_string_lossy().into_owned()));
        }
        names.sort_unstable();
        Ok(names)
    }

    /// Whether a server has used this folder.
    pub fn exists(path: &Path) -> bool {
        path.join(MARKER).exists()
    }
}

impl UserDir {
    /// Prepares it for a sandbox, and removes what a killed server left unfinished. The user must have no sandbox.
    pub fn prepare(&self) -> io::Result<()> {
        create_synced(&self.path)?;
        for entry in fs::read_dir(self.folder(VIEWS)?)? {
            let entry = entry?;
            if entry.file_name() != CHANGES {
                _ = fs::remove_file(entry.path());
            }
        }
        cleanup::clean_private(&self.path)
    }

    /// One of its folders, which is made if it is missing.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.path.join(name);
        create_synced(&folder).map(|()| folder)
    }

    /// Where the changes in the user's views are saved.
    pub fn changes(&self) -> PathBuf {
        self.path.join(VIEWS).join(CHANGES)
    }

    /// Where a released sandbox's files in memory, such as those in `/tmp`, are kept until its next use.
    pub fn released(&self) -> PathBuf {
        self.released.clone()
    }

    /// Keeps a snapshot for the operator under another name, which it returns.
    pub fn set_aside(&self, snapshot: &Path) -> io::Result<PathBuf> {
        let (folder, kept) = (self.folder(SET_ASIDE)?, self.set_aside_path(snapshot)?);
        if !kept.try_exists()? {
            let copy = |_| fs::copy(snapshot, &kept).and_then(|_| File::open(&kept)?.sync_all());
            fs::hard_link(snapshot, &kept).or_else(copy)?;
            File::open(folder)?.sync_all()?;
        }
        Ok(kept)
    }

    /// Undoes [`Self::set_aside`], if that was done.
    pub fn undo_set_aside(&self, snapshot: &Path) -> io::Result<()> {
        match fs::remove_file(self.set_aside_path(snapshot)?) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// A snapshot is only ever replaced, so its time and length tell it from those before it.
    fn set_aside_path(&self, snapshot: &Path) -> io::Result<PathBuf> {
        let (kind, found) =
            (if snapshot == self.released { RELEASED } else { CHANGES }, snapshot.metadata()?);
        let name = format!("{kind}-{}.{:09}-{}", found.mtime(), found.mtime_nsec(), found.len());
        Ok(self.path.join(SET_ASIDE).join(name))
    }
}

/// Makes a folder if it is missing, so that a crash does not undo that.
pub fn create_synced(folder: &Path) -> io::Result<()> {
    match fs::create_dir(folder) {
        Ok(()) => File::open(folder.with_file_name("."))?.sync_all(),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// The start is for people; the digest is what tells users apart, also where file names ignore case.
pub fn file_name(user: &[u8]) -> String {
    let plain =
        |byte: &u8| if byte.is_ascii_alphanumeric() || *byte == b'-' { char::from(*byte) } else { '_' };
    let readable: String = user.iter().take(READABLE_LENGTH).map(plain).collect();
    let digest = hex::encode(&Sha256::digest(user)[..16]);
    format!("{}.{digest}", if readable.is_empty() { "default" } else { &readable })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_version_1_stay() {
        assert_eq!(file_name(b""), "default.e3b0c44298fc1c149afbf4c8996fb924");
        assert_eq!(file_name(b"abc"), "abc.ba7816bf8f01cfea414140de5dae2223");
        assert!(file_name(b"../\xff").starts_with("____."));
    }
}
