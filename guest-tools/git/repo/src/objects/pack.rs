//! Packs, read by offset.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_pack::data::Entry;
use gix_pack::data::entry::Header;
use gix_zlib::Decompress;

use super::pack_index::PackIndex;
use super::paged::Paged;
use super::{HASH, Object, buffer, delta};
use crate::{Context, Kind, ObjectId, Result, fatal};

/// Bytes of pages, for all packs together and again for their indexes.
const PAGE_BUDGET: u64 = 32 << 20;
/// Bytes of objects kept because deltas are likely to build on them.
const BASE_BUDGET: usize = 48 << 20;
/// What keeping an object costs beyond its contents.
const BASE_OVERHEAD: usize = 96;

pub struct Pack {
    /// Tells this pack's entries from others' in the cache.
    number: usize,
    pub index: PackIndex,
    data: Paged,
}

/// What all the packs of a repository share.
#[derive(Default)]
pub struct Caches {
    bases: RefCell<Bases>,
    inflater: RefCell<Option<Decompress>>,
}

/// Recently made objects, by pack and offset. The oldest go first.
#[derive(Default)]
struct Bases {
    objects: HashMap<(usize, u64), Object>,
    order: VecDeque<(usize, u64)>,
    size: usize,
}

impl Bases {
    fn keep(&mut self, key: (usize, u64), object: &Object) {
        if object.data.len() > BASE_BUDGET / 4 {
            return;
        }
        self.size += object.data.len() + BASE_OVERHEAD;
        self.objects.insert(key, object.clone());
        self.order.push_back(key);
        while self.size > BASE_BUDGET
            && let Some(oldest) = self.order.pop_front().and_then(|key| self.objects.remove(&key))
        {
            self.size -= oldest.data.len() + BASE_OVERHEAD;
        }
    }
}

impl Pack {
    /// The packs of these object directories, largest first.
    pub fn open_all(directories: &[PathBuf]) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for directory in directories.iter().map(|directory| directory.join("pack")) {
            let names = crate::files::optional(command::list_directory(&directory));
            let names =
                names.context(|| format!("unable to open {}", directory.display()))?.unwrap_or_default();
            for index in names.iter().map(|(name, _)| directory.join(name)) {
                if index.extension().is_some_and(|extension| extension == "idx")
                    && let Ok(pack) = index.with_extension("pack").metadata()
                {
                    found.push((pack.len(), index));
                }
            }
        }
        found.sort_by(|a, b| b.cmp(a));
        let total: u64 = found.iter().map(|(size, _)| size).sum();
        let open = |(number, (size, index)): (usize, (u64, PathBuf))| {
            let budget = (PAGE_BUDGET as f64 * size as f64 / total as f64) as u64;
            let data = Paged::new(index.with_extension("pack"), budget);
            Ok(Self { number, index: PackIndex::open(Paged::new(index, budget))?, data })
        };
        found.into_iter().enumerate().map(open).collect()
    }

    /// The object at `offset`: follows its chain of deltas down to a whole or cached object, then applies them.
    pub fn read(&self, mut offset: u64, caches: &Caches) -> Result<Object> {
        let mut bases = caches.bases.borrow_mut();
        let mut deltas = Vec::new();
        let mut object = loop {
            if let Some(object) = bases.objects.get(&(self.number, offset)) {
                break object.clone();
            }
            let entry = Entry::from_read(&mut self.data.reader(offset), offset, HASH.len_in_bytes());
            let entry = entry.context(|| self.unreadable(offset))?;
            if let Some(kind) = entry.header.as_kind() {
                let data = self.inflate(&entry, caches).context(|| self.unreadable(offset))?;
                let object = Object { kind, data: Rc::new(data) };
                if !deltas.is_empty() {
                    bases.keep((self.number, offset), &object);
                }
                break object;
            }
            let base = match entry.header {
                Header::OfsDelta { base_distance } => {
                    Header::verified_base_pack_offset(offset, base_distance)
                }
                Header::RefDelta { base_id } => self.index.offset_of(base_id)?,
                _ => None,
            };
            // A chain longer than the pack is a loop.
            let base = base.filter(|_| deltas.len() < self.index.len() as usize);
            deltas.push((offset, entry));
            offset = base.ok_or_else(|| fatal!("{}: its delta has no base", self.unreadable(offset)))?;
        };
        for (offset, entry) in deltas.into_iter().rev() {
            let data = self.inflate(&entry, caches).and_then(|delta| delta::apply(&object.data, &delta));
            object.data = Rc::new(data.context(|| self.unreadable(offset))?);
            bases.keep((self.number, offset), &object);
        }
        Ok(object)
    }

    fn inflate(&self, entry: &Entry, caches: &Caches) -> io::Result<Vec<u8>> {
        // One spare byte makes the decoder go on to the stream's end, and check its checksum.
        let mut data = buffer(entry.decompressed_size.saturating_add(1))?;
        data.resize(entry.decompressed_size as usize + 1, 0);
        let mut inflater = caches.inflater.borrow_mut();
        let inflater = inflater.get_or_insert_with(Decompress::new);
        inflater.reset();
        let length =
            gix_zlib::stream::inflate::read(&mut self.data.reader(entry.data_offset), inflater, &mut data)?;
        data.pop();
        if length == data.len() { Ok(data) } else { Err(io::Error::other("wrong size")) }
    }

    pub fn path(&self) -> &Path {
        self.data.path()
    }

    /// Its objects and their types, in its own order. A delta has its base's type, so few need to be read.
    pub fn inventory(&self) -> Result<Vec<(ObjectId, Kind)>> {
        let (rows, caches) = (self.index.by_offset()?, Caches::default());
        let mut objects: Vec<(_, Kind)> = Vec::with_capacity(rows.len());
        for &(offset, id) in &rows {
            let entry = Entry::from_read(&mut self.data.reader(offset), offset, HASH.len_in_bytes());
            let known = match entry.context(|| self.unreadable(offset))?.header {
                Header::OfsDelta { base_distance } => {
                    let base = rows.binary_search_by_key(&offset.wrapping_sub(base_distance), |row| row.0);
                    base.ok().and_then(|row| objects.get(row)).map(|base| base.1)
                }
                header => header.as_kind(),
            };
            objects.push((id, known.map_or_else(|| self.read(offset, &caches).map(|it| it.kind), Ok)?));
        }
        Ok(objects)
    }

    fn unreadable(&self, offset: u64) -> String {
        format!("unable to read the object at offset {offset} of {}", self.data.path().display())
    }
}
