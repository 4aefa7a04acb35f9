//! Listing the objects that some tips lead to and others do not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use git_repo::{IdMap, IdSet, Kind, ObjectId, Objects, Result, fatal};

use crate::links::{self, CommitLinks, RawEntry};

/// How many more known commits are followed once none should matter, in case a clock was wrong.
const SLOP: usize = 5;
/// Of how many known tips a shallow history's files are taken as known, since the walk may never meet them.
const SHALLOW_TIPS: usize = 32;

/// An object to pack.
#[derive(Clone, Copy)]
pub struct Item {
    /// Its name.
    pub id: ObjectId,
    /// Its type.
    pub kind: Kind,
    /// Equal for the versions of one path, and near for paths that end alike.
    pub(crate) likeness: u64,
}

impl Item {
    /// An object that was found at `path`, which is empty if that is not known.
    pub fn new(id: ObjectId, kind: Kind, path: &[u8]) -> Self {
        let top = Self { id, kind, likeness: 0 };
        let names = path.split(|&byte| byte == b'/').filter(|name| !name.is_empty());
        names.fold(top, |parent, name| parent.child(id, kind, name))
    }

    fn child(&self, id: ObjectId, kind: Kind, name: &[u8]) -> Self {
        let hash = |seed| {
            name.iter().fold(seed, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        };
        let ending = name.iter().rev().take(2).fold(0, |ending, &byte| ending << 8 | u64::from(byte));
        let likeness = ending << 48 | u64::from(hash(1) >> 16) << 32 | u64::from(hash(!self.likeness as u32));
        Self { id, kind, likeness }
    }
}

/// A list of objects in the making. No object is listed twice.
pub struct Reach<'a> {
    objects: &'a Objects,
    /// The commits whose parents are not followed. At first, the repository's shallow ones.
    pub shallow: IdSet,
    /// The objects so far: commits and tags, and then what they hold.
    pub items: Vec<Item>,
    /// The known commits that are parents of listed ones.
    pub boundary: Vec<ObjectId>,
    /// What is listed or known.
    seen: IdSet,
}

struct Node {
    links: CommitLinks,
    is_known: bool,
    is_waiting: bool,
}

/// A walk over commits, newest first, in which being known passes from a commit to its parents.
#[derive(Default)]
struct History {
    nodes: IdMap<Node>,
    queue: BinaryHeap<(i64, Reverse<usize>, ObjectId)>,
    /// How many in the queue are not known.
    wanted: usize,
}

impl History {
    fn meet(&mut self, reach: &Reach, id: ObjectId, is_known: bool) -> Result<()> {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match self.nodes.get_mut(&id) {
                Some(node) if is_known && !node.is_known => {
                    node.is_known = true;
                    match node.is_waiting {
                        true => self.wanted -= 1,
                        false => pending.extend(&node.links.parents),
                    }
                }
                Some(_) => {}
                None if is_known && !reach.objects.contains(id)? => {}
                None => {
                    let mut links = CommitLinks::read(reach.objects, id)?;
                    if reach.shallow.contains(&id) {
                        links.parents.clear();
                    }
                    self.queue.push((links.time, Reverse(self.nodes.len()), id));
                    self.nodes.insert(id, Node { links, is_known, is_waiting: true });
                    self.wanted += usize::from(!is_known);
                }
            }
        }
        Ok(())
    }

    /// The commits that are not known.
    fn walk(&mut self, reach: &Reach) -> Result<Vec<ObjectId>> {
        let (mut found, mut oldest, mut slop) = (Vec::new(), i64::MAX, SLOP);
        while slop > 0
            && let Some((time, _, id)) = self.queue.pop()
            && let Some(node) = self.nodes.get_mut(&id)
        {
            node.is_waiting = false;
            let (is_known, parents) = (node.is_known, node.links.parents.clone());
            if !is_known {
                self.wanted -= 1;
                oldest = oldest.min(time);
                found.push(id);
            }
            parents.into_iter().try_for_each(|parent| self.meet(reach, parent, is_known))?;
            slop = if self.wanted > 0 || time >= oldest { SLOP } else { slop - 1 };
        }
        found.retain(|id| !self.nodes[id].is_known);
        Ok(found)
    }
}

impl<'a> Reach<'a> {
    /// An empty list.
    pub fn new(objects: &'a Objects) -> Self {
        let shallow = objects.shallow().iter().copied().collect();
        Self { objects, shallow, items: Vec::new(), boundary: Vec::new(), seen: IdSet::default() }
    }

    /// Whether `id` is listed, or was found to be known.
    pub fn has_seen(&self, id: ObjectId) -> bool {
        self.seen.contains(&id)
    }

    /// Lists one object, and nothing that it refers to.
    pub fn push(&mut self, item: Item) {
        if self.seen.insert(item.id) {
            self.items.push(item);
        }
    }

    /// Lists what `wanted` leads to and `known` does not, and perhaps a little more. Known objects need not exist.
    pub fn add(&mut self, wanted: &[ObjectId], known: &[ObjectId]) -> Result<()> {
        let (mut history, mut roots) = (History::default(), Vec::new());
        for (number, &id) in known.iter().enumerate() {
            if !self.objects.contains(id)? {
                continue;
            }
            match links::peel(self.objects, id, &mut |tag| _ = self.seen.insert(tag))? {
                Some((id, Kind::Commit)) => {
                    history.meet(self, id, true)?;
                    if !self.shallow.is_empty() && number < SHALLOW_TIPS {
                        self.add_files(Item::new(history.nodes[&id].links.tree, Kind::Tree, b""), true)?;
                    }
                }
                Some((id, kind)) => self.add_files(Item::new(id, kind, b""), true)?,
                None => {}
            }
        }
        for &id in wanted {
            let objects = self.objects;
            let end = links::peel(objects, id, &mut |tag| self.push(Item::new(tag, Kind::Tag, b"")))?;
            match end.ok_or_else(|| fatal!("bad object {id}"))? {
                (id, Kind::Commit) => history.meet(self, id, false)?,
                (id, kind) => roots.push(Item::new(id, kind, b"")),
            }
        }
        let commits = history.walk(self)?;
        for &id in &commits {
            self.push(Item::new(id, Kind::Commit, b""));
            for &parent in &history.nodes[&id].links.parents {
                if let Some(node) = history.nodes.get(&parent).filter(|node| node.is_known)
                    && self.seen.insert(parent)
                {
                    self.boundary.push(parent);
                    self.add_files(Item::new(node.links.tree, Kind::Tree, b""), true)?;
                }
            }
        }
        let trees = commits.iter().map(|id| Item::new(history.nodes[id].links.tree, Kind::Tree, b""));
        trees.chain(roots).try_for_each(|root| self.add_files(root, false))
    }

    /// The commits that `wanted` leads to and `known` does not. They are not listed.
    pub fn commits(&self, wanted: &[ObjectId], known: &[ObjectId]) -> Result<IdSet> {
        let mut history = History::default();
        for (&id, is_known) in known.iter().map(|id| (id, true)).chain(wanted.iter().map(|id| (id, false))) {
            links::commit_of(self.objects, id)?.map(|id| history.meet(self, id, is_known)).transpose()?;
        }
        Ok(history.walk(self)?.into_iter().collect())
    }

    /// Lists a tree or blob with all that is in it, or only notes them as known.
    fn add_files(&mut self, root: Item, is_known: bool) -> Result<()> {
        let mut pending = Vec::from_iter(self.seen.insert(root.id).then_some(root));
        while let Some(item) = pending.pop() {
            self.items.extend((!is_known).then_some(item));
            if item.kind != Kind::Tree {
                continue;
            }
            let corrupt = || fatal!("bad tree object {}", item.id);
            let tree = match self.objects.stored(item.id)? {
                Some(tree) if tree.kind == Kind::Tree => tree.data,
                _ if is_known => continue,
                _ => return Err(corrupt()),
            };
            let (mut rest, first) = (tree.as_slice(), pending.len());
            while !rest.is_empty() {
                let entry = RawEntry::take(&mut rest).ok_or_else(corrupt)?;
                if let Some(kind) = entry.kind()
                    && !self.seen.contains(&entry.id)
                {
                    self.seen.insert(entry.id);
                    pending.push(item.child(entry.id, kind, entry.name));
                }
            }
            pending[first..].reverse();
        }
        Ok(())
    }

    /// Lists those of the annotated `tags` that lead to a listed object.
    pub fn add_tags(&mut self, tags: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let listed: IdSet = self.items.iter().map(|item| item.id).collect();
        for id in tags {
            let mut chain = Vec::new();
            let end = links::peel(self.objects, id, &mut |tag| chain.push(tag))?;
            if end.is_some_and(|(end, _)| listed.contains(&end)) {
                chain.into_iter().for_each(|tag| self.push(Item::new(tag, Kind::Tag, b"")));
            }
        }
        Ok(())
    }

    /// Fails if a listed blob is missing. Listing the other objects has read them.
    pub fn require_blobs(&self) -> Result<()> {
        for item in self.items.iter().filter(|item| item.kind == Kind::Blob) {
            if !self.objects.contains(item.id)? {
                return Err(fatal!("missing blob object '{}'", item.id));
            }
        }
        Ok(())
    }
}
