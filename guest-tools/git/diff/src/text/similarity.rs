//! Estimates how much of one file is in another, giving the figures that git gives.

use super::looks_binary;

/// A share of a file, in git's unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(u32);

impl Score {
    /// All of it.
    pub const FULL: Self = Self(60_000);
    /// What makes a rename by default.
    pub const HALF: Self = Self(30_000);

    /// Reads `90%`, `0.9` or `9`, which are all the same.
    pub fn parse(text: &str) -> Option<Self> {
        let number = text.strip_suffix('%');
        if !number.unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return None;
        }
        let share = match number {
            Some(percent) => percent.parse::<f64>().ok()? / 100.0,
            None if text.contains('.') => text.parse().ok()?,
            None => format!("0.{text}0").parse().ok()?,
        };
        Some(Self((share.min(1.0) * f64::from(Self::FULL.0)).round() as u32))
    }

    /// In whole per cent, rounded down.
    pub fn percent(self) -> u32 {
        self.0 * 100 / Self::FULL.0
    }

    /// Halfway from here to all of it.
    pub fn stricter(self) -> Self {
        Self(self.0.midpoint(Self::FULL.0))
    }

    pub(crate) fn of(part: usize, whole: usize) -> Self {
        Self((part as u64 * u64::from(Self::FULL.0) / whole.max(1) as u64) as u32)
    }
}

/// A file as a bag of pieces: lines, cut at 64 bytes.
pub struct Fingerprint {
    /// How many bytes the pieces of each hash have, in order of hash.
    pieces: Vec<(u32, usize)>,
    size: usize,
}

impl Fingerprint {
    /// Collisions show in the figures, so the hash and its range have to be git's.
    const BUCKETS: u32 = 107_927;

    /// Takes the fingerprint. In text, CRLF counts as LF.
    pub fn of(content: &[u8]) -> Self {
        let is_text = !looks_binary(content);
        let bucket =
            |state: u64| (state as u32).wrapping_add(((state >> 32) as u32).wrapping_mul(97)) % Self::BUCKETS;
        let (mut pieces, mut state, mut length) = (Vec::new(), 0u64, 0);
        for (at, &byte) in content.iter().enumerate() {
            if byte == b'\r' && is_text && content.get(at + 1) == Some(&b'\n') {
                continue;
            }
            state = state.rotate_left(7);
            state = state >> 32 << 32 | u64::from((state as u32).wrapping_add(byte.into()));
            length += 1;
            if byte == b'\n' || length == 64 || at + 1 == content.len() {
                pieces.push((bucket(state), length));
                (state, length) = (0, 0);
            }
        }
        pieces.sort_unstable();
        let sum = |same: &[(u32, usize)]| (same[0].0, same.iter().map(|piece| piece.1).sum());
        Self { pieces: pieces.chunk_by(|a, b| a.0 == b.0).map(sum).collect(), size: content.len() }
    }

    /// The share of the larger file that both have, or nothing if their sizes alone rule out `minimum`.
    pub fn similarity(&self, other: &Self, minimum: Score) -> Score {
        let larger = self.size.max(other.size);
        if Score::of(self.size.min(other.size), larger) < minimum {
            return Score::default();
        }
        Score::of(self.shared(other), larger)
    }

    /// How many bytes both files have.
    pub fn shared(&self, other: &Self) -> usize {
        let (mut shared, mut theirs) = (0, other.pieces.iter().peekable());
        for &(hash, length) in &self.pieces {
            while theirs.next_if(|piece| piece.0 < hash).is_some() {}
            shared += theirs.next_if(|piece| piece.0 == hash).map_or(0, |piece| piece.1.min(length));
        }
        shared
    }
}
