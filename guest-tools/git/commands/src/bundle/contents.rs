//! Choosing a bundle's objects, and writing it.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;

use git_repo::{BString, Kind, Mode, ObjectId, Objects, Result, fatal};

/// Says whether the receiver has an object, and so all that it leads to.
pub type Receiver<'a> = &'a dyn Fn(ObjectId) -> Result<bool>;

pub struct Contents<'a> {
    objects: &'a Objects,
    refs: Vec<(BString, ObjectId)>,
    /// The receiver's commits on which the rest builds.
    pub prerequisites: BTreeSet<ObjectId>,
    /// The tags and commits to send.
    history: Vec<ObjectId>,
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
                Kind::Commit if has(id)? => _ = prerequisites.insert(id),
                Kind::Commit if objects.shallow().contains(&id) => {
                    return Err(fatal!("a shallow clone lacks the parents of {id}"));
                }
                Kind::Commit => {
                    let commit = objects.commit(id)?;
                    history.push(id);
                    roots.push((commit.tree, Kind::Tree));
                    pending.extend(commit.parents);
                }
                Kind::Tag => {
                    history.push(id);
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
        writeln!(output, "# v2 git bundle")?;
        for id in self.prerequisites {
            writeln!(output, "-{id} ")?;
        }
        for (name, id) in self.refs {
            output.write_all(&[format!("{id} ").as_bytes(), &name, b"\n"].concat())?;
        }
        writeln!(output)?;
        self.objects.write_pack(&self.history, output)?;
        Ok(output.flush()?)
    }
}

/// The trees and blobs that `pending` leads to, but for those that the receiver has.
pub fn files(objects: &Objects, mut pending: Vec<(ObjectId, Kind)>, has: Receiver) -> Result<Vec<ObjectId>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((id, kind)) = pending.pop() {
        if !seen.insert(id) || has(id)? {
            continue;
        }
        found.push(id);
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
