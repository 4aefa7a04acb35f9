//! Finding and listing entries.

use std::fmt;
use std::ops::Range;

use crate::{Kind, MAGIC, RECORD_LEN};

/// A blob from [`write`](crate::write()).
///
/// Using a damaged one may panic, unless it has been [checked](Self::checked).
#[derive(Clone, Copy)]
pub struct Pack<'a>(&'a [u8]);

impl<'a> Pack<'a> {
    /// Returns `None` if `bytes` does not start as a pack does.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.starts_with(MAGIC) && bytes.len() >= MAGIC.len() + RECORD_LEN).then_some(Self(bytes))
    }

    /// As [`Self::new`], but reads every record, and also returns `None` unless they make a tree inside `bytes`.
    pub fn checked(bytes: &'a [u8]) -> Option<Self> {
        let pack = Self::new(bytes)?;
        let (mut index, mut count) = (0, 1);
        while index < count {
            bytes.get(..MAGIC.len() + (index + 1) * RECORD_LEN)?;
            let word = |place| pack.entry(index as u32).word(place) as usize;
            let range = |field| word(field as usize)..word(field as usize) + word(field as usize + 1);
            let (kind, contents) = (*Kind::ALL.get(word(Field::Kind as usize))?, range(Field::Contents));
            bytes.get(range(Field::Name)).filter(|_| word(Field::Parent as usize) < index.max(1))?;
            match kind {
                Kind::Dir if contents.start == count => count = contents.end,
                Kind::Dir => return None,
                _ => _ = bytes.get(contents)?,
            }
            index += 1;
        }
        Some(pack)
    }

    /// The top directory.
    pub fn root(self) -> Entry<'a> {
        self.entry(0)
    }

    /// The entry with this [index](Entry::index).
    pub fn entry(self, index: u32) -> Entry<'a> {
        Entry { pack: self, index }
    }
}

impl fmt::Debug for Pack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack").field("len", &self.0.len()).finish()
    }
}

/// A directory, file or link in a [`Pack`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pack: Pack<'a>,
    index: u32,
}

/// Where a field is in a record. A range takes two places.
#[derive(Clone, Copy)]
enum Field {
    Kind = 0,
    Parent = 1,
    Name = 2,
    Contents = 4,
}

impl<'a> Entry<'a> {
    /// A number that no other entry of the pack has. The root's is 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// What it is.
    pub fn kind(self) -> Kind {
        Kind::ALL[self.word(Field::Kind as usize) as usize]
    }

    /// The directory that holds it. The root has none.
    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.pack.entry(self.word(Field::Parent as usize)))
    }

    /// Its name in that directory.
    pub fn name(self) -> &'a [u8] {
        self.bytes(Field::Name)
    }

    /// A file's bytes or a link's target. A directory has none.
    pub fn contents(self) -> &'a [u8] {
        if self.kind() == Kind::Dir { b"" } else { self.bytes(Field::Contents) }
    }

    /// What a directory holds, in name order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.children_after(b"")
    }

    /// Those [children](Self::children) whose names sort after `name`.
    pub fn children_after(self, name: &[u8]) -> impl Iterator<Item = Self> + use<'a> {
        self.skip_children(|child| child <= name).map(move |index| self.pack.entry(index))
    }

    /// The child with this name.
    pub fn child(self, name: &[u8]) -> Option<Self> {
        let first = self.skip_children(|child| child < name).next()?;
        Some(self.pack.entry(first)).filter(|child| child.name() == name)
    }

    /// The indices of the children from the first whose name is not `skipped`, by binary search.
    fn skip_children(self, skipped: impl Fn(&[u8]) -> bool) -> Range<u32> {
        let all = if self.kind() == Kind::Dir { self.range(Field::Contents) } else { 0..0 };
        let (mut low, mut high) = (all.start, all.end);
        while low < high {
            let middle = low.midpoint(high);
            if skipped(self.pack.entry(middle).name()) { low = middle + 1 } else { high = middle }
        }
        low..all.end
    }

    fn word(self, place: usize) -> u32 {
        let record = &self.pack.0[MAGIC.len() + self.index as usize * RECORD_LEN..];
        u32::from_le_bytes(record.as_chunks().0[place])
    }

    fn range(self, field: Field) -> Range<u32> {
        let start = self.word(field as usize);
        start..start + self.word(field as usize + 1)
    }

    fn bytes(self, field: Field) -> &'a [u8] {
        let Range { start, end } = self.range(field);
        &self.pack.0[start as usize..end as usize]
    }
}
