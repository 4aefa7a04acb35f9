//! Compiled modules on disk.
//!
//! An entry is native code that gets mapped and run, so it is used only from a folder that no other user can write
//! to, and only if it is intact. Its checksum is in a file beside it. Reading all of an entry at every start would
//! slow the start, so that file also records the last check: its text names the entry's inode and change time, which
//! no write or copy can preserve, and its own time says when that was. Only damage beneath the file system leaves
//! those alone, and for that a check expires.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::process::geteuid;
use tempfile::NamedTempFile;

/// How many versions of one module are kept, for the other releases of Wentle that a user may run.
const VERSIONS_KEPT: usize = 4;

/// The extension of an entry's checksum file.
const CHECKSUM_EXTENSION: &str = "crc";

/// How long an entry that has not changed is used without another check.
const CHECK_INTERVAL: Duration = Duration::from_secs(60);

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
        trusted.into_iter().find_map(|folder| open_checked(&entry_path(folder, name, key)).ok())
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
        let file = replace(&path, code)?;
        file.sync_data()?;
        write_checksum_file(&path, &file.metadata()?, crc32fast::hash(code))?;
        self.prune(name)?;
        File::open(path)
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
            _ = fs::remove_file(path.with_extension(CHECKSUM_EXTENSION));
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

/// A crash may leave the file short, which the checksum finds.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = NamedTempFile::new_in(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    file.write_all(bytes)?;
    // An image may be built by root and run by another user.
    file.as_file().set_permissions(fs::Permissions::from_mode(0o644))?;
    Ok(file.persist(path)?)
}

fn identity(entry: &fs::Metadata) -> String {
    format!("{} {} {}.{}", entry.ino(), entry.len(), entry.ctime(), entry.ctime_nsec())
}

fn write_checksum_file(path: &Path, entry: &fs::Metadata, checksum: u32) -> io::Result<()> {
    replace(
        &path.with_extension(CHECKSUM_EXTENSION),
        format!("{} {checksum:08x}", identity(entry)).as_bytes(),
    )
    .map(drop)
}

fn checksum(file: &File) -> io::Result<u32> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(64 << 10, file), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
    Ok(hasher.finalize())
}

fn open_checked(path: &Path) -> io::Result<File> {
    let (file, checksum_file) = (File::open(path)?, File::open(path.with_extension(CHECKSUM_EXTENSION))?);
    let (entry, check, text) =
        (file.metadata()?, checksum_file.metadata()?, io::read_to_string(&checksum_file)?);
    if !is_trusted(&entry) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let (recorded_identity, recorded_checksum) = text.rsplit_once(' ').ok_or(io::ErrorKind::InvalidData)?;
    let is_same_file = identity(&entry) == recorded_identity;
    // A write in the same tick of the clock as the check would not have moved the change time.
    let was_settled = (entry.ctime(), entry.ctime_nsec()) < (check.mtime(), check.mtime_nsec());
    if is_same_file && was_settled && check.modified()?.elapsed().is_ok_and(|age| age < CHECK_INTERVAL) {
        return Ok(file);
    }
    let checksum = checksum(&file)?;
    if format!("{checksum:08x}") != recorded_checksum {
        return Err(io::ErrorKind::InvalidData.into());
    }
    // In a cache that cannot be written, each start checks again.
    _ = if is_same_file {
        checksum_file.set_modified(SystemTime::now())
    } else {
        write_checksum_file(path, &entry, checksum)
    };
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
    fn a_changed_entry_is_not_used_even_with_its_length_and_time_intact() {
        let (_root, cache, entry) = filled();
        let modified = entry.metadata().unwrap().modified().unwrap();
        entry.write_all_at(b"x", 3).unwrap();
        entry.set_modified(modified).unwrap();
        assert!(cache.open("shell", "k").is_none());
    }

    #[test]
    fn damage_beneath_the_file_system_is_found_once_the_check_has_expired() {
        let (root, cache, entry) = filled();
        let path = root.path().join("cache/shell-k.cwasm");
        write_checksum_file(&path, &entry.metadata().unwrap(), crc32fast::hash(b"what was written")).unwrap();
        let checksum_file = File::open(path.with_extension(CHECKSUM_EXTENSION)).unwrap();
        checksum_file.set_modified(SystemTime::now() - CHECK_INTERVAL).unwrap();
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
