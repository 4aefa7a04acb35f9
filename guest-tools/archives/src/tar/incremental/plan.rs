//! Deciding what goes into an incremental archive.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use command::{OsStrExt, Result, quote};

use super::snapshot::{self, Known, Snapshot};
use super::{Item, encode, mark, renames};
use crate::tar::create::{identity, inside};
use crate::tar::listing::escape;
use crate::tar::select::trim_slashes;
use crate::tar::settings::Operand;
use crate::tar::{Run, cannot};
use crate::time::Time;

pub struct Folder {
    pub name: Vec<u8>,
    pub path: PathBuf,
    pub metadata: Metadata,
    /// Whether the command line names it.
    pub is_operand: bool,
    pub(super) contents: Vec<Item>,
    /// The names among those that are never packed.
    pub(super) excluded: HashSet<Vec<u8>>,
    /// Those that have changed since the last run.
    changed: HashSet<Vec<u8>>,
    /// Its index in the snapshot.
    known: Option<usize>,
}

impl Folder {
    /// The files in it that are to be packed.
    pub fn files(&self) -> impl Iterator<Item = &[u8]> {
        self.contents.iter().filter(|(mark, _)| *mark == mark::PACKED).map(|(_, name)| &name[..])
    }
}

pub struct Plan<'a> {
    run: &'a Run,
    began: Time,
    last_time: Option<Time>,
    /// In the order of their names.
    pub folders: Vec<Folder>,
    /// The operands that are no folders, and have changed.
    pub files: Vec<&'a Operand>,
    renames: Vec<Item>,
}

/// A path without the parts that make no difference.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// One name for a folder that operands may reach both by a relative path and by an absolute one.
fn place(path: &Path) -> PathBuf {
    plain(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into()))
}

impl<'a> Plan<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        let settings = &run.settings;
        let snapshot = settings.snapshot.as_deref().filter(|_| !settings.starts_afresh);
        let Snapshot { time: last_time, folders: known } =
            snapshot.map(Snapshot::read).transpose()?.unwrap_or_default();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let (began, (folders, files, renames)) =
            ((now.as_secs() as i64, now.subsec_nanos()), Default::default());
        let mut plan = Self { run, began, last_time, folders, files, renames };
        plan.walk(&known);
        plan.folders.sort_by(|a, b| a.name.cmp(&b.name));
        plan.mark_files(&known);
        Ok(plan)
    }

    fn has_changed(&self, metadata: &Metadata) -> bool {
        let times = [
            (metadata.mtime(), metadata.mtime_nsec() as u32),
            (metadata.ctime(), metadata.ctime_nsec() as u32),
        ];
        self.last_time.is_none_or(|last| times.iter().any(|time| *time >= last))
    }

    fn walk(&mut self, known: &[Known]) {
        let (run, mut seen) = (self.run, HashSet::new());
        let by_identity: HashMap<_, _> =
            known.iter().enumerate().map(|(index, it)| (it.identity, index)).collect();
        let path_of = |operand: &Operand| operand.folder.join(command::path(trim_slashes(&operand.name)));
        let operands: HashSet<_> = run.settings.operands.iter().map(|it| place(&path_of(it))).collect();
        for operand in run.settings.operands.iter().filter(|operand| !run.excludes(&operand.name)) {
            let path = path_of(operand);
            let metadata = match run.examine(&path) {
                Ok(metadata) if metadata.is_dir() => metadata,
                found => {
                    self.files.extend((!found.is_ok_and(|file| !self.has_changed(&file))).then_some(operand));
                    continue;
                }
            };
            let (device, mut pending) =
                (metadata.dev(), vec![(trim_slashes(&operand.name).to_vec(), path, metadata)]);
            while let Some((name, path, metadata)) = pending.pop() {
                if !seen.insert(place(&path)) {
                    continue;
                }
                let (known_as, is_operand) =
                    (by_identity.get(&identity(&metadata)).copied(), operands.contains(&place(&path)));
                let (contents, excluded, changed) = Default::default();
                let mut folder =
                    Folder { name, path, metadata, is_operand, contents, excluded, changed, known: known_as };
                self.announce(&folder, known);
                let enters =
                    !operand.is_shallow && (!run.settings.one_file_system || folder.metadata.dev() == device);
                if let Some(subfolders) = self.list(&mut folder, enters) {
                    pending.extend(
                        subfolders.into_iter().rev().filter(|(_, path, _)| !operands.contains(&place(path))),
                    );
                    self.folders.push(folder);
                }
            }
        }
    }

    fn announce(&self, folder: &Folder, known: &[Known]) {
        let shown = escape(&folder.name);
        let base = |name| posix_fs::names::base(name);
        let old_parent = |old: &Known| {
            let parent = self.folders.iter().rfind(|it| it.name == posix_fs::names::parent(&folder.name));
            parent
                .and_then(|it| it.known)
                .is_some_and(|it| known[it].name == posix_fs::names::parent(&old.name))
        };
        match folder.known.map(|index| &known[index]) {
            None => self.run.remark("new-directory", format_args!("{shown}: Directory is new")),
            Some(old) if plain(command::path(&old.name)) == plain(command::path(&folder.name)) => {}
            Some(old) if base(&old.name) == base(&folder.name) && old_parent(old) => {}
            Some(old) => {
                let from = quote::text(command::path(&old.name));
                self.run.remark(
                    "rename-directory",
                    format_args!("{shown}: Directory has been renamed from {from}"),
                );
            }
        }
    }

    /// Fills in a folder's contents, and returns the folders to go into. It is `None` if the folder is left out.
    fn list(&self, folder: &mut Folder, enters: bool) -> Option<Vec<(Vec<u8>, PathBuf, Metadata)>> {
        let (run, mut subfolders) = (self.run, Vec::new());
        let tag = run.tag_in(&folder.path, &folder.name);
        if tag.is_some_and(|tag| !tag.keeps_folder) {
            return None;
        }
        // An empty list would have the folder emptied when it is unpacked.
        let mut entries = run.readable("open", &folder.name, command::list_directory(&folder.path))?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        for (entry, _) in entries {
            let (name, path) = (inside(&folder.name, entry.as_bytes()), folder.path.join(&entry));
            let is_wanted =
                enters && !run.excludes(&name) && tag.is_none_or(|tag| tag.keeps_itself && tag.name == entry);
            let entry = entry.into_encoded_bytes();
            let found = is_wanted.then(|| run.readable("stat", &name, run.examine(&path))).flatten();
            folder.contents.push((
                if found.as_ref().is_some_and(Metadata::is_dir) { mark::FOLDER } else { mark::SKIPPED },
                entry.clone(),
            ));
            match found {
                Some(metadata) if metadata.is_dir() => subfolders.push((name, path, metadata)),
                Some(metadata) => folder.changed.extend(self.has_changed(&metadata).then_some(entry)),
                None => _ = folder.excluded.insert(entry),
            }
        }
        Some(subfolders)
    }

    fn mark_files(&mut self, known: &[Known]) {
        let stored = |name: &[u8]| plain(command::path(self.run.without_prefix(name)));
        let moved = |folder: &Folder| Some((stored(&known[folder.known?].name), stored(&folder.name)));
        let renames = self.folders.iter().filter_map(moved).filter(|(from, to)| from != to);
        // The top of the archive has no name to be moved from or to.
        let (renames, tops): (Vec<_>, Vec<_>) =
            renames.partition(|(from, to)| from.file_name().and(to.file_name()).is_some());
        let (steps, mut unreached) = renames::order(renames);
        unreached.extend(tops.into_iter().map(|(_, to)| to));
        for folder in &mut self.folders {
            let is_reached = unreached.iter().all(|path| !stored(&folder.name).starts_with(path));
            let old = folder.known.filter(|_| is_reached).map(|index| &known[index].contents);
            for (mark, name) in folder.contents.iter_mut().filter(|(mark, _)| *mark == mark::SKIPPED) {
                let is_new = folder.changed.contains(name) || old.is_none_or(|old| !old.contains(name));
                if is_new && !folder.excluded.contains(name) {
                    *mark = mark::PACKED;
                }
            }
        }
        self.renames = steps;
    }

    /// The list for the member of the folder at `index`. The first also has the renames.
    pub fn contents(&self, index: usize) -> Vec<u8> {
        encode(&[&self.folders[index].contents[..], if index == 0 { &self.renames } else { &[] }].concat())
    }

    /// Keeps a file that could not be packed from counting as saved.
    pub fn forget(&mut self, index: usize, file: Vec<u8>) {
        let folder = &mut self.folders[index];
        folder.contents.retain(|(_, name)| *name != file);
    }

    /// Writes the snapshot for the next run.
    pub fn save(&self) -> Result<()> {
        let Some(path) = &self.run.settings.snapshot else { return Ok(()) };
        snapshot::write(path, self.began, &self.folders).map_err(|error| cannot("write", path, &error))
    }
}
