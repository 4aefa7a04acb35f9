//! Trees: reading them, flattening them to files, and building them from files.

use std::fmt;

use gix_object::TreeRefIter;
use gix_object::tree::EntryRef;

use super::{HASH, Objects};
use crate::{BString, ByteSlice, Kind, ObjectId, Pathspec, Result, fatal, paths};

/// The deepest nesting that is followed, as in git. It bounds the recursion here.
pub(crate) const MAX_DEPTH: usize = 2048;

/// What an entry is, as the number that git prints in octal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mode(pub u32);

impl Mode {
    /// Nothing is there.
    pub const NONE: Self = Self(0);
    /// A directory.
    pub const TREE: Self = Self(0o040000);
    /// A plain file.
    pub const FILE: Self = Self(0o100644);
    /// A file that can be run.
    pub const EXECUTABLE: Self = Self(0o100755);
    /// A symbolic link.
    pub const LINK: Self = Self(0o120000);
    /// A submodule's commit.
    pub const SUBMODULE: Self = Self(0o160000);

    /// The one of the five modes that `bits` stand for.
    pub fn canonical(bits: u32) -> Self {
        match bits & 0o170000 {
            0o100000 if bits & 0o100 != 0 => Self::EXECUTABLE,
            0o100000 => Self::FILE,
            0o040000 => Self::TREE,
            0o120000 => Self::LINK,
            _ => Self::SUBMODULE,
        }
    }

    /// The kind of object that an entry with this mode names.
    pub fn kind(self) -> Kind {
        match self {
            Self::TREE => Kind::Tree,
            Self::SUBMODULE => Kind::Commit,
            _ => Kind::Blob,
        }
    }

    /// As a tree spells it.
    pub(crate) fn in_tree(self) -> &'static [u8] {
        match self {
            Self::TREE => b"40000",
            Self::FILE => b"100644",
            Self::EXECUTABLE => b"100755",
            Self::LINK => b"120000",
            _ => b"160000",
        }
    }

    /// Whether this is a regular file, executable or not.
    pub fn is_file(self) -> bool {
        self.same_type(Self::FILE)
    }

    /// The permissions of a new file with this mode, before the umask.
    pub(crate) fn permissions(self) -> u32 {
        if self == Self::EXECUTABLE { 0o777 } else { 0o666 }
    }

    /// Whether the two differ at most in being executable.
    pub fn same_type(self, other: Self) -> bool {
        self.0 >> 12 == other.0 >> 12
    }
}

/// Six octal digits.
impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:06o}", self.0)
    }
}

/// An entry of a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    /// Its path from the tree that was read: just a name, unless the tree was flattened.
    pub path: BString,
    /// What it is.
    pub mode: Mode,
    /// Its object.
    pub id: ObjectId,
}

fn own(entry: EntryRef) -> TreeEntry {
    TreeEntry {
        path: entry.filename.into(),
        mode: Mode::canonical(entry.mode.value().into()),
        id: entry.oid.into(),
    }
}

fn corrupt(id: ObjectId) -> crate::Error {
    fatal!("tree {id} is corrupt")
}

/// The length of the first entry in `data`: a mode and a name, a NUL, and an object.
fn entry_length(data: &[u8]) -> Option<usize> {
    Some(data.iter().position(|&byte| byte == 0)? + 1 + HASH.len_in_bytes())
        .filter(|&length| length <= data.len())
}

/// The length of the whole entries with which both `a` and `b` start.
fn shared_entries(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let start = 8 * words.take_while(|(a, b)| u64::from_ne_bytes(**a) == u64::from_ne_bytes(**b)).count();
    let same = start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count();
    let mut length = 0;
    while let Some(next) = entry_length(&a[length..same]) {
        length += next;
    }
    length
}

impl Objects {
    /// The entries of the tree `id`, in git's order: a directory sorts as if its name ended with a slash.
    pub fn tree(&self, id: ObjectId) -> Result<Vec<TreeEntry>> {
        let data = self.read_as(id, Kind::Tree)?;
        TreeRefIter::from_bytes(&data, HASH).map(|entry| entry.map(own).map_err(|_| corrupt(id))).collect()
    }

    /// The entries of two trees, without most of those that both have. Those are passed over undecoded, which is what
    /// makes comparing a commit with its parent cheap.
    pub fn unshared_entries(&self, ids: [ObjectId; 2]) -> Result<[Vec<TreeEntry>; 2]> {
        let data = [self.read_as(ids[0], Kind::Tree)?, self.read_as(ids[1], Kind::Tree)?];
        let (mut rest, mut found) = ([data[0].as_slice(), data[1].as_slice()], [Vec::new(), Vec::new()]);
        while rest[0] != rest[1] {
            let shared = shared_entries(rest[0], rest[1]);
            rest = rest.map(|rest| &rest[shared..]);
            let first = |side: usize| {
                let entry = TreeRefIter::from_bytes(rest[side], HASH).next();
                entry.transpose().map_err(|_| corrupt(ids[side]))
            };
            let firsts = [first(0)?, first(1)?];
            let order = firsts[0].zip(firsts[1]).map_or(std::cmp::Ordering::Equal, |(a, b)| a.cmp(&b));
            for (side, is_next) in [order.is_le(), order.is_ge()].into_iter().enumerate() {
                if let Some(entry) = firsts[side].filter(|_| is_next) {
                    found[side].push(own(entry));
                    rest[side] = &rest[side][entry_length(rest[side]).ok_or_else(|| corrupt(ids[side]))?..];
                }
            }
        }
        Ok(found)
    }

    /// The entry at `path` under `tree`. The empty path gives the tree itself.
    pub fn tree_entry(&self, tree: ObjectId, path: &[u8]) -> Result<Option<TreeEntry>> {
        let (mut mode, mut id) = (Mode::TREE, tree);
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            let entries = if mode == Mode::TREE { self.tree(id)? } else { Vec::new() };
            let Some(entry) = entries.iter().find(|entry| entry.path == name) else { return Ok(None) };
            (mode, id) = (entry.mode, entry.id);
        }
        Ok(Some(TreeEntry { path: path.into(), mode, id }))
    }

    /// The files, links and submodules at any depth of `tree` that `pathspec` matches, in the index's order.
    pub fn flatten(&self, tree: ObjectId, pathspec: &Pathspec) -> Result<Vec<TreeEntry>> {
        self.flatten_except(tree, pathspec, &mut |_| false)
    }

    /// Like [`Self::flatten`], without the directories for which `skips` gives true. It sees them in order.
    pub fn flatten_except(
        &self,
        tree: ObjectId,
        pathspec: &Pathspec,
        skips: &mut dyn FnMut(&TreeEntry) -> bool,
    ) -> Result<Vec<TreeEntry>> {
        let mut files = Vec::new();
        let mut pending = vec![(TreeEntry { path: BString::default(), mode: Mode::TREE, id: tree }, 0)];
        while let Some((entry, depth)) = pending.pop() {
            if entry.mode != Mode::TREE {
                if pathspec.matches_entry(&entry.path, entry.mode) {
                    files.push(entry);
                }
            } else if depth > self.max_depth {
                return Err(fatal!("exceeded maximum allowed tree depth"));
            } else if pathspec.may_match_within(&entry.path) && !skips(&entry) {
                for child in self.tree(entry.id)?.into_iter().rev() {
                    pending.push((
                        TreeEntry { path: paths::join(&entry.path, &child.path), ..child },
                        depth + 1,
                    ));
                }
            }
        }
        Ok(files)
    }

    /// Stores the trees that hold `files`, which are in the index's order, and returns the top one.
    pub fn write_tree(&self, files: &[TreeEntry]) -> Result<ObjectId> {
        if files.iter().any(|file| paths::parents(&file.path).count() > self.max_depth) {
            return Err(fatal!("exceeded maximum allowed tree depth"));
        }
        self.write_subtree(files, 0)
    }

    /// All of `files` share their first `skip` bytes, which are the subtree's path and a slash.
    fn write_subtree(&self, mut files: &[TreeEntry], skip: usize) -> Result<ObjectId> {
        let mut data = Vec::new();
        while let Some(first) = files.first() {
            let (name, mode, id, count) = match first.path[skip..].split_once_str("/") {
                None => (&first.path[skip..], first.mode, first.id, 1),
                Some((name, _)) => {
                    let prefix = &first.path[..=skip + name.len()];
                    let count = files.partition_point(|file| file.path.starts_with(prefix));
                    (name, Mode::TREE, self.write_subtree(&files[..count], prefix.len())?, count)
                }
            };
            data.extend([format!("{:o} ", mode.0).as_bytes(), name, b"\0", id.as_slice()].concat());
            files = &files[count..];
        }
        self.write(Kind::Tree, &data)
    }
}
