//! Built modules, kept for every checkout of one user.
//!
//! An entry is one file, named by the key of its inputs. Its first line is a checksum of the key and the rest. Then
//! each module has a line `LENGTH NAME`, followed by its bytes.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::process::geteuid;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

const ENTRIES_KEPT: usize = 15;

/// The bytes of each module, by its name.
pub type Modules = std::collections::BTreeMap<String, Vec<u8>>;

/// Where this user's built guests are kept. It is inside the module cache, which sandboxes cannot reach.
pub fn cache_folder() -> Option<PathBuf> {
    let places = [("WENTLE_CACHE_DIR", ""), ("XDG_CACHE_HOME", "wentle"), ("HOME", ".cache/wentle")];
    places.into_iter().find_map(|(variable, below)| {
        // A build script runs in its package's folder, where a relative path would mean something else.
        let folder = PathBuf::from(std::env::var_os(variable)?);
        folder.is_absolute().then(|| folder.join(below).join("guests"))
    })
}

/// Returns the modules for `key`, if their entry is intact and no other user could have written it.
pub fn load(folder: &Path, key: &str) -> Option<Modules> {
    is_private(folder).then_some(())?;
    let (mut file, mut entry) = (File::open(folder.join(key)).ok()?, Vec::new());
    file.read_to_end(&mut entry).ok()?;
    let mut rest = entry.as_slice();
    if take_line(&mut rest)? != checksum(key, rest) {
        return None;
    }
    let mut modules = Modules::new();
    while !rest.is_empty() {
        let (len, name) = take_line(&mut rest)?.split_once(' ')?;
        modules.insert(name.into(), rest.split_off(..len.parse::<usize>().ok()?)?.into());
    }
    // The time orders the entries for removal. A read-only cache still serves.
    _ = file.set_modified(SystemTime::now());
    Some(modules)
}

/// Adds an entry, if it can: a build is no worse for a cache that cannot be written.
pub fn store_or_warn(folder: &Path, key: &str, modules: &Modules) {
    if let Err(error) = store(folder, key, modules) {
        eprintln!("warning: cannot keep the guests in {}: {error}", folder.display());
    }
}

/// This may also create the module cache, which is passed over unless it is private.
pub fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Adds an entry in one step, and removes those that were used longest ago.
fn store(folder: &Path, key: &str, modules: &Modules) -> io::Result<()> {
    create_private(folder)?;
    if !is_private(folder) {
        return Err(io::Error::other("other users can write there"));
    }
    let mut body = Vec::new();
    for (name, bytes) in modules {
        writeln!(body, "{} {name}", bytes.len())?;
        body.extend(bytes);
    }
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", checksum(key, &body))?;
    draft.write_all(&body)?;
    draft.persist(folder.join(key))?;

    // A draft that a crash left behind ages out like an entry.
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
    for entry in entries.iter().rev().skip(ENTRIES_KEPT) {
        // Another build may have removed it already.
        _ = fs::remove_file(entry.path());
    }
    Ok(())
}

fn checksum(key: &str, body: &[u8]) -> String {
    format!("{:x}", Sha256::new().chain_update(key).chain_update(body).finalize())
}

fn take_line<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let end = bytes.iter().position(|byte| *byte == b'\n')?;
    str::from_utf8(&bytes.split_off(..=end)?[..end]).ok()
}

/// Whether only this user and root can write to the folder, and to the module cache around it.
fn is_private(folder: &Path) -> bool {
    let is_trusted = |it: fs::Metadata| [0, geteuid().as_raw()].contains(&it.uid()) && it.mode() & 0o022 == 0;
    folder.ancestors().take(2).all(|folder| fs::metadata(folder).is_ok_and(is_trusted))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use tempfile::TempDir;

    use super::*;

    fn modules() -> Modules {
        Modules::from([
            ("a".into(), b"1 b\n\0".into()),
            ("b".into(), Vec::new()),
            ("c".into(), b"\xff".into()),
        ])
    }

    /// A cache with one entry, called `key`.
    fn cache() -> (TempDir, PathBuf) {
        let home = TempDir::new().unwrap();
        let folder = home.path().join("wentle/guests");
        store(&folder, "key", &modules()).unwrap();
        (home, folder)
    }

    #[test]
    fn an_entry_serves_only_its_own_key() {
        let (_home, folder) = cache();
        assert_eq!(load(&folder, "key"), Some(modules()));
        assert_eq!(load(&folder, "other"), None);
        fs::rename(folder.join("key"), folder.join("other")).unwrap();
        assert_eq!(load(&folder, "other"), None);
    }

    #[test]
    fn a_short_or_damaged_entry_is_not_used_and_can_be_replaced() {
        let (_home, folder) = cache();
        let entry = fs::read(folder.join("key")).unwrap();
        for index in 0..entry.len() {
            let mut damaged = entry.clone();
            damaged[index] ^= 1;
            for bytes in [&entry[..index], &damaged] {
                fs::write(folder.join("key"), bytes).unwrap();
                assert_eq!(load(&folder, "key"), None, "at byte {index}");
            }
        }
        store(&folder, "key", &modules()).unwrap();
        assert_eq!(load(&folder, "key"), Some(modules()));
    }

    #[test]
    fn a_folder_that_others_can_write_to_is_not_used() {
        for level in 0..2 {
            let (_home, folder) = cache();
            let shared = folder.ancestors().nth(level).unwrap();
            fs::set_permissions(shared, fs::Permissions::from_mode(0o770)).unwrap();
            assert_eq!(load(&folder, "key"), None);
            assert!(store(&folder, "key", &modules()).is_err());
        }
    }

    #[test]
    fn the_entries_used_longest_ago_are_removed() {
        let (_home, folder) = cache();
        let age = |key: &str, seconds| {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            File::open(folder.join(key)).unwrap().set_modified(time).unwrap();
        };
        age("key", 0);
        for index in 1..ENTRIES_KEPT as u64 {
            store(&folder, &index.to_string(), &modules()).unwrap();
            age(&index.to_string(), index);
        }
        load(&folder, "key").unwrap();
        store(&folder, "new", &modules()).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), ENTRIES_KEPT);
        assert_eq!(
            ["1", "2", "key", "new"].map(|key| load(&folder, key).is_some()),
            [false, true, true, true]
        );
    }
}
