//! Taking a host file into a view so that it can be changed there, and noting what it was: its base.

use rustix::fs::OFlags;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, PATH_MAX, Stat};

use super::table::Entry;
use super::{
    Blob, BlobHasher, Body, Bytes, CHUNK_SIZE, Contents, Dir, Inode, Record, State, Tree, Version, Worth,
};
use crate::host::{Descriptor, Folder};
use crate::quota::Account;
use crate::{Result, clock, path};

/// What the sandbox is about to do to a host file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// Write to it, move it or change its attributes. The view takes a copy of its bytes.
    Change,
    /// Put other bytes in its place, by truncating it or renaming another file over it.
    Replace,
    Remove,
}

impl Tree {
    /// Adopts the host's file at `path`, and the folders above it.
    pub(super) fn adopt(&mut self, folder: &Folder, path: &[u8], intent: Intent) -> Result<()> {
        let mut missing = Vec::new();
        let mut ancestor = path;
        while !self.table.inodes.contains_key(&self.table.host_ino(ancestor)) {
            missing.push(ancestor);
            ancestor = path::split(ancestor).0;
        }
        missing.into_iter().rev().try_for_each(|next| {
            self.adopt_one(
                folder,
                next.into(),
                if next.len() == path.len() { intent } else { Intent::Change },
            )
        })
    }

    fn adopt_one(&mut self, folder: &Folder, path: Bytes, intent: Intent) -> Result<()> {
        if path.len() >= PATH_MAX {
            return Err(Errno::ENAMETOOLONG);
        }
        let (parent_path, name) = path::split(&path);
        // Only a change on the host, since the file was found, can have taken its place away.
        let is_vacant = |&dir: &u64| self.table.dir(dir).is_some_and(|dir| !dir.entries.contains_key(name));
        let parent = self.table.merged_dir(parent_path).filter(is_vacant).ok_or(Errno::ENOENT)?;
        let stat = folder.stat(&path)?;
        let mut inode = mirror(folder, &path, &stat)?;
        let (mut base, mut version) = (State::of(&inode), None);

        if intent == Intent::Change && inode.file_type() == FileType::Regular {
            self.account.check_room(stat.size)?;
            inode.body = Body::File(read_all(&folder.open_to_read(&path)?, stat.size)?);
        }
        self.account.charge(inode.total_cost() + Entry::cost(name))?;
        if intent != Intent::Change
            && inode.file_type() == FileType::Regular
            && self.table.ledger.is_unseen(&stat)
        {
            // The sandbox knows an older file at best, and cannot mean to undo what the host has done since.
            base = self.take_handed_over(&path).unwrap_or(State::Unknown);
        } else if let State::File { blob, .. } = &mut base {
            self.take_handed_over(&path);
            // A file that is this new could change again and keep its times.
            version = Some(Version::from(&stat)).filter(|_| stat.ctime.seconds < clock::now().seconds - 2);
            *blob = self.base_of_file(folder, &inode, intent).unwrap_or_else(|| blob.clone());
        }
        if let Err(errno) = self.set_record(&path, Record { base, version, exports: Vec::new() }) {
            self.account.refund(inode.total_cost() + Entry::cost(name));
            return Err(errno);
        }

        let (ino, name) = (self.table.host_ino(&path), Bytes::from(name));
        if let Body::Dir(child) = &mut inode.body {
            child.parent = Some((parent, name.clone()));
        }
        self.table.inodes.insert_mut(ino, inode);
        self.table.dir_mut(parent)?.entries.insert_mut(name, Entry::Covering(ino));
        Ok(())
    }

    /// The bytes if there is room for them, or else their hash if that takes no longer than the change itself.
    fn base_of_file(&self, folder: &Folder, inode: &Inode, intent: Intent) -> Option<Blob> {
        let (path, len) = match &inode.body {
            Body::File(copy) if self.can_keep(copy.cost(), Worth::High) => {
                return Some(Blob::Kept(copy.clone()));
            }
            Body::HostFile { path, version } => (path, version.len),
            _ => return State::of(inode).hashed().blob().cloned(),
        };
        let worth = if intent == Intent::Remove { Worth::Low } else { Worth::High };
        let open = || folder.open_to_read(path).ok();
        if self.can_keep(len, worth) {
            read_all(&open()?, len).ok().map(Blob::Kept)
        } else if intent == Intent::Replace && len <= folder.quota().limit() {
            hash_all(&open()?, len).ok()
        } else {
            None
        }
    }

    /// Adopts all that a directory holds, so that it no longer depends on where it is in the host folder.
    pub(super) fn adopt_below(&mut self, folder: &Folder, top: u64) -> Result<()> {
        let mut pending = vec![top];
        while let Some(ino) = pending.pop() {
            let Some(path) = self.table.dir(ino).and_then(|dir| dir.host_path.clone()) else { continue };
            let listed = match folder.list(&path) {
                _ if folder.conceals_way_to(&path) => Vec::new(),
                Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) => Vec::new(),
                listed => listed?,
            };
            for entry in listed {
                match self.adopt_one(folder, path::join(&path, &entry.name).into(), Intent::Change) {
                    // The view has its own entry, or the host's has just gone.
                    Err(Errno::ENOENT) => {}
                    outcome => outcome?,
                }
            }
            let dir = self.table.dir_mut(ino)?;
            dir.host_path = None;
            self.account.refund(path.len() as u64);
            for (name, entry) in &dir.entries.clone() {
                match entry.ino() {
                    Some(child) => {
                        dir.entries.insert_mut(name.clone(), Entry::Own(child));
                        pending.push(child);
                    }
                    None => {
                        dir.entries.remove_mut(name);
                        self.account.refund(Entry::cost(name));
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives a file that was adopted without its bytes a body in memory: those bytes, or none.
    pub(super) fn copy_up(&mut self, folder: &Folder, ino: u64, keep_bytes: bool) -> Result<()> {
        let Body::HostFile { path, .. } = &self.table.inode(ino)?.body else { return Ok(()) };
        let mut contents = Contents::default();
        if keep_bytes {
            let (file, stat) = folder.open(path, OFlags::RDONLY)?;
            self.account.check_room(stat.size)?;
            contents = read_all(&file, stat.size)?;
            self.account.charge(contents.cost())?;
        }
        self.table.inode_mut(ino)?.body = Body::File(contents);
        Ok(())
    }
}

/// An inode that stands for the host's file at `path`.
pub(crate) fn mirror(folder: &Folder, path: &Bytes, stat: &Stat) -> Result<Inode> {
    let body = match stat.file_type() {
        FileType::Directory => Body::Dir(Dir { host_path: Some(path.clone()), ..Dir::default() }),
        FileType::Regular => Body::HostFile { path: path.clone(), version: stat.into() },
        FileType::Symlink => Body::Symlink(folder.dir().read_link(path)?.into()),
        special => Body::HostSpecial(special),
    };
    let Stat { atime, mtime, ctime, .. } = *stat;
    Ok(Inode { nlink: 1, atime, mtime, ..Inode::new(body, stat.permissions(), folder.owner(), ctime) })
}

/// Calls `visit` with each piece of a file's first `len` bytes, or as many as it has.
fn read_pieces(file: &Descriptor, len: u64, mut visit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
    let mut buffer = vec![0; len.min(CHUNK_SIZE as u64) as usize];
    let mut offset = 0;
    while offset < len {
        let wanted = (len - offset).min(buffer.len() as u64) as usize;
        let count @ 1.. = file.read_at(&mut buffer[..wanted], offset)? else { break };
        visit(&buffer[..count], offset)?;
        offset += count as u64;
    }
    Ok(())
}

/// A copy that nobody has been charged for yet.
pub(crate) fn read_all(file: &Descriptor, len: u64) -> Result<Contents> {
    let (mut contents, mut account) = (Contents::default(), Account::unlimited());
    read_pieces(file, len, |piece, offset| contents.write_all(piece, offset, &mut account))?;
    Ok(contents)
}

pub(crate) fn hash_all(file: &Descriptor, len: u64) -> Result<Blob> {
    let mut hasher = BlobHasher::new(len);
    read_pieces(file, len, |piece, _| {
        hasher.update(piece);
        Ok(())
    })?;
    Ok(Blob::Hashed { len, id: hasher.finish() })
}
