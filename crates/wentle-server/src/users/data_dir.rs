//! The data folder. `docs/server.md` specifies its layout.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{hex, tidy};

/// The file that marks a data folder, holds the version of its layout, and is locked by the server using it.
const MARKER: &str = "wentle-data-version";
const VERSION: &str = "1";
const USERS: &str = "users";
const RELEASED: &str = "released";

/// How much of an id its folder's name shows. A UUID fits.
const READABLE_LENGTH: usize = 40;

pub struct DataDir {
    path: PathBuf,
    /// The kernel lifts its lock when the process ends, however that happens.
    _marker: File,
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
        let mut marker = File::options().read(true).append(true).create(true).open(marker_path)?;
        marker.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another server is using it"),
            TryLockError::Error(error) => error,
        })?;
        let mut version = String::new();
        marker.read_to_string(&mut version)?;
        match version.trim() {
            "" => writeln!(marker, "{VERSION}").and_then(|()| marker.sync_all())?,
            VERSION => {}
            other => {
                let why = format!("its layout is version {other:?}, and this release knows only {VERSION}");
                return Err(io::Error::other(why));
            }
        }
        match fs::remove_dir_all(path.join(RELEASED)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => [USERS, RELEASED].iter().try_for_each(|name| create_private(&path.join(name)))?,
        }
        Ok(Self { path, _marker: marker })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// One of a user's folders, which is made if it is missing.
    pub fn folder(&self, user: &[u8], name: &str) -> io::Result<PathBuf> {
        let folder = self.path.join(USERS).join(file_name(user)).join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    }

    /// Readies a user's folders for a sandbox. The user must have none meanwhile.
    pub fn tidy(&self, user: &[u8]) -> io::Result<()> {
        tidy::private(&self.path.join(USERS).join(file_name(user)))
    }

    /// Where a released sandbox's other files, such as those in `/tmp`, wait for its user.
    pub fn snapshot(&self, user: &[u8]) -> PathBuf {
        self.path.join(RELEASED).join(file_name(user))
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// The start is for people; the digest is what tells users apart, also where file names ignore case.
fn file_name(user: &[u8]) -> String {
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
