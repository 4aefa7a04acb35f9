//! The object database: loose objects, packs, and those of the alternates.

mod delta;
mod inventory;
mod loose;
mod pack;
mod pack_index;
mod paged;
mod parsed;
mod substitutes;
mod tree;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

pub use delta::apply as apply_delta;
pub use pack::Pack;
pub use pack_index::Row;
pub use paged::Paged;
pub use parsed::{Commit, Node, Tag};
pub use substitutes::Substitutes;
pub(crate) use tree::MAX_DEPTH;
pub use tree::{Mode, TreeEntry};

use crate::{ByteSlice, Context, Kind, ObjectId, Place, Result, fatal, files, process};

pub(crate) const HASH: gix_hash::Kind = gix_hash::Kind::Sha1;
/// The name of no object.
pub const NULL_ID: ObjectId = ObjectId::null(HASH);
/// The tree with no entries, which every repository has.
pub const EMPTY_TREE: ObjectId = ObjectId::empty_tree(HASH);
/// The blob with no bytes.
pub const EMPTY_BLOB: ObjectId = ObjectId::empty_blob(HASH);

/// git follows no more alternates of alternates than this.
const ALTERNATE_DEPTH: usize = 5;

/// How old the file of an object that is written again may be. `prune` spares only recent ones.
const FRESH: Duration = Duration::from_secs(60 * 60);

/// A set of names, which are hashes already.
pub type IdSet = HashSet<ObjectId, gix_hashtable::hash::Builder>;
/// A map from names.
pub type IdMap<V> = HashMap<ObjectId, V, gix_hashtable::hash::Builder>;

type Packs = Rc<[Rc<Pack>]>;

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

/// Like [`hash`], for a type that git need not know.
pub fn hash_literally(kind: &[u8], data: &[u8]) -> Result<ObjectId> {
    let mut hasher = gix_hash::hasher(HASH);
    hasher.update(&loose::encode_header(kind, data));
    hasher.update(data);
    hasher.try_finalize().map_err(|error| fatal!("{error}"))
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
    packs: RefCell<Option<Packs>>,
    caches: pack::Caches,
    nodes: RefCell<IdMap<Rc<Node>>>,
    /// The loose objects, by the first byte of their names, as far as they have been listed.
    listed: RefCell<HashMap<u8, Vec<ObjectId>>>,
    /// The objects for which [`Self::salvage`] is running, so that a loop of deltas ends.
    salvaging: RefCell<IdSet>,
    shallow: HashSet<ObjectId>,
    /// A command that copies objects as they are stored must empty this.
    pub substitutes: Substitutes,
    /// How deeply trees may be nested.
    pub max_depth: usize,
    /// What new commits say that their encoding is, if anything.
    pub(crate) commit_encoding: Option<crate::BString>,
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
        Ok(Self {
            directories,
            packs: RefCell::default(),
            caches: pack::Caches::default(),
            nodes: RefCell::default(),
            listed: RefCell::default(),
            salvaging: RefCell::default(),
            shallow: read_shallow(common_dir)?,
            substitutes: Substitutes::default(),
            commit_encoding: None,
            max_depth: tree::MAX_DEPTH,
        })
    }

    /// Where new objects go.
    pub fn directory(&self) -> &Path {
        &self.directories[0]
    }

    /// The directories whose objects are borrowed.
    pub fn alternates(&self) -> &[PathBuf] {
        &self.directories[1..]
    }

    /// Borrows the objects of `directory` too, for as long as this is open.
    pub fn borrow(&mut self, directory: PathBuf) -> Result<()> {
        add_directory(&mut self.directories, directory, 1)?;
        self.rescan().map(drop)
    }

    /// The packs, the alternates' included.
    pub fn packs(&self) -> Result<Packs> {
        let mut packs = self.packs.borrow_mut();
        match &*packs {
            Some(packs) => Ok(Rc::clone(packs)),
            None => Ok(Rc::clone(packs.insert(Pack::open_all(&self.directories, &[])?))),
        }
    }

    /// Looks for packs that have come or gone, and returns whether any has.
    pub fn rescan(&self) -> Result<bool> {
        let old = self.packs.take().unwrap_or_default();
        let new = Pack::open_all(&self.directories, &old)?;
        let is_same = old.len() == new.len() && old.iter().zip(&*new).all(|(old, new)| Rc::ptr_eq(old, new));
        self.packs.replace(Some(new));
        self.listed.take();
        Ok(!is_same)
    }

    /// The commits whose parents a shallow clone left out.
    pub fn shallow(&self) -> &HashSet<ObjectId> {
        &self.shallow
    }

    /// Changes them, and their list in `common_dir`.
    pub fn edit_shallow(
        &mut self,
        common_dir: &Path,
        edit: impl FnOnce(&mut HashSet<ObjectId>),
    ) -> Result<()> {
        let path = common_dir.join("shallow");
        let lock = files::Lock::take(&path)?;
        self.shallow = read_shallow(common_dir)?;
        edit(&mut self.shallow);
        let mut lines: Vec<_> = self.shallow.iter().map(|id| format!("{id}\n")).collect();
        lines.sort();
        if lines.is_empty() { files::remove(&path) } else { lock.commit(lines.concat().as_bytes()) }
    }

    /// The first pack that has the object `id`, and its offset there.
    pub fn locate(&self, id: ObjectId) -> Result<Option<(Rc<Pack>, u64)>> {
        for pack in self.packs()?.iter() {
            if let Some(offset) = pack.index.offset_of(id)? {
                return Ok(Some((Rc::clone(pack), offset)));
            }
        }
        Ok(None)
    }

    /// The object `id`, if the repository has it.
    pub fn find(&self, id: ObjectId) -> Result<Option<Object>> {
        self.stored(self.substitutes.object(id)?)
    }

    /// Like [`Self::find`], but it gives no replacement.
    pub fn stored(&self, id: ObjectId) -> Result<Option<Object>> {
        let packed = |pack: &Pack, offset| {
            pack.read(offset, &self.caches).or_else(|error| self.salvage(id, pack, offset).ok_or(error))
        };
        let found = self.search(id, &packed, &|directory| loose::read(directory, id))?;
        Ok(found.or_else(|| (id == EMPTY_TREE).then(|| Object { kind: Kind::Tree, data: Rc::default() })))
    }

    /// The object `id`, if it is a sound delta at `offset` and its base has a sound copy anywhere.
    fn salvage(&self, id: ObjectId, pack: &Pack, offset: u64) -> Option<Object> {
        let (base, delta) = pack.delta_at(offset, &self.caches)?;
        self.salvaging.borrow_mut().insert(id).then_some(())?;
        let base = self.stored(base);
        self.salvaging.borrow_mut().remove(&id);
        let Object { kind, data } = base.ok()??;
        let data = apply_delta(&data, &delta).ok()?;
        (hash(kind, &data).ok()? == id).then(|| Object { kind, data: Rc::new(data) })
    }

    /// The type and size of the object that is stored as `id`, without reading all of it.
    pub fn header(&self, id: ObjectId) -> Result<Option<(Kind, u64)>> {
        let loose = |directory: &Path| {
            files::optional(loose::header(&loose::path(directory, id)))
                .context(|| format!("unable to read {id}"))
        };
        let packed = |pack: &Pack, offset| {
            let salvaged = || self.salvage(id, pack, offset).map(|it| (it.kind, it.data.len() as u64));
            pack.header(offset, &self.caches).or_else(|error| salvaged().ok_or(error))
        };
        let found = self.search(id, &packed, &loose)?;
        Ok(found.or((id == EMPTY_TREE).then_some((Kind::Tree, 0))))
    }

    /// How many bytes the object `id` takes on the disk, and what it is a delta against, if anything.
    pub fn storage(&self, id: ObjectId) -> Result<(u64, ObjectId)> {
        match (self.locate(id)?, self.loose_file(id)) {
            (Some((pack, offset)), _) => pack.storage(offset),
            (None, Some(path)) => Ok((path.metadata()?.len(), NULL_ID)),
            (None, None) => Ok((0, NULL_ID)),
        }
    }

    /// Stores a loose object that claims the type `kind`, which need not be one that git knows.
    pub fn write_literally(&self, kind: &[u8], data: &[u8]) -> Result<ObjectId> {
        let id = hash_literally(kind, data)?;
        loose::write(self.directory(), id, kind, data).map(|()| id)
    }

    /// The type and size that the loose object `id` claims, which need not be ones that git knows.
    pub fn literal_header(&self, id: ObjectId) -> Option<(crate::BString, u64)> {
        loose::literal_header(&self.loose_file(id)?)
    }

    /// Reads the first sound copy of `id`. Another process may be moving it to a new pack meanwhile.
    fn search<T>(
        &self,
        id: ObjectId,
        packed: &dyn Fn(&Pack, u64) -> Result<T>,
        loose: &dyn Fn(&Path) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        loop {
            let (packs, mut failure) = (self.packs()?, None);
            let in_pack =
                |pack: &Rc<Pack>| pack.offset_of(id)?.map(|offset| packed(pack, offset)).transpose();
            for copy in packs.iter().map(in_pack).chain(self.directories.iter().map(|path| loose(path))) {
                match copy {
                    Ok(None) => {}
                    Ok(found) => return Ok(found),
                    Err(error) => failure = failure.or(Some(error)),
                }
            }
            if !self.rescan()? {
                return failure.map_or(Ok(None), Err);
            }
        }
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
        Ok(self.locate(id)?.is_some() || self.loose_file(id).is_some())
    }

    /// The file of the object `id`, if it is loose.
    pub fn loose_file(&self, id: ObjectId) -> Option<PathBuf> {
        self.directories.iter().map(|directory| loose::path(directory, id)).find(|path| path.exists())
    }

    /// Stores an object, unless it is there already, and returns its name.
    pub fn write(&self, kind: Kind, data: &[u8]) -> Result<ObjectId> {
        let id = hash(kind, data)?;
        let is_kept = match self.locate(id)? {
            // Such a pack has a time for each of its objects, which are due to be pruned.
            Some((pack, _)) => !pack.has_companion("mtimes") && freshen(pack.path()),
            None => self.loose_file(id).is_some_and(|path| freshen(&path)),
        };
        if !is_kept {
            self.write_loose(id, kind, data)?;
        }
        Ok(id)
    }

    /// Gives the object `id` a file of its own, even if it is packed, and returns that file.
    pub fn write_loose(&self, id: ObjectId, kind: Kind, data: &[u8]) -> Result<PathBuf> {
        loose::write(self.directory(), id, kind.as_bytes(), data)?;
        self.listed.borrow_mut().remove(&id.first_byte());
        Ok(loose::path(self.directory(), id))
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
        for pack in self.packs()?.iter() {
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

fn read_shallow(common_dir: &Path) -> Result<HashSet<ObjectId>> {
    let list = files::read(&common_dir.join("shallow"))?.unwrap_or_default();
    Ok(list.lines().filter_map(|line| ObjectId::from_hex(line).ok()).collect())
}

/// Makes the file `path` recent, so that its objects outlast a `prune` that runs before anything names them. Returns
/// whether it is still there.
fn freshen(path: &Path) -> bool {
    let Ok(modified) = path.metadata().and_then(|found| found.modified()) else { return false };
    if modified.elapsed().is_ok_and(|age| age > FRESH) && Place::of(path) != Place::View {
        // What cannot be touched, such as a read-only alternate, cannot be pruned from here either.
        let _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
    true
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
        let path = directory.join(command::path(&crate::paths::unquote(line)));
        add_directory(directories, path.canonicalize().unwrap_or(path), depth + 1)?;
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
