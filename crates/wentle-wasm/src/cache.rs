//! Compiled modules on disk.
//!
//! An entry is native code that gets mapped and run, so it is used only from a folder that no other user can write
//! to, and only if it is intact. Hashing it at every start would take longer than the start. So a seal beside it
//! holds its hash, length and modification time, and the hash is checked only if the other two have changed.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// How many versions of one module are kept, for the other releases of Wentle that a user may run.
const VERSIONS_KEPT: usize = 4;

/// The folders that hold compiled modules. Entries are read from any, and written to the first that allows it.
#[derive(Clone, Debug)]
pub struct Cache {
    folders: Vec<PathBuf>,
}

impl Cache {
    /// A cache in these folders. With none, modules are compiled in every process.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders }
    }

    /// `$WENTLE_CACHE_DIR` or else the user's cache folder; failing that, a private temporary folder.
    pub fn for_user() -> Self {
        Self::new(user_folders().take(1).chain(temporary_folder(&std::env::temp_dir())).collect())
    }

    /// Every folder that [`Self::for_user`] would choose if some of this process's variables were unset.
    pub fn usual_folders() -> impl Iterator<Item = PathBuf> {
        let temporary = [std::env::temp_dir(), "/tmp".into()];
        user_folders().chain(temporary.into_iter().filter_map(|parent| temporary_folder(&parent)))
    }

    /// Its folders, which no guest may be allowed to write to.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Opens an intact entry.
    pub(crate) fn open(&self, name: &str, key: &str) -> Option<File> {
        let trusted = self.folders.iter().filter(|folder| is_private(folder));
        trusted.into_iter().find_map(|folder| open_sealed(&entry_path(folder, name, key)).ok())
    }

    /// Takes the right to write a module's entries, waiting for any other process that has it.
    pub(crate) fn lock(&self, name: &str) -> Option<Writer> {
        self.folders.iter().find_map(|folder| {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(folder)
                .ok()
                .filter(|()| is_private(folder))?;
            let lock = File::create(folder.join(format!("{name}.lock"))).ok()?;
            lock.lock().ok()?;
            Some(Writer { folder: folder.clone(), _lock: lock })
        })
    }
}

/// The folders that the environment names, best first.
fn user_folders() -> impl Iterator<Item = PathBuf> {
    let places =
        [("WENTLE_CACHE_DIR", None), ("XDG_CACHE_HOME", Some("wentle")), ("HOME", Some(".cache/wentle"))];
    places.into_iter().filter_map(|(variable, below)| {
        let mut folder = std::path::absolute(std::env::var_os(variable)?).ok()?;
        folder.extend(below);
        Some(folder)
    })
}

fn temporary_folder(parent: &Path) -> Option<PathBuf> {
    std::path::absolute(parent.join(format!("wentle-cache-{}", geteuid().as_raw()))).ok()
}

pub(crate) struct Writer {
    folder: PathBuf,
    _lock: File,
}

impl Writer {
    pub fn store(&self, name: &str, key: &str, code: &[u8]) -> io::Result<File> {
        let path = entry_path(&self.folder, name, key);
        let file = self.replace(&path, code)?;
        self.replace(
            &path.with_extension("seal"),
            format!("{} {:x}", stamp(&file)?, Sha256::digest(code)).as_bytes(),
        )?;
        self.prune(name)?;
        File::open(path)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<File> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        // An image may be built by root and run by another user.
        file.as_file().set_permissions(fs::Permissions::from_mode(0o644))?;
        file.as_file().sync_data()?;
        Ok(file.persist(path)?)
    }

    fn prune(&self, name: &str) -> io::Result<()> {
        let is_version = |path: &PathBuf| {
            let stem =
                path.file_name().and_then(|file| file.to_str()?.strip_suffix(".cwasm")?.rsplit_once('-'));
            stem.is_some_and(|(own, _)| own == name)
        };
        let mut versions: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().map(|it| it.path()).filter(is_version).collect();
        versions.sort_by_cached_key(|path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok());
        for path in versions.iter().rev().skip(VERSIONS_KEPT) {
            fs::remove_file(path)?;
            _ = fs::remove_file(path.with_extension("seal"));
        }
        Ok(())
    }
}

fn entry_path(folder: &Path, name: &str, key: &str) -> PathBuf {
    folder.join(format!("{name}-{key}.cwasm"))
}

fn is_trusted(metadata: &fs::Metadata) -> bool {
    [0, geteuid().as_raw()].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
}

fn is_private(folder: &Path) -> bool {
    fs::metadata(folder).is_ok_and(|metadata| is_trusted(&metadata))
}

fn stamp(file: &File) -> io::Result<String> {
    let metadata = file.metadata()?;
    Ok(format!("{} {}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
}

fn open_sealed(path: &Path) -> io::Result<File> {
    let (mut file, seal) = (File::open(path)?, fs::read_to_string(path.with_extension("seal"))?);
    let (sealed_stamp, hash) = seal.rsplit_once(' ').ok_or(io::ErrorKind::InvalidData)?;
    if !is_trusted(&file.metadata()?) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    if stamp(&file)? != sealed_stamp {
        let mut code = Vec::new();
        file.read_to_end(&mut code)?;
        if format!("{:x}", Sha256::digest(code)) != hash {
            return Err(io::ErrorKind::InvalidData.into());
        }
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;
    use std::time::UNIX_EPOCH;

    use super::*;

    fn filled() -> (tempfile::TempDir, Cache, File) {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(vec!["/dev/null/unwritable".into(), root.path().join("cache")]);
        cache.lock("shell").unwrap().store("shell", "k", b"native code").unwrap();
        let entry = File::options().write(true).open(root.path().join("cache/shell-k.cwasm")).unwrap();
        (root, cache, entry)
    }

    #[test]
    fn an_entry_survives_a_copy_that_changes_its_time() {
        let (_root, cache, entry) = filled();
        entry.set_modified(UNIX_EPOCH).unwrap();
        assert!(cache.open("shell", "k").is_some());
    }

    #[test]
    fn a_changed_entry_is_not_used() {
        let (_root, cache, entry) = filled();
        entry.write_all_at(b"x", 3).unwrap();
        entry.set_modified(UNIX_EPOCH).unwrap();
        assert!(cache.open("shell", "k").is_none());
    }

    #[test]
    fn a_folder_that_others_can_write_to_is_not_used() {
        let (root, cache, _entry) = filled();
        fs::set_permissions(root.path().join("cache"), fs::Permissions::from_mode(0o777)).unwrap();
        assert!(cache.open("shell", "k").is_none());
        assert!(cache.lock("shell").is_none());
    }
}
