//! Reading a snapshot, which is untrusted: all that it makes is in memory, and within the disk limit.

use std::io::Read;
use std::sync::Arc;

use wentle_abi::fs::{NAME_MAX, PATH_MAX, Timestamp};
use wentle_abi::{Credentials, Errno};

use super::RestoreError::{Corrupt, TooLarge};
use super::fields::Attributes;
use super::frames::FrameReader;
use super::{Outcome, RestoreError, SavedView, tag};
use crate::memory::{Body, Bytes, COST_OF_EMPTY_FILE, Dir, Inode, Layer, ROOT_INO, Table, Tree};
use crate::quota::{Account, Quota};
use crate::{Image, Vfs, clock, path, xattr};

/// A mount's top is free, so their number needs a bound.
const MAX_MOUNTS: u32 = 4096;

/// The caller's state may be this large, or as large as the disk limit.
const STATE_ALLOWANCE: u64 = 1 << 20;

impl Vfs {
    /// A tree that is `image` with a [snapshot](Self::snapshot) laid over it, and the state saved with it.
    /// It has no mounts. Each view returns when a folder is [mounted](Self::mount) copy-on-write where it was.
    pub fn restore(
        image: &Image,
        disk_limit: u64,
        input: impl Read,
    ) -> Result<(Self, Vec<u8>), RestoreError> {
        Self::read(image, disk_limit, FrameReader::start(input, None)?)
    }

    /// As [`Self::restore`], from what [`Self::snapshot_split`] wrote.
    pub fn restore_split<R: Read>(image: &Image, disk_limit: u64, tree: R, contents: R) -> Outcome<Self> {
        Ok(Self::read(image, disk_limit, FrameReader::start(tree, Some(contents))?)?.0)
    }

    fn read(image: &Image, disk_limit: u64, mut frames: FrameReader<impl Read>) -> Outcome<(Self, Vec<u8>)> {
        let quota = Quota::new(disk_limit);
        let len = Some(frames.u64()?).filter(|&len| len <= disk_limit.max(STATE_ALLOWANCE));
        let state = frames.take(len.and_then(|len| len.try_into().ok()).ok_or(TooLarge(disk_limit))?)?;
        let mut tree =
            Reader::read_tree(&mut frames, Tree::new(image.table().clone(), Account::new(&quota)), None)?;
        let (mut saved_views, mut saved_owners) = (Vec::new(), Vec::new());
        if frames.version > 1 {
            let root = tree.table.inodes.get_mut(&ROOT_INO).expect("no record removes the root");
            (root.mode, root.owner) = (frames.mode()?, frames.owner()?);
            for _ in 0..count_of_mounts(&mut frames)? {
                saved_views.push(read_view(&mut frames, &quota)?);
            }
            for _ in 0..count_of_mounts(&mut frames)? {
                saved_owners.push((frames.string(PATH_MAX)?, frames.owners(Account::new(&quota))?));
            }
        }
        frames.finish()?;
        Ok((
            Self { saved_views, saved_owners, ..Self::assemble(image, Layer::in_memory(tree), quota) },
            state,
        ))
    }
}

fn count_of_mounts(frames: &mut FrameReader<impl Read>) -> Outcome<u32> {
    Some(frames.u32()?).filter(|count| *count <= MAX_MOUNTS).ok_or(Corrupt("it has too many mounts"))
}

fn read_view(frames: &mut FrameReader<impl Read>, quota: &Arc<Quota>) -> Outcome<SavedView> {
    let guest_path = frames.string(PATH_MAX)?;
    let has_changes = frames.array()? != [0];
    let (owner, attributes) = (frames.owner()?, frames.attributes()?);
    let top = Dir { host_path: Some(Bytes::default()), ..Dir::default() };
    let table = Table::view(Inode::new(Body::Dir(top), attributes.mode, owner, clock::now()));
    let mut tree = Reader::read_tree(frames, Tree::new(table, Account::new(quota)), Some(attributes))?;
    frames.ledger(&mut tree)?;
    Ok(SavedView { guest_path, has_changes, owner, tree })
}

struct Reader<'a, R> {
    frames: &'a mut FrameReader<R>,
    tree: Tree,
    /// The inode for each number. Attributes are set last, as adding entries and links changes times.
    nodes: Vec<(u64, Option<Attributes>)>,
    now: Timestamp,
}

impl<'a, R: Read> Reader<'a, R> {
    /// Carries out records up to their end.
    fn read_tree(frames: &'a mut FrameReader<R>, tree: Tree, top: Option<Attributes>) -> Outcome<Tree> {
        let disk_limit = tree.account.quota().limit();
        // Records that replace each other cost nothing, so their number needs a bound of its own.
        let max_nodes = disk_limit / (COST_OF_EMPTY_FILE / 2) + tree.table.inodes.size() as u64;
        let mut reader = Self { frames, tree, nodes: vec![(ROOT_INO, top)], now: clock::now() };
        while reader.record()? {
            if reader.nodes.len() as u64 > max_nodes || reader.tree.account.quota().used() > disk_limit {
                return Err(TooLarge(disk_limit));
            }
        }
        Ok(reader.finish())
    }

    /// Reads and carries out one record. Returns false at the end.
    fn record(&mut self) -> Outcome<bool> {
        let [tag] = self.frames.array()?;
        match tag {
            tag::END => return Ok(false),
            tag::MERGED_DIR..=tag::REMOVED => {}
            tag::XATTR if self.frames.version > 1 && !self.is_view() => return self.xattr().map(|()| true),
            _ => return Err(Corrupt("a record is of an unknown kind")),
        }
        let dir = self.earlier_node(true)?;
        let name = self.frames.name()?;
        let host_path = self.host_path(dir, &name, tag)?;
        let existing = self.tree.table.child(dir, &name);
        existing.map_or(Ok(()), |ino| self.tree.unpack(ino)).map_err(|errno| self.explain(errno))?;
        let merged = existing.filter(|&ino| tag == tag::MERGED_DIR && self.tree.table.dir(ino).is_some());
        if existing.is_some() && merged.is_none() {
            self.tree.detach(dir, &name, self.now);
        }
        match tag {
            tag::REMOVED => host_path.iter().for_each(|path| self.tree.cover(path)),
            tag::HARD_LINK => {
                let ino = self.earlier_node(false)?;
                self.tree.link(dir, &name, ino, self.now).map_err(|errno| self.explain(errno))?;
            }
            _ => {
                let attributes = self.frames.attributes()?;
                let ino = match merged {
                    Some(ino) => ino,
                    None => {
                        let inode = Inode::new(
                            self.body(tag, host_path)?,
                            attributes.mode,
                            Credentials::USER,
                            self.now,
                        );
                        self.tree.create(dir, &name, inode).map_err(|errno| self.explain(errno))?
                    }
                };
                self.nodes.push((ino, Some(attributes)));
            }
        }
        Ok(true)
    }

    /// Gives the latest node an extended attribute.
    fn xattr(&mut self) -> Outcome<()> {
        let (name, len) = (self.frames.string(NAME_MAX)?, self.frames.u32()? as usize);
        let bad = || Corrupt("an extended attribute is not allowed");
        let value = self.frames.take(Some(len).filter(|len| *len <= xattr::MAX_BYTES).ok_or_else(bad)?)?;
        let ino = self.nodes.last().ok_or_else(bad)?.0;
        let mut xattrs = self.tree.table.inode(ino).map_err(|_| bad())?.xattrs.clone();
        xattrs.insert(&name, &value).map_err(|_| bad())?;
        self.tree.set_xattrs(ino, xattrs, self.now).map_err(|errno| self.explain(errno))
    }

    fn is_view(&self) -> bool {
        self.tree.table.merged_dir(b"").is_some()
    }

    /// In a view, the host's path that a merged directory shows or a removal covers.
    fn host_path(&self, dir: u64, name: &[u8], tag: u8) -> Outcome<Option<Bytes>> {
        let table = &self.tree.table;
        if !self.is_view() {
            return Ok(None);
        }
        let path = table.dir(dir).and_then(|dir| dir.host_path.as_ref()).map(|dir| path::join(dir, name));
        let is_vacant = table.dir(dir).is_some_and(|dir| !dir.entries.contains_key(name));
        match (tag, path.filter(|path| path.len() < PATH_MAX)) {
            (tag::MERGED_DIR | tag::REMOVED, Some(path)) if is_vacant => Ok(Some(path.into())),
            (tag::DIR..=tag::HARD_LINK, _) if is_vacant => Ok(None),
            _ => Err(Corrupt("a record has no place in its view")),
        }
    }

    fn finish(mut self) -> Tree {
        for (ino, attributes) in self.nodes {
            if let (Ok(inode), Some(Attributes { mode, owner, times })) =
                (self.tree.table.inode_mut(ino), attributes)
            {
                [inode.atime, inode.mtime, inode.ctime] = times;
                match owner {
                    Some(owner) => (inode.mode, inode.owner) = (mode, owner),
                    // Nobody could change a directory of root's then.
                    None if inode.owner.is_root() => {}
                    None => inode.mode = mode,
                }
            }
        }
        self.tree
    }

    fn explain(&self, errno: Errno) -> RestoreError {
        if errno == Errno::ENOSPC {
            TooLarge(self.tree.account.quota().limit())
        } else {
            Corrupt("a record is impossible")
        }
    }

    fn earlier_node(&mut self, is_dir: bool) -> Outcome<u64> {
        let number = if is_dir { self.frames.parent() } else { self.frames.u64() }?;
        let node = usize::try_from(number).ok().and_then(|number| self.nodes.get(number));
        let fits =
            |&ino: &u64| self.tree.table.inode(ino).is_ok_and(|inode| inode.as_dir().is_some() == is_dir);
        node.map(|&(ino, _)| ino).filter(fits).ok_or(Corrupt("a record refers to the wrong file"))
    }

    fn body(&mut self, tag: u8, host_path: Option<Bytes>) -> Outcome<Body> {
        Ok(match tag {
            tag::FILE => Body::File(self.frames.contents(&mut self.tree.account)?),
            tag::FIFO => Body::Fifo,
            tag::SYMLINK => Body::Symlink(self.frames.target()?),
            _ => Body::Dir(Dir { host_path, ..Dir::default() }),
        })
    }
}
