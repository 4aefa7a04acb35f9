//! Opening and creating files.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, FileType, OpenFlags};

use crate::node::Found;
use crate::resolve::{MAX_LINKS, Target, descriptor_named};
use crate::{Device, FdEntry, File, Node, Result, UserVfs, access};

const OWNER_READ: u32 = 0o400;

/// What was opened. Only regular files do their I/O in this crate.
#[derive(Debug)]
pub enum Opened {
    /// A regular file.
    File(File),
    /// A directory.
    Dir(Node),
    /// A named pipe, whose buffer the caller keeps.
    Fifo(Node),
    /// One of the image's devices.
    Device(Device, Node),
    /// An entry of `/dev/fd`.
    Descriptor(FdEntry),
}

impl UserVfs<'_> {
    /// As `openat(2)`. `mode` is for a new file.
    pub fn open(&self, at: &Node, path: &[u8], flags: OpenFlags, mode: u32) -> Result<Opened> {
        if flags.contains(OpenFlags::CREATE | OpenFlags::DIRECTORY) {
            return Err(Errno::EINVAL);
        }
        if flags.contains(OpenFlags::CREATE) {
            return self.open_or_create(at, path, flags, mode & 0o7777);
        }
        if let Some(file) = self.open_listed(at, path, flags) {
            return Ok(Opened::File(file));
        }
        match self.resolve(at, path, !flags.contains(OpenFlags::NOFOLLOW))? {
            Target::Found(found) => self.open_existing(found, flags),
            Target::Descriptor(entry) => Ok(Opened::Descriptor(entry)),
        }
    }

    /// Opens anew what a handle refers to, as opening `/dev/fd/N` does on Linux.
    pub fn reopen(&self, node: &Node, flags: OpenFlags) -> Result<Opened> {
        self.open_existing(Found { stat: node.stat()?, node: node.clone() }, flags)
    }

    /// A file in memory that has no name, open for reading and writing. It counts against the disk limit.
    pub fn tmpfile(&self) -> Result<File> {
        Ok(File::new(Box::new(self.memory.create_unnamed(self.user)?), OpenFlags::READ | OpenFlags::WRITE))
    }

    /// The short way for a program that reads its way through a host tree. It leaves all errors to the long way.
    fn open_listed(&self, at: &Node, path: &[u8], flags: OpenFlags) -> Option<File> {
        if flags.intersects(OpenFlags::WRITE | OpenFlags::TRUNCATE | OpenFlags::DIRECTORY) {
            return None;
        }
        let file = self.listed_file(at, path)?.open(flags).ok()?;
        (file.mode_on_host()? & OWNER_READ != 0).then_some(file)
    }

    fn open_or_create(&self, at: &Node, path: &[u8], flags: OpenFlags, mode: u32) -> Result<Opened> {
        let exclusive = flags.contains(OpenFlags::EXCLUSIVE);
        let mut redirect: Option<(Node, Vec<u8>)> = None;
        for _ in 0..=MAX_LINKS {
            let (at, path) = redirect.as_ref().map_or((at, path), |(dir, target)| (dir, target));
            let names = self.names.lock();
            let place = self.place(at, path)?;
            if !place.has_plain_name() {
                return Err(if exclusive { Errno::EEXIST } else { Errno::EISDIR });
            }
            if place.trailing_slash {
                return Err(Errno::EISDIR);
            }
            let Some(found) = place.entry()? else {
                if let Some(entry) = descriptor_named(&place.dir.node, place.name) {
                    return if exclusive { Err(Errno::EEXIST) } else { Ok(Opened::Descriptor(entry)) };
                }
                place.dir.node.check_writable()?;
                self.may_create(&place.dir)?;
                let owner = access::new_owner(self.user, &place.dir.stat);
                match place.dir.node.ops().create_file(place.name, mode, owner) {
                    // Someone else who shares the host folder got there first.
                    Err(Errno::EEXIST) if !exclusive => continue,
                    outcome => return outcome.map(|file| Opened::File(File::new(file, flags))),
                }
            };
            drop(names);
            match found.node.file_type() {
                _ if exclusive => return Err(Errno::EEXIST),
                FileType::Directory => return Err(Errno::EISDIR),
                FileType::Symlink if !flags.contains(OpenFlags::NOFOLLOW) => {
                    redirect = Some((place.dir.node, found.node.ops().read_link()?));
                }
                _ => return self.open_existing(found, flags),
            }
        }
        Err(Errno::ELOOP)
    }

    fn open_existing(&self, Found { node, stat }: Found, flags: OpenFlags) -> Result<Opened> {
        let writes = flags.intersects(OpenFlags::WRITE | OpenFlags::TRUNCATE);
        match node.file_type() {
            FileType::Directory if writes => return Err(Errno::EISDIR),
            FileType::Directory => {}
            _ if flags.contains(OpenFlags::DIRECTORY) => return Err(Errno::ENOTDIR),
            FileType::Symlink => return Err(Errno::ELOOP),
            FileType::Regular if writes => node.check_writable()?,
            _ => {}
        }
        let mut wanted = Access::empty();
        wanted.set(Access::READ, flags.contains(OpenFlags::READ));
        wanted.set(Access::WRITE, writes);
        access::check(self.user, &stat, wanted)?;

        match node.file_type() {
            FileType::Regular => node.open(flags).map(Opened::File),
            FileType::Directory => Ok(Opened::Dir(node)),
            FileType::Fifo if node.ops().is_own_fifo() => Ok(Opened::Fifo(node)),
            // The host's devices, FIFOs and sockets are refused, as on a `nodev` mount.
            _ => Ok(Opened::Device(node.ops().device().ok_or(Errno::EACCES)?, node)),
        }
    }
}
