//! A cache that evicts entries unused for too long, and the least recently used when it is full.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

/// A fixed-size digest of a list of strings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update(part.as_ref().len().to_le_bytes());
            digest.update(part);
        }
        Self(digest.finalize().into())
    }

    /// Enough of it, as text, to tell one user's things apart.
    pub fn short(&self) -> String {
        super::hex::encode(&self.0[..12])
    }
}

pub struct LruCache<V> {
    values: HashMap<Fingerprint, Entry<V>>,
    /// The latest use of each key, oldest first.
    uses: BTreeMap<u64, (Fingerprint, Instant)>,
    /// The sum of the entries' weights, which stays within `capacity`.
    weight: usize,
    capacity: usize,
    lifetime: Duration,
}

struct Entry<V> {
    value: V,
    weight: usize,
    /// Its key in `uses`.
    last_use: u64,
}

impl<V: Clone> LruCache<V> {
    pub fn new(capacity: usize, lifetime: Duration) -> Self {
        Self { values: HashMap::new(), uses: BTreeMap::new(), weight: 0, capacity, lifetime }
    }

    /// Looking a key up counts as a use.
    pub fn get(&mut self, key: Fingerprint) -> Option<V> {
        self.evict();
        let (value, weight) = self.values.get(&key).map(|entry| (entry.value.clone(), entry.weight))?;
        self.insert_weighted(key, value.clone(), weight);
        Some(value)
    }

    pub fn insert(&mut self, key: Fingerprint, value: V) {
        self.insert_weighted(key, value, 1);
    }

    /// Inserts a value that counts as `weight` entries.
    pub fn insert_weighted(&mut self, key: Fingerprint, value: V, weight: usize) {
        let last_use = self.uses.last_key_value().map_or(0, |(last, _)| last + 1);
        self.uses.insert(last_use, (key, Instant::now()));
        self.weight += weight;
        if let Some(earlier) = self.values.insert(key, Entry { value, weight, last_use }) {
            self.uses.remove(&earlier.last_use);
            self.weight -= earlier.weight;
        }
        self.evict();
    }

    fn evict(&mut self) {
        while let Some(oldest) = self.uses.first_entry()
            && (self.weight > self.capacity || oldest.get().1.elapsed() >= self.lifetime)
        {
            self.weight -= self.values.remove(&oldest.remove().0).map_or(0, |entry| entry.weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let [a, b, c] = ["a", "b", "c"].map(|name| Fingerprint::of([name]));
        let mut map = LruCache::new(2, Duration::MAX);
        map.insert(a, 1);
        map.insert(b, 2);
        map.get(a);
        map.insert(c, 3);
        assert_eq!([a, b, c].map(|key| map.get(key)), [Some(1), None, Some(3)]);
        map.insert_weighted(b, 2, 2);
        assert_eq!([a, b, c].map(|key| map.get(key)), [None, Some(2), None]);
    }

    #[test]
    fn nothing_outlives_its_lifetime() {
        let (key, mut map) = (Fingerprint::of(["a"]), LruCache::new(2, Duration::ZERO));
        map.insert(key, 1);
        assert_eq!(map.get(key), None);
    }

    #[test]
    fn a_fingerprint_keeps_its_parts_apart() {
        assert!(Fingerprint::of(["ab", "c"]) != Fingerprint::of(["a", "bc"]));
    }
}
