//! Associative arrays.
//!
//! Scripts print keys in whatever order they come, so the table keeps bash's order: 32-bit FNV-1, chains that
//! grow at the head, and 1024 buckets that are quadrupled at two entries a bucket.

use crate::Text;

const FIRST_BUCKETS: usize = 1024;
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
struct Entry {
    key: Text,
    value: Text,
    hash: u32,
    next: u32,
}

/// A map from strings to strings.
#[derive(Clone, Debug, Default)]
pub struct Assoc {
    /// The first entry of each chain. Empty until something is inserted.
    buckets: Vec<u32>,
    entries: Vec<Entry>,
    /// The entries that are in no chain.
    vacant: Vec<u32>,
}

fn hash(key: &[u8]) -> u32 {
    key.iter().fold(0x811c_9dc5, |hash: u32, &byte| hash.wrapping_mul(0x0100_0193) ^ byte as i8 as u32)
}

impl Assoc {
    /// How many keys there are.
    pub fn len(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    /// The value of `key`.
    pub fn get(&self, key: &[u8]) -> Option<&Text> {
        self.find(key, hash(key)).map(|at| &self.entries[at].value)
    }

    /// The value of `key`, made empty if it was unset.
    pub fn entry(&mut self, key: &Text) -> &mut Text {
        let hash = hash(key);
        let at = self.find(key, hash).unwrap_or_else(|| self.add(key.clone(), hash));
        &mut self.entries[at].value
    }

    /// Removes `key`, and says whether it was there.
    pub fn remove(&mut self, key: &[u8]) -> bool {
        let hash = hash(key);
        let Some(at) = self.find(key, hash) else { return false };
        let (bucket, next) = (self.bucket(hash), self.entries[at].next);
        let previous = self.chain(bucket).find(|&other| self.entries[other].next == at as u32);
        match previous {
            Some(previous) => self.entries[previous].next = next,
            None => self.buckets[bucket] = next,
        }
        (self.entries[at].key, self.entries[at].value) = (Text::EMPTY, Text::EMPTY);
        self.vacant.push(at as u32);
        true
    }

    /// The keys and their values.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Text)> {
        self.order().map(|at| (&self.entries[at].key, &self.entries[at].value))
    }

    fn order(&self) -> impl Iterator<Item = usize> {
        (0..self.buckets.len()).flat_map(|bucket| self.chain(bucket))
    }

    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.buckets.len().wrapping_sub(1)
    }

    fn chain(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let link = |at: u32| (at != NONE).then_some(at as usize);
        let first = self.buckets.get(bucket).copied().and_then(link);
        std::iter::successors(first, move |&at| link(self.entries[at].next))
    }

    fn find(&self, key: &[u8], hash: u32) -> Option<usize> {
        self.chain(self.bucket(hash))
            .find(|&at| self.entries[at].hash == hash && *self.entries[at].key == *key)
    }

    fn add(&mut self, key: Text, hash: u32) -> usize {
        if self.len() >= self.buckets.len() * 2 {
            let order: Vec<usize> = self.order().collect();
            self.buckets = vec![NONE; FIRST_BUCKETS.max(self.buckets.len() * 4)];
            order.into_iter().for_each(|at| self.link(at));
        }
        let entry = Entry { key, value: Text::EMPTY, hash, next: NONE };
        let at = self.vacant.pop().map_or(self.entries.len(), |at| at as usize);
        match self.entries.get_mut(at) {
            Some(vacant) => *vacant = entry,
            None => self.entries.push(entry),
        }
        self.link(at);
        at
    }

    fn link(&mut self, at: usize) {
        let bucket = self.bucket(self.entries[at].hash);
        self.entries[at].next = std::mem::replace(&mut self.buckets[bucket], at as u32);
    }
}
