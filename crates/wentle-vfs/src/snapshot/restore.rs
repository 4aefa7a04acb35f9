//! Reading a snapshot, which is untrusted: all that it makes is the user's, and within the disk limit.

use std::io::Read;

use wentle_abi::Errno;
use wentle_abi::fs::{NAME_MAX, PATH_MAX, Timestamp, USER_ID};

use super::RestoreError::{Corrupt, TooLarge};
use super::frames::FrameReader;
use super::{Outcome, RestoreError, tag};
use crate::clock::NANOS_PER_SECOND;
use crate::memory::{Body, COST_OF_EMPTY_FILE, Contents, Dir, Inode, Layer, ROOT_INO, Tree};
use crate::node::MAX_FILE_SIZE;
use crate::quota::{Account, Quota};
use crate::{Image, Vfs, access, clock};

const MAX_EXTENT: usize = 64 * 1024;

/// The caller's state may be this large, or as large as the disk limit.
const STATE_ALLOWANCE: u64 = 1 << 20;

impl Vfs {
    /// A tree that is `image` with a [snapshot](Self::snapshot) laid over it, and the state saved with it.
    /// It has no mounts.
    pub fn restore(
        image: &Image,
        disk_limit: u64,
        input: impl Read,
    ) -> Result<(Self, Vec<u8>), RestoreError> {
        let quota = Quota::new(disk_limit);
        let mut reader = Reader {
            frames: FrameReader::start(input)?,
            tree: Tree::new(image.table().clone(), Account::new(&quota)),
            nodes: vec![(ROOT_INO, None)],
            disk_limit,
            now: clock::now(),
        };
        let state = reader.state()?;
        // Records that replace each other cost nothing, so their number needs a bound of its own.
        let max_nodes = disk_limit / (COST_OF_EMPTY_FILE / 2) + image.table().inodes.size() as u64;
        while reader.record()? {
            if reader.nodes.len() as u64 > max_nodes {
                return Err(TooLarge(disk_limit));
            }
        }
        let tree = reader.finish()?;
        Ok((Self::assemble(image, Layer::in_memory(tree), quota), state))
    }
}

#[derive(Clone, Copy)]
struct Attributes {
    mode: u32,
    /// Of access, modification and change.
    times: [Timestamp; 3],
}

struct Reader<R> {
    frames: FrameReader<R>,
    tree: Tree,
    /// The inode for each number. Attributes are set last, as adding entries and links changes times.
    nodes: Vec<(u64, Option<Attributes>)>,
    disk_limit: u64,
    now: Timestamp,
}

impl<R: Read> Reader<R> {
    fn state(&mut self) -> Outcome<Vec<u8>> {
        let len = Some(self.u64()?).filter(|&len| len <= self.disk_limit.max(STATE_ALLOWANCE));
        self.frames.take(len.and_then(|len| len.try_into().ok()).ok_or(TooLarge(self.disk_limit))?)
    }

    /// Reads and carries out one record. Returns false at the end.
    fn record(&mut self) -> Outcome<bool> {
        let [tag] = self.frames.array()?;
        match tag {
            tag::END => return Ok(false),
            tag::MERGED_DIR..=tag::REMOVED => {}
            _ => return Err(Corrupt("a record is of an unknown kind")),
        }
        let dir = self.earlier_node(true)?;
        let name = self.name()?;
        let existing = self.tree.table.child(dir, &name);
        let merged = existing.filter(|&ino| tag == tag::MERGED_DIR && self.tree.table.dir(ino).is_some());
        if let Some(ino) = existing.filter(|_| merged.is_none()) {
            if !self.may_replace(dir, ino, tag) {
                return Err(Corrupt("it removes something that belongs to root"));
            }
            self.tree.detach(dir, &name, self.now);
        }
        match tag {
            tag::REMOVED => {}
            tag::HARD_LINK => {
                let ino = self.earlier_node(false)?;
                self.tree.link(dir, &name, ino, self.now).map_err(|errno| self.explain(errno))?;
            }
            _ => {
                let attributes = self.attributes()?;
                let ino = match merged {
                    Some(ino) => ino,
                    None => {
                        let inode = Inode::new(self.body(tag)?, attributes.mode, USER_ID, self.now);
                        self.tree.create(dir, &name, inode).map_err(|errno| self.explain(errno))?
                    }
                };
                self.nodes.push((ino, Some(attributes)));
            }
        }
        Ok(true)
    }

    /// The image that the snapshot came from may have had a file of the user's where this one has root's.
    fn may_replace(&self, dir: u64, ino: u64, tag: u8) -> bool {
        let (Ok(dir), Ok(old)) = (self.tree.table.inode(dir), self.tree.table.inode(ino)) else {
            return false;
        };
        let is_file_for_file = matches!(old.body, Body::File(_)) && matches!(tag, tag::FILE | tag::HARD_LINK);
        access::is_users_to_fill(dir) || old.uid == USER_ID || is_file_for_file
    }

    fn finish(mut self) -> Outcome<Tree> {
        self.frames.finish()?;
        for (ino, attributes) in self.nodes {
            if let (Ok(inode), Some(Attributes { mode, times })) =
                (self.tree.table.inode_mut(ino), attributes)
            {
                [inode.atime, inode.mtime, inode.ctime] = times;
                if inode.uid == USER_ID {
                    inode.mode = mode;
                }
            }
        }
        Ok(self.tree)
    }

    fn explain(&self, errno: Errno) -> RestoreError {
        if errno == Errno::ENOSPC { TooLarge(self.disk_limit) } else { Corrupt("a record is impossible") }
    }

    fn earlier_node(&mut self, is_dir: bool) -> Outcome<u64> {
        let node = usize::try_from(self.u64()?).ok().and_then(|number| self.nodes.get(number));
        let fits =
            |&ino: &u64| self.tree.table.inode(ino).is_ok_and(|inode| inode.as_dir().is_some() == is_dir);
        node.map(|&(ino, _)| ino).filter(fits).ok_or(Corrupt("a record refers to the wrong file"))
    }

    fn name(&mut self) -> Outcome<Vec<u8>> {
        let name = self.string(NAME_MAX)?;
        if matches!(&*name, b"." | b"..") || name.contains(&b'/') || name.contains(&0) {
            return Err(Corrupt("a name is not allowed"));
        }
        Ok(name)
    }

    fn attributes(&mut self) -> Outcome<Attributes> {
        let mode = u16::from_le_bytes(self.frames.array()?).into();
        let mut times = [Timestamp::default(); 3];
        for time in &mut times {
            time.seconds = i64::from_le_bytes(self.frames.array()?);
            time.nanos = self.u32()?.into();
        }
        if mode > 0o7777 || times.iter().any(|time| time.nanos >= NANOS_PER_SECOND) {
            return Err(Corrupt("a mode or a time is out of range"));
        }
        Ok(Attributes { mode, times })
    }

    fn body(&mut self, tag: u8) -> Outcome<Body> {
        Ok(match tag {
            tag::FILE => Body::File(self.contents()?),
            tag::FIFO => Body::Fifo,
            tag::SYMLINK => match self.string(PATH_MAX - 1)? {
                target if target.contains(&0) => return Err(Corrupt("a link's target is not allowed")),
                target => Body::Symlink(target.into()),
            },
            _ => Body::Dir(Dir::default()),
        })
    }

    fn contents(&mut self) -> Outcome<Contents> {
        let len = self.u64()?;
        if len > MAX_FILE_SIZE {
            return Err(Corrupt("a file's length is out of range"));
        }
        let mut contents = Contents::default();
        for _ in 0..self.u64()? {
            let (offset, bytes) = (self.u64()?, self.string(MAX_EXTENT)?);
            if offset < contents.len() || offset.saturating_add(bytes.len() as u64) > len {
                return Err(Corrupt("a file's extents are out of place"));
            }
            contents
                .write_all(&bytes, offset, &mut self.tree.account)
                .map_err(|errno| self.explain(errno))?;
        }
        contents.set_len(len, &mut self.tree.account);
        Ok(contents)
    }

    /// No string may be empty.
    fn string(&mut self, max_len: usize) -> Outcome<Vec<u8>> {
        match self.u32()? as usize {
            len if (1..=max_len).contains(&len) => self.frames.take(len),
            _ => Err(Corrupt("a string's length is out of range")),
        }
    }

    fn u32(&mut self) -> Outcome<u32> {
        self.frames.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Outcome<u64> {
        self.frames.array().map(u64::from_le_bytes)
    }
}
