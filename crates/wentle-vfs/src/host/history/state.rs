//! What a survey of a git directory rests on, as far as names and times tell.

use std::collections::{BTreeMap, BTreeSet};

use wentle_abi::Errno;
use wentle_abi::fs::FileType;

use crate::host::HostDir;
use crate::memory::Version;
use crate::{Result, path};

/// The files that say where the work trees are.
const SETTINGS: [&[u8]; 3] = [b"config", b"config.worktree", b"gitdir"];

/// Which directory it is, and which index it has: cheap enough to take for every path that leads there.
#[derive(PartialEq, Eq)]
pub(super) struct Stamp(Option<u64>, Option<Version>);

impl Stamp {
    pub(super) fn of(dir: &HostDir, git_dir: &[u8]) -> Self {
        let index = dir.stat(&path::join(git_dir, b"index"));
        Self(dir.stat(git_dir).ok().map(|stat| stat.ino), index.ok().as_ref().map(Version::from))
    }
}

/// The files of a git directory and of its submodules, by their paths in it.
#[derive(Default, PartialEq, Eq)]
pub(super) struct State {
    /// Loose objects, and packs that have their index. What is under such a name never changes.
    pub(super) objects: BTreeSet<Vec<u8>>,
    indexes: BTreeMap<Vec<u8>, Version>,
    settings: BTreeMap<Vec<u8>, Version>,
}

impl State {
    pub(super) fn of(dir: &HostDir, git_dir: &[u8]) -> Result<Self> {
        let (mut state, mut pending) = (Self::default(), vec![Vec::new()]);
        while let Some(folder) = pending.pop() {
            let whole = if folder.is_empty() { git_dir.to_vec() } else { path::join(git_dir, &folder) };
            for entry in unless_gone(dir.list(&whole))?.unwrap_or_default() {
                let inside = path::join(&folder, &entry.name);
                let version = |name: &[u8]| {
                    unless_gone(dir.stat(&path::join(&whole, name)).map(|stat| Version::from(&stat)))
                };
                if is_unfinished_object(&inside) {
                    continue;
                }
                if entry.file_type == FileType::Directory {
                    pending.push(inside);
                } else if is_object(&inside) {
                    let stem = entry.name.strip_suffix(b".pack");
                    if stem
                        .map_or(Ok(true), |stem| version(&[stem, b".idx"].concat()).map(|it| it.is_some()))?
                    {
                        state.objects.insert(inside);
                    }
                } else if entry.name == b"index" {
                    state.indexes.extend(version(&entry.name)?.map(|version| (inside, version)));
                } else if SETTINGS.contains(&entry.name.as_slice()) {
                    state.settings.extend(version(&entry.name)?.map(|version| (inside, version)));
                }
            }
        }
        Ok(state)
    }

    /// Whether it has no object and no index that `older` lacked.
    pub(super) fn adds_nothing_to(&self, older: &Self) -> bool {
        self.objects.is_subset(&older.objects) && is_part(&self.indexes, &older.indexes)
    }

    pub(super) fn has_no_settings_beyond(&self, older: &Self) -> bool {
        is_part(&self.settings, &older.settings)
    }
}

fn is_part(part: &BTreeMap<Vec<u8>, Version>, whole: &BTreeMap<Vec<u8>, Version>) -> bool {
    part.iter().all(|(path, version)| whole.get(path) == Some(version))
}

/// The host's git may be at work.
fn unless_gone<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Errno::ENOENT) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Whether a path in a git directory is that of a loose object or a pack.
pub(super) fn is_object(path: &[u8]) -> bool {
    let (folder, name) = path::split(path);
    let (store, folder) = path::split(folder);
    let is_hex = |text: &[u8]| text.iter().all(u8::is_ascii_hexdigit);
    path::split(store).1 == b"objects"
        && (folder.len() == 2 && is_hex(folder) && is_hex(name)
            || folder == b"pack" && name.ends_with(b".pack"))
}

/// Whether it is, or is in, one of the temporary files in which the host's git receives objects. They cannot be
/// surveyed. Those of the sandbox's git have longer names than `tmp_obj_XXXXXX`.
pub(super) fn is_unfinished_object(path: &[u8]) -> bool {
    path::components(path).skip_while(|name| *name != b"objects").any(|name| {
        match name.strip_prefix(b"tmp_obj_") {
            Some(rest) => rest.len() == 6,
            None => name.starts_with(b"tmp_") || name.starts_with(b".tmp-"),
        }
    })
}
