//! Choosing the commits to offer a server, newest first, to find out what the two sides share.

use git_history::Queue;
use git_pack::links::{self, CommitLinks};
use git_repo::{IdMap, IdSet, ObjectId, Objects, Result};

pub struct Haves<'a> {
    objects: &'a Objects,
    /// What the server's references hold.
    advertised: &'a IdSet,
    queue: Queue,
    parents: IdMap<Vec<ObjectId>>,
    /// The commits that the server is known to have.
    shared: IdSet,
}

impl<'a> Haves<'a> {
    pub fn new(objects: &'a Objects, tips: &[ObjectId], advertised: &'a IdSet) -> Result<Self> {
        let (queue, parents, shared) = Default::default();
        let mut haves = Self { objects, advertised, queue, parents, shared };
        for &tip in tips {
            links::commit_of(objects, tip)?.map(|id| haves.meet(id)).transpose()?;
        }
        Ok(haves)
    }

    fn meet(&mut self, id: ObjectId) -> Result<()> {
        if !self.parents.contains_key(&id) && self.objects.contains(id)? {
            let links = CommitLinks::read(self.objects, id)?;
            self.queue.push(id, links.time);
            self.parents
                .insert(id, if self.objects.shallow().contains(&id) { Vec::new() } else { links.parents });
        }
        Ok(())
    }

    /// Notes that the server has `id`, and so its ancestors. Returns whether that is news.
    pub fn acknowledge(&mut self, id: ObjectId) -> bool {
        let (is_new, mut pending) = (!self.shared.contains(&id), vec![id]);
        while let Some(id) = pending.pop() {
            if self.shared.insert(id) {
                pending.extend(self.parents.get(&id).into_iter().flatten());
            }
        }
        is_new
    }

    /// The next `count` commits, or all that are left.
    pub fn take(&mut self, count: usize) -> Result<Vec<ObjectId>> {
        let mut batch = Vec::new();
        while batch.len() < count
            && let Some(id) = self.queue.pop()
        {
            if self.shared.contains(&id) {
                continue;
            }
            batch.push(id);
            for parent in self.parents[&id].clone() {
                if self.advertised.contains(&id) { _ = self.acknowledge(parent) } else { self.meet(parent)? }
            }
        }
        Ok(batch)
    }
}
