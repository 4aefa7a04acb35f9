//! Packs, read by offset.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_pack::data::Entry;
use gix_pack::data::entry::Header;
use gix_zlib::Decompress;

use super::pack_index::{PackIndex, Row};
use super::paged::Paged;
use super::{HASH, Object, buffer, delta};
use crate::{Context, Kind, ObjectId, Result, fatal};

/// Bytes of pages, for all packs together and again for their indexes.
const PAGE_BUDGET: u64 = 32 << 20;
/// Bytes of objects kept because deltas are likely to build on them.
const BASE_BUDGET: usize = 48 << 20;
/// What keeping an object costs beyond its contents.
const BASE_OVERHEAD: usize = 96;

/// A pack with its index.
pub struct Pack {
    /// Tells this pack's entries from others' in the cache.
    number: usize,
    pub(super) index: PackIndex,
    data: Paged,
    size: u64,
    /// Its rows in its own order, once something has needed them.
    by_offset: OnceCell<Vec<Row>>,
}

thread_local! {
    static OPENED: Cell<usize> = const { Cell::new(0) };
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
    /// Opens the pack that has the index `index`, and is `size` bytes long.
    fn open(index: PathBuf, size: u64, budget: u64) -> Result<Self> {
        let data = Paged::new(index.with_extension("pack"), budget);
        let number = OPENED.replace(OPENED.get() + 1);
        Ok(Self {
            number,
            index: PackIndex::open(Paged::new(index, budget))?,
            data,
            size,
            by_offset: OnceCell::new(),
        })
    }

    /// The rows of the index file `path`, in order of name.
    pub fn read_index(path: &Path) -> Result<Vec<Row>> {
        PackIndex::open(Paged::new(path.into(), PAGE_BUDGET))?.by_name()
    }

    /// The packs of these object directories, largest first. Those that are `known` are not opened again.
    pub(super) fn open_all(directories: &[PathBuf], known: &[Rc<Self>]) -> Result<Rc<[Rc<Self>]>> {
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
        let open = |(size, index): (u64, PathBuf)| {
            let path = index.with_extension("pack");
            match known.iter().find(|pack| pack.path() == path) {
                Some(pack) => Ok(Rc::clone(pack)),
                None => Self::open(index, size, (PAGE_BUDGET as f64 * size as f64 / total as f64) as u64)
                    .map(Rc::new),
            }
        };
        found.into_iter().map(open).collect()
    }

    /// The header of the entry at `offset`.
    pub fn entry(&self, offset: u64) -> Result<Entry> {
        let entry = Entry::from_read(&mut self.data.reader(offset), offset, HASH.len_in_bytes());
        entry.context(|| self.unreadable(offset))
    }

    /// Where the base of the delta at `offset` is, which is `depth` steps into a chain.
    fn base_of(&self, offset: u64, header: Header, depth: usize) -> Result<u64> {
        let base = match header {
            Header::OfsDelta { base_distance } => Header::verified_base_pack_offset(offset, base_distance),
            Header::RefDelta { base_id } => self.index.offset_of(base_id)?,
            _ => None,
        };
        // A chain longer than the pack is a loop.
        let base = base.filter(|_| depth < self.index.len() as usize);
        base.ok_or_else(|| fatal!("{}: its delta has no base", self.unreadable(offset)))
    }

    /// The type and size of the object at `offset`, without making it.
    pub(super) fn header(&self, mut offset: u64, caches: &Caches) -> Result<(Kind, u64)> {
        let (mut entry, mut depth) = (self.entry(offset)?, 0);
        let mut size = Some(entry.decompressed_size);
        if entry.header.is_delta() {
            let mut start = [0; 20];
            let length = self.inflate_into(&entry, caches, &mut start).context(|| self.unreadable(offset))?;
            size = delta::result_size(&start[..length]);
        }
        let size = size.ok_or_else(|| fatal!("{}: corrupt delta", self.unreadable(offset)))?;
        loop {
            if let Some(kind) = entry.header.as_kind() {
                return Ok((kind, size));
            }
            offset = self.base_of(offset, entry.header, depth)?;
            (entry, depth) = (self.entry(offset)?, depth + 1);
        }
    }

    /// The object at `offset`: follows its chain of deltas down to a whole or cached object, then applies them.
    pub(super) fn read(&self, mut offset: u64, caches: &Caches) -> Result<Object> {
        let mut bases = caches.bases.borrow_mut();
        let mut deltas = Vec::new();
        let mut object = loop {
            if let Some(object) = bases.objects.get(&(self.number, offset)) {
                break object.clone();
            }
            let entry = self.entry(offset)?;
            if let Some(kind) = entry.header.as_kind() {
                let data = self.inflate(&entry, caches).context(|| self.unreadable(offset))?;
                let object = Object { kind, data: Rc::new(data) };
                if !deltas.is_empty() {
                    bases.keep((self.number, offset), &object);
                }
                break object;
            }
            let base = self.base_of(offset, entry.header, deltas.len())?;
            deltas.push((std::mem::replace(&mut offset, base), entry));
        };
        for (offset, entry) in deltas.into_iter().rev() {
            let data = self.inflate(&entry, caches).and_then(|delta| delta::apply(&object.data, &delta));
            object.data = Rc::new(data.context(|| self.unreadable(offset))?);
            bases.keep((self.number, offset), &object);
        }
        Ok(object)
    }

    /// The name of the base of the delta at `offset`, and the delta itself, if those can be read.
    pub(super) fn delta_at(&self, offset: u64, caches: &Caches) -> Option<(ObjectId, Vec<u8>)> {
        let entry = self.entry(offset).ok()?;
        let base = match entry.header {
            Header::RefDelta { base_id } => base_id,
            Header::OfsDelta { .. } => self.storage(offset).ok()?.1,
            _ => return None,
        };
        Some((base, self.inflate(&entry, caches).ok()?))
    }

    fn inflate(&self, entry: &Entry, caches: &Caches) -> io::Result<Vec<u8>> {
        // One spare byte makes the decoder go on to the stream's end, and check its checksum.
        let mut data = buffer(entry.decompressed_size.saturating_add(1))?;
        data.resize(entry.decompressed_size as usize + 1, 0);
        let length = self.inflate_into(entry, caches, &mut data)?;
        data.pop();
        if length == data.len() { Ok(data) } else { Err(io::Error::other("wrong size")) }
    }

    fn inflate_into(&self, entry: &Entry, caches: &Caches, data: &mut [u8]) -> io::Result<usize> {
        let mut inflater = caches.inflater.borrow_mut();
        let inflater = inflater.get_or_insert_with(Decompress::new);
        inflater.reset();
        gix_zlib::stream::inflate::read(&mut self.data.reader(entry.data_offset), inflater, data)
    }

    /// The path of its `.pack` file.
    pub fn path(&self) -> &Path {
        self.data.path()
    }

    /// The length of that file.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// How many objects it has.
    pub fn count(&self) -> u32 {
        self.index.len()
    }

    /// Whether its index has a checksum for each entry. One of version 1 has none.
    pub fn has_checksums(&self) -> bool {
        !self.index.is_version_1
    }

    /// Whether there is a file beside it with `extension`, such as `keep`.
    pub fn has_companion(&self, extension: &str) -> bool {
        self.path().with_extension(extension).exists()
    }

    /// Where the object `id` starts, if it has it.
    pub fn offset_of(&self, id: ObjectId) -> Result<Option<u64>> {
        self.index.offset_of(id)
    }

    /// Its bytes from `offset` on, as they are stored.
    pub fn bytes_from(&self, offset: u64) -> impl BufRead + '_ {
        self.data.reader(offset)
    }

    /// The rows of its index, in the pack's order.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = self.index.by_name()?;
        rows.sort_unstable_by_key(|row| row.offset);
        Ok(rows)
    }

    /// How many bytes the entry at `offset` takes, and what it is a delta against, if anything.
    pub(super) fn storage(&self, offset: u64) -> Result<(u64, ObjectId)> {
        let rows = match self.by_offset.get() {
            Some(rows) => rows,
            None => self.rows().map(|rows| self.by_offset.get_or_init(|| rows))?,
        };
        let after = |offset| rows.partition_point(|row| row.offset <= offset);
        let trailer = self.size.saturating_sub(HASH.len_in_bytes() as u64);
        let (end, header) =
            (rows.get(after(offset)).map_or(trailer, |row| row.offset), self.entry(offset)?.header);
        let base = header.is_delta().then(|| self.base_of(offset, header, 0)).transpose()?;
        let base = base.and_then(|base| rows[..after(base)].last()).map_or(super::NULL_ID, |row| row.id);
        Ok((end.saturating_sub(offset), base))
    }

    /// Its objects and their types, in its own order. A delta has its base's type, so few need to be read.
    pub fn inventory(&self) -> Result<Vec<(ObjectId, Kind)>> {
        let (rows, caches) = (self.rows()?, Caches::default());
        let mut objects: Vec<(_, Kind)> = Vec::with_capacity(rows.len());
        for &Row { offset, id, .. } in &rows {
            let known = match self.entry(offset)?.header {
                Header::OfsDelta { base_distance } => {
                    let base =
                        rows.binary_search_by_key(&offset.wrapping_sub(base_distance), |row| row.offset);
                    base.ok().and_then(|row| objects.get(row)).map(|base| base.1)
                }
                header => header.as_kind(),
            };
            objects.push((id, known.map_or_else(|| self.header(offset, &caches).map(|it| it.0), Ok)?));
        }
        Ok(objects)
    }

    fn unreadable(&self, offset: u64) -> String {
        format!("unable to read the object at offset {offset} of {}", self.data.path().display())
    }
}
