//! Reading an index's entries, which a split index shares with another file and a sparse one folds into directories.

use std::path::Path;

use filetime::FileTime;
use gix_index::State;
use gix_index::entry::{Flags, stat};
use gix_index::extension::Link;

use crate::objects::HASH;
use crate::{Entry, Layout, Mode, Objects, Pathspec, Result, fatal, files, paths};

pub fn decode(data: &[u8]) -> Result<State> {
    let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
    match State::from_bytes(data, FileTime::zero(), HASH, options) {
        Ok((state, _)) => Ok(state),
        Err(error) if error.is_resource_exhausted() => Err(fatal!("out of memory while reading the index")),
        Err(error) => Err(fatal!("index file corrupt: {error}")),
    }
}

/// Every entry of the index `state`, which was `written` to `directory`.
pub fn entries(state: &State, written: stat::Time, directory: &Path) -> Result<Vec<Entry>> {
    let mut entries = own_entries(state, written);
    if let Some(link) = state.link().filter(|link| !link.shared_index_checksum.is_null()) {
        let path = directory.join(format!("sharedindex.{}", link.shared_index_checksum));
        let data =
            files::read(&path)?.ok_or_else(|| fatal!("the shared index {} is missing", path.display()))?;
        entries = merge(own_entries(&decode(&data)?, written), entries, link)
            .ok_or_else(|| fatal!("index file corrupt: it does not fit {}", path.display()))?;
    }
    if state.is_sparse() { unfold(entries, directory) } else { Ok(entries) }
}

fn own_entries(state: &State, written: stat::Time) -> Vec<Entry> {
    let entries = state.entries().iter().map(|entry| Entry {
        path: entry.path(state).into(),
        mode: Mode::canonical(entry.mode.bits()),
        id: entry.id,
        stage: entry.stage_raw() as u8,
        intent_to_add: entry.flags.contains(Flags::INTENT_TO_ADD),
        skip_worktree: entry.flags.contains(Flags::SKIP_WORKTREE),
        assume_unchanged: entry.flags.contains(Flags::ASSUME_VALID),
        stat: entry.stat,
        is_racy: entry.stat.mtime >= written,
    });
    entries.collect()
}

/// The first of a split index's `own` entries have no paths, and replace `shared` ones. The others are new.
fn merge(shared: Vec<Entry>, own: Vec<Entry>, link: &Link) -> Option<Vec<Entry>> {
    let (mut shared, mut own) = (Vec::from_iter(shared.into_iter().map(Some)), own.into_iter());
    if let Some(bitmaps) = &link.bitmaps {
        bitmaps.replace.for_each_set_bit(|at| {
            let entry = shared.get_mut(at)?.as_mut()?;
            *entry = Entry { path: std::mem::take(&mut entry.path), ..own.next()? };
            Some(())
        })?;
        bitmaps.delete.for_each_set_bit(|at| shared.get_mut(at).map(|entry| *entry = None))?;
    }
    let mut entries: Vec<_> = own.chain(shared.into_iter().flatten()).collect();
    entries.sort_by(|a, b| a.key().cmp(&b.key()));
    entries.dedup_by(|a, b| a.key() == b.key());
    Some(entries)
}

/// Puts the files of each directory's tree in its place.
fn unfold(folded: Vec<Entry>, directory: &Path) -> Result<Vec<Entry>> {
    let layout = match Layout::at(directory)? {
        None => Layout::discover(&std::env::current_dir()?)?.map(|(layout, _)| layout),
        found => found,
    };
    let layout = layout.ok_or_else(|| fatal!("a sparse index cannot be read without its repository"))?;
    let (objects, mut entries) = (Objects::open(&layout.common_dir)?, Vec::new());
    for entry in folded {
        if entry.mode != Mode::TREE {
            entries.push(entry);
            continue;
        }
        entries.extend(objects.flatten(entry.id, &Pathspec::default())?.into_iter().map(|file| Entry {
            skip_worktree: true,
            ..Entry::new(paths::join(&entry.path, &file.path), file.mode, file.id)
        }));
    }
    Ok(entries)
}
