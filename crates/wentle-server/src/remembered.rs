//! A map that forgets: what has gone unused for too long, and the least recently used when it is full.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

/// Stands for a list of strings of any length, in a fixed size.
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
}

pub struct Remembered<V> {
    /// Each value, with its place in `uses`.
    values: HashMap<Fingerprint, (V, u64)>,
    /// The latest use of each key, oldest first.
    uses: BTreeMap<u64, (Fingerprint, Instant)>,
    capacity: usize,
    lifetime: Duration,
}

impl<V: Clone> Remembered<V> {
    pub fn new(capacity: usize, lifetime: Duration) -> Self {
        Self { values: HashMap::new(), uses: BTreeMap::new(), capacity, lifetime }
    }

    /// Looking a key up counts as a use.
    pub fn get(&mut self, key: Fingerprint) -> Option<V> {
        self.forget();
        let value = self.values.get(&key)?.0.clone();
        self.insert(key, value.clone());
        Some(value)
    }

    pub fn insert(&mut self, key: Fingerprint, value: V) {
        let place = self.uses.last_key_value().map_or(0, |(last, _)| last + 1);
        self.uses.insert(place, (key, Instant::now()));
        if let Some((_, earlier)) = self.values.insert(key, (value, place)) {
            self.uses.remove(&earlier);
        }
        self.forget();
    }

    fn forget(&mut self) {
        while let Some(oldest) = self.uses.first_entry()
            && (self.values.len() > self.capacity || oldest.get().1.elapsed() >= self.lifetime)
        {
            self.values.remove(&oldest.remove().0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let [a, b, c] = ["a", "b", "c"].map(|name| Fingerprint::of([name]));
        let mut map = Remembered::new(2, Duration::MAX);
        map.insert(a, 1);
        map.insert(b, 2);
        map.get(a);
        map.insert(c, 3);
        assert_eq!([a, b, c].map(|key| map.get(key)), [Some(1), None, Some(3)]);
    }

    #[test]
    fn nothing_outlives_its_lifetime() {
        let (key, mut map) = (Fingerprint::of(["a"]), Remembered::new(2, Duration::ZERO));
        map.insert(key, 1);
        assert_eq!(map.get(key), None);
    }

    #[test]
    fn a_fingerprint_keeps_its_parts_apart() {
        assert!(Fingerprint::of(["ab", "c"]) != Fingerprint::of(["a", "bc"]));
    }
}
