//! What tools make for their own use, and the host is not given: bytecode, caches and virtual environments.
//!
//! Only additions are ever taken for such. A change to a file that the host has stays a change, and so does a host's file
//! that was moved into such a directory.

use std::collections::{HashMap, HashSet};

use super::Obstacle;
use super::compare::{Comparison, Place, Verdict};
use crate::memory::{Body, Bytes, State, Table, is_from_host};
use crate::path;

/// How a `CACHEDIR.TAG` starts, by the Cache Directory Tagging Specification.
const SIGNATURE: &[u8; 43] = b"Signature: 8a477f597d28d172789f06886806bc55";

/// What `venv` and `pip` put in a virtual environment. People sometimes keep their own files beside these.
const ENVIRONMENT: [&[u8]; 8] =
    [b".gitignore", b"CACHEDIR.TAG", b"bin", b"include", b"lib", b"lib64", b"pyvenv.cfg", b"share"];

/// Why a directory is taken to be generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generated {
    /// It is a `__pycache__`.
    Bytecode,
    /// The sandbox made it, with a `CACHEDIR.TAG`.
    Cache,
    /// The sandbox made it, and it is one of Python's virtual environments.
    Environment,
}

impl Generated {
    fn of(place: &Place, table: &Table) -> Option<Self> {
        let dir = place.ino.filter(|_| place.view.is_dir())?;
        if path::split(&place.path).1 == b"__pycache__" {
            return Some(Self::Bytecode);
        }
        if !place.record.base.is_absent() || is_from_host(dir) {
            return None;
        }
        let find = |path: &[u8]| {
            let ino = path::components(path).try_fold(dir, |dir, name| table.child(dir, name))?;
            Some(&table.inode(ino).ok()?.body)
        };
        if find(b"pyvenv.cfg").and(find(b"bin/python")).is_some() {
            return Some(Self::Environment);
        }
        let (Body::File(tag), mut start) = (find(b"CACHEDIR.TAG")?, [0; SIGNATURE.len()]) else {
            return None;
        };
        tag.read(&mut start, 0);
        (start == *SIGNATURE).then_some(Self::Cache)
    }

    fn covers(self, name: &[u8]) -> bool {
        self != Self::Environment || ENVIRONMENT.contains(&name)
    }
}

impl Comparison<'_> {
    /// Keeps generated files in the view, and notes the outermost directories that have any.
    pub(super) fn keep_generated(&mut self, table: &Table) {
        let removed = Removed::in_view(table, &self.places);
        // The outermost directories, and those within them.
        let (mut tops, mut inner) = (HashMap::<Bytes, Generated>::new(), HashSet::<Bytes>::new());
        let mut holding = HashSet::new();
        for (index, place) in self.places.iter_mut().enumerate() {
            let (parent, name) = path::split(&place.path);
            let top = tops.get(parent).filter(|top| top.covers(name));
            if top.is_some() || inner.contains(parent) {
                inner.extend(place.view.is_dir().then(|| place.path.clone()));
            } else if let Some(kind) = Generated::of(place, table) {
                tops.insert(place.path.clone(), kind);
                self.generated.push((index, kind));
            } else {
                continue;
            }
            let is_pending =
                matches!(place.verdict, Verdict::Change { .. } | Verdict::Blocked(Obstacle::Conflict));
            let is_moved = place.ino.is_some_and(is_from_host) || removed.has(&place.view);
            if is_pending && place.record.base.is_absent() && !is_moved {
                // A directory comes back if something else in it has to go to the host.
                place.verdict = Verdict::Keep;
                holding.extend(
                    path::ancestors(&place.path).find(|path| tops.contains_key(*path)).map(Bytes::from),
                );
            }
        }
        self.generated.retain(|(index, _)| holding.contains(&self.places[*index].path));
    }
}

/// The host's files that the sandbox has removed, by length. After a snapshot only their bytes tell where they went.
struct Removed<'t>(HashMap<u64, Vec<&'t State>>);

impl<'t> Removed<'t> {
    fn in_view(table: &'t Table, places: &[Place]) -> Self {
        let mut removed = HashMap::<_, Vec<_>>::new();
        let records =
            places.iter().filter(|it| it.ino.is_none()).filter_map(|it| table.ledger.records.get(&it.path));
        for base in records.map(|record| &record.base) {
            if let Some(blob) = base.blob().filter(|blob| blob.len() > 0) {
                removed.entry(blob.len()).or_default().push(base);
            }
        }
        Self(removed)
    }

    fn has(&self, file: &State) -> bool {
        let Some(alike) = file.blob().and_then(|blob| self.0.get(&blob.len())) else { return false };
        let hashed = file.hashed();
        alike.iter().any(|base| base.has_same_bytes(if base.contents().is_some() { file } else { &hashed }))
    }
}
