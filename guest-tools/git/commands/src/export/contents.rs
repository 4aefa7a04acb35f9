//! Choosing a bundle's objects, and writing it.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;

use git_pack::{Item, Packing, bundle};
use git_repo::{BString, Kind, Mode, ObjectId, Objects, Result};

/// Says whether the receiver has an object, and so all that it leads to.
pub type Receiver<'a> = &'a dyn Fn(ObjectId) -> Result<bool>;

pub struct Contents<'a> {
    objects: &'a Objects,
    refs: Vec<(BString, ObjectId)>,
    /// The receiver's commits on which the rest builds.
    prerequisites: BTreeSet<ObjectId>,
    /// The tags and commits to send.
    history: Vec<Item>,
    /// The trees and blobs that those name.
    roots: Vec<(ObjectId, Kind)>,
}

impl<'a> Contents<'a> {
    /// Follows `refs` back to the commits that the receiver has.
    pub fn new(objects: &'a Objects, refs: Vec<(BString, ObjectId)>, has: Receiver) -> Result<Self> {
        let (mut prerequisites, mut history, mut roots) = (BTreeSet::new(), Vec::new(), Vec::new());
        let (mut pending, mut seen) = (Vec::from_iter(refs.iter().map(|(_, id)| *id)), HashSet::new());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            match objects.read(id)?.kind {
                // A bundle cannot hold the start of a shallow history. The receiver gets that where the clone did.
                Kind::Commit if has(id)? || objects.shallow().contains(&id) => _ = prerequisites.insert(id),
                Kind::Commit => {
                    let commit = objects.commit(id)?;
                    history.push(Item::new(id, Kind::Commit, b""));
                    roots.push((commit.tree, Kind::Tree));
                    pending.extend(commit.parents);
                }
                Kind::Tag => {
                    history.push(Item::new(id, Kind::Tag, b""));
                    pending.push(objects.tag(id)?.target);
                }
                kind => roots.push((id, kind)),
            }
        }
        Ok(Self { objects, refs, prerequisites, history, roots })
    }

    /// Writes a bundle of version 2, without the trees and blobs that the receiver has.
    pub fn write(mut self, has: Receiver, output: &mut dyn Write) -> Result<()> {
        self.history.extend(files(self.objects, self.roots, has)?);
        let prerequisites = self.prerequisites.into_iter().map(|id| (id, BString::default())).collect();
        bundle::Header { is_version_3: false, prerequisites, refs: self.refs }.write(output)?;
        // Seeking deltas would take memory that the host's sandbox for this may not have.
        let mut packing = Packing::default();
        packing.window = 0;
        packing.write(self.objects, &self.history, output)?;
        Ok(output.flush()?)
    }
}

/// The trees and blobs that `pending` leads to, but for those that the receiver has.
fn files(objects: &Objects, mut pending: Vec<(ObjectId, Kind)>, has: Receiver) -> Result<Vec<Item>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((id, kind)) = pending.pop() {
        if !seen.insert(id) || has(id)? {
            continue;
        }
        found.push(Item::new(id, kind, b""));
        if kind == Kind::Tree {
            pending.extend(objects.tree(id)?.into_iter().filter_map(|entry| match entry.mode {
                Mode::SUBMODULE => None,
                Mode::TREE => Some((entry.id, Kind::Tree)),
                _ => Some((entry.id, Kind::Blob)),
            }));
        }
    }
    Ok(found)
}
