//! The object database: loose objects, packs, and those of the alternates.

mod delta;
mod inventory;
mod loose;
mod pack;
mod pack_index;
mod pack_writer;
mod paged;
mod parsed;
mod substitutes;
mod tree;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use delta::apply as apply_delta;
pub use parsed::{Commit, Tag};
pub use substitutes::Substitutes;
pub use tree::{Mode, TreeEntry};

use self::pack::Pack;
use crate::{ByteSlice, Kind, ObjectId, Result, fatal, files, process};

pub(crate) const HASH: gix_hash::Kind = gix_hash::Kind::Sha1;
/// The name of no object.
pub const NULL_ID: ObjectId = ObjectId::null(HASH);
/// The tree with no entries, which every repository has.
pub const EMPTY_TREE: ObjectId = ObjectId::empty_tree(HASH);
/// The blob with no bytes.
pub const EMPTY_BLOB: ObjectId = ObjectId::empty_blob(HASH);

/// git follows no more alternates of alternates than this.
const ALTERNATE_DEPTH: usize = 5;

/// An object's type and contents.
#[derive(Clone)]
pub struct Object {
    /// Its type.
    pub kind: Kind,
    /// Its contents, which a pack's cache may share.
    pub data: Rc<Vec<u8>>,
}

/// The name of an object with these contents.
pub fn hash(kind: Kind, data: &[u8]) -> Result<ObjectId> {
    gix_object::compute_hash(HASH, kind, data).map_err(|error| fatal!("{error}"))
}

/// Whether `data` can be read as an object of `kind`.
pub fn is_well_formed(kind: Kind, data: &[u8]) -> bool {
    // gitoxide knows only the first four headers of a tag, and any may follow.
    let known = || data.lines_with_terminator().take(4).map(<[u8]>::len).sum();
    let data = if kind == Kind::Tag { &data[..known()] } else { data };
    gix_object::Data { kind, object_hash: HASH, data }.decode().is_ok()
}

/// A repository's objects.
pub struct Objects {
    /// The repository's own directory, and then its alternates.
    directories: Vec<PathBuf>,
    packs: OnceCell<Vec<Pack>>,
    caches: pack::Caches,
    /// The loose objects, by the first byte of their names, as far as they have been listed.
    listed: RefCell<HashMap<u8, Vec<ObjectId>>>,
    shallow: HashSet<ObjectId>,
    /// A command that copies objects as they are stored must empty this.
    pub substitutes: Substitutes,
}

impl Objects {
    /// The objects of the repository whose shared files are in `common_dir`.
    pub fn open(common_dir: &Path) -> Result<Self> {
        let own = process::variable("GIT_OBJECT_DIRECTORY");
        let mut directories = Vec::new();
        let own = own.map_or_else(|| common_dir.join("objects"), |path| command::path(&path).to_owned());
        add_directory(&mut directories, own, 0)?;
        for path in process::variable("GIT_ALTERNATE_OBJECT_DIRECTORIES").unwrap_or_default().split_str(":") {
            if !path.is_empty() {
                add_directory(&mut directories, command::path(path).to_owned(), 1)?;
            }
        }
        let shallow = files::read(&common_dir.join("shallow"))?.unwrap_or_default();
        Ok(Self {
            directories,
            packs: OnceCell::new(),
            caches: pack::Caches::default(),
            listed: RefCell::default(),
            shallow: shallow.lines().filter_map(|line| ObjectId::from_hex(line).ok()).collect(),
            substitutes: Substitutes::default(),
        })
    }

    fn packs(&self) -> Result<&[Pack]> {
        if let Some(packs) = self.packs.get() {
            return Ok(packs);
        }
        let packs = Pack::open_all(&self.directories)?;
        Ok(self.packs.get_or_init(|| packs))
    }

    /// The commits whose parents a shallow clone left out.
    pub fn shallow(&self) -> &HashSet<ObjectId> {
        &self.shallow
    }

    /// The object `id`, if the repository has it.
    pub fn find(&self, id: ObjectId) -> Result<Option<Object>> {
        let id = self.substitutes.object(id)?;
        for pack in self.packs()? {
            if let Some(offset) = pack.index.offset_of(id)? {
                return pack.read(offset, &self.caches).map(Some);
            }
        }
        for directory in &self.directories {
            if let Some(object) = loose::read(directory, id)? {
                return Ok(Some(object));
            }
        }
        Ok((id == EMPTY_TREE).then(|| Object { kind: Kind::Tree, data: Rc::default() }))
    }

    /// The object `id`.
    pub fn read(&self, id: ObjectId) -> Result<Object> {
        self.find(id)?.ok_or_else(|| fatal!("bad object {id}"))
    }

    fn read_as(&self, id: ObjectId, kind: Kind) -> Result<Rc<Vec<u8>>> {
        match self.find(id)? {
            Some(object) if object.kind == kind => Ok(object.data),
            Some(object) => Err(fatal!("object {id} is a {}, not a {kind}", object.kind)),
            None => Err(fatal!("unable to read {kind} {id}")),
        }
    }

    /// The contents of the blob `id`.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        if id == EMPTY_BLOB {
            return Ok(Vec::new());
        }
        self.read_as(id, Kind::Blob).map(Rc::unwrap_or_clone)
    }

    /// Whether the object `id` is stored.
    pub fn contains(&self, id: ObjectId) -> Result<bool> {
        for pack in self.packs()? {
            if pack.index.offset_of(id)?.is_some() {
                return Ok(true);
            }
        }
        Ok(self.directories.iter().any(|directory| loose::path(directory, id).exists()))
    }

    /// Stores an object, unless it is there already, and returns its name.
    pub fn write(&self, kind: Kind, data: &[u8]) -> Result<ObjectId> {
        let id = hash(kind, data)?;
        if !self.contains(id)? {
            loose::write(&self.directories[0], id, kind, data)?;
            self.listed.borrow_mut().remove(&id.first_byte());
        }
        Ok(id)
    }

    /// The objects whose names start with the digits `hex`, in order. It takes at least four digits to find any.
    pub fn with_prefix(&self, hex: &[u8]) -> Result<Vec<ObjectId>> {
        let padded = |digit| {
            let padding = std::iter::repeat(digit);
            ObjectId::from_hex(
                &hex.iter().copied().chain(padding).take(HASH.len_in_hex()).collect::<Vec<_>>(),
            )
        };
        let (Ok(first), Ok(last), 4..=40) = (padded(b'0'), padded(b'f'), hex.len()) else {
            return Ok(Vec::new());
        };
        let mut listed = self.listed.borrow_mut();
        let loose = listed.entry(first.first_byte()).or_insert_with(|| {
            self.directories.iter().flat_map(|directory| loose::list(directory, first.first_byte())).collect()
        });
        let mut found: Vec<_> = loose.iter().copied().filter(|id| (first..=last).contains(id)).collect();
        for pack in self.packs()? {
            found.extend(pack.index.between(first, last)?);
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// The shortest start of `id` that has at least `length` digits and names no other object.
    pub fn abbreviate(&self, id: ObjectId, length: usize) -> Result<String> {
        let mut hex = id.to_string();
        let mut length = length.clamp(4, hex.len());
        for other in self.with_prefix(&hex.as_bytes()[..length])?.into_iter().filter(|&other| other != id) {
            let shared = hex.bytes().zip(other.to_string().bytes()).take_while(|(a, b)| a == b).count();
            length = length.max(shared + 1);
        }
        hex.truncate(length);
        Ok(hex)
    }

    /// How many digits make a clash unlikely among this many objects: half the bits of the count, and at least 7.
    pub(crate) fn default_abbreviation(&self) -> Result<usize> {
        let count: u64 = self.packs()?.iter().map(|pack| u64::from(pack.index.len())).sum();
        Ok((count.max(1).ilog2() as usize + 1).div_ceil(2).max(7))
    }
}

fn add_directory(directories: &mut Vec<PathBuf>, directory: PathBuf, depth: usize) -> Result<()> {
    if depth > ALTERNATE_DEPTH || directories.contains(&directory) {
        return Ok(());
    }
    if depth > 0 && !directory.is_dir() {
        let path = directory.display();
        crate::report::error(format_args!(
            "object directory {path} does not exist; check .git/objects/info/alternates"
        ));
        return Ok(());
    }
    let alternates = files::read(&directory.join("info/alternates"))?.unwrap_or_default();
    directories.push(directory.clone());
    for line in alternates.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")) {
        add_directory(directories, directory.join(command::path(line)), depth + 1)?;
    }
    Ok(())
}

/// An empty buffer with room for `size` bytes. The size comes from a file, so it may be absurd.
fn buffer(size: u64) -> io::Result<Vec<u8>> {
    let mut buffer = Vec::new();
    match usize::try_from(size).map(|size| buffer.try_reserve_exact(size)) {
        Ok(Ok(())) => Ok(buffer),
        _ => Err(io::Error::new(io::ErrorKind::OutOfMemory, format!("out of memory for its {size} bytes"))),
    }
}
