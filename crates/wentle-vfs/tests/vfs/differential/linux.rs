//! The operations, carried out by Linux.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::{Errno, ReadWriteFlags};
use wentle_abi::fs::{FileType, OpenFlags};

use super::operation::{At, Operation, SLOTS};
use super::{Reply, describe};

pub struct Linux {
    dirs: [OwnedFd; SLOTS],
    files: [Option<OwnedFd>; SLOTS],
}

fn reply(stat: fs::Stat) -> Reply {
    describe(stat.st_mode, stat.st_size as u64, stat.st_nlink as u32)
}

impl Linux {
    pub fn new(top: &Path) -> Self {
        let open = |_| fs::open(top, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        Self { dirs: std::array::from_fn(open), files: Default::default() }
    }

    /// Whether a path leads to the file with this inode number.
    pub fn leads_to(&self, At(dir, path): &At, ino: u64) -> bool {
        fs::statat(&self.dirs[*dir], path, AtFlags::empty()).is_ok_and(|stat| stat.st_ino == ino)
    }

    pub fn top_ino(&self) -> u64 {
        fs::fstat(&self.dirs[0]).unwrap().st_ino
    }

    pub fn run(&mut self, operation: &Operation) -> Result<Reply, String> {
        let text = |errno: Errno| io::Error::from(errno).to_string();
        self.call(operation).map_err(|errno| text(errno).split(" (").next().unwrap().to_owned())
    }

    fn file(&self, slot: usize) -> Result<&OwnedFd, Errno> {
        self.files[slot].as_ref().ok_or(Errno::BADF)
    }

    fn open(&self, At(dir, path): &At, flags: OFlags, mode: u32) -> Result<OwnedFd, Errno> {
        fs::openat(
            &self.dirs[*dir],
            path,
            flags | OFlags::NONBLOCK | OFlags::CLOEXEC,
            Mode::from_raw_mode(mode),
        )
    }

    fn call(&mut self, operation: &Operation) -> Result<Reply, Errno> {
        let dirs = &self.dirs;
        match operation {
            Operation::Open { slot, at, flags, mode } => {
                let fd = match self.open(at, host_flags(*flags), *mode) {
                    // A FIFO without a reader, which is the kernel's business rather than the file system's.
                    Err(Errno::NXIO) => return Ok(Reply::Done),
                    fd => fd?,
                };
                if FileType::from_mode(fs::fstat(&fd)?.st_mode) == FileType::Regular {
                    self.files[*slot] = Some(fd);
                }
            }
            Operation::OpenDir { slot, at } => self.dirs[*slot] = self.open(at, OFlags::DIRECTORY, 0)?,
            Operation::Read { slot, offset, len } => {
                let mut bytes = vec![0; *len];
                let count = rustix::io::pread(self.file(*slot)?, &mut bytes, *offset)?;
                return Ok(Reply::Bytes(bytes[..count].to_vec()));
            }
            Operation::Write { slot, offset, byte, len } => {
                let flags = if offset.is_none() { ReadWriteFlags::APPEND } else { ReadWriteFlags::empty() };
                let bytes = vec![*byte; *len];
                let bytes = [io::IoSlice::new(&bytes)];
                return rustix::io::pwritev2(self.file(*slot)?, &bytes, offset.unwrap_or(0), flags)
                    .map(Reply::Count);
            }
            Operation::SetLen { slot, len } => fs::ftruncate(self.file(*slot)?, *len)?,
            Operation::StatOpen { slot } => return fs::fstat(self.file(*slot)?).map(reply),
            Operation::Stat { at: At(dir, path), follow } => {
                let flags = if *follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
                return fs::statat(&dirs[*dir], path, flags).map(reply);
            }
            Operation::Access(At(dir, path), access) => {
                fs::accessat(
                    &dirs[*dir],
                    path,
                    fs::Access::from_bits_retain(access.bits()),
                    AtFlags::empty(),
                )?;
            }
            Operation::Chmod(At(dir, path), mode) => {
                fs::chmodat(&dirs[*dir], path, Mode::from_raw_mode(*mode), AtFlags::empty())?;
            }
            Operation::List(at) => {
                let entries = fs::Dir::new(self.open(at, OFlags::DIRECTORY, 0)?)?.map(Result::unwrap);
                let mut names: Vec<_> =
                    entries.map(|entry| entry.file_name().to_str().unwrap().to_owned()).collect();
                names.retain(|name| name != "." && name != "..");
                names.sort();
                return Ok(Reply::Names(names));
            }
            Operation::ReadLink(At(dir, path)) => {
                return Ok(Reply::Bytes(fs::readlinkat(&dirs[*dir], path, Vec::new())?.into_bytes()));
            }
            Operation::Mkdir(At(dir, path), mode) => {
                fs::mkdirat(&dirs[*dir], path, Mode::from_raw_mode(*mode))?
            }
            Operation::Mkfifo(At(dir, path), mode) => {
                fs::mknodat(&dirs[*dir], path, fs::FileType::Fifo, Mode::from_raw_mode(*mode), 0)?;
            }
            Operation::Symlink(target, At(dir, path)) => fs::symlinkat(target, &dirs[*dir], path)?,
            Operation::Link(At(dir, path), At(new_dir, new_path)) => {
                fs::linkat(&dirs[*dir], path, &dirs[*new_dir], new_path, AtFlags::empty())?;
            }
            Operation::Unlink(At(dir, path)) => fs::unlinkat(&dirs[*dir], path, AtFlags::empty())?,
            Operation::Rmdir(At(dir, path)) => fs::unlinkat(&dirs[*dir], path, AtFlags::REMOVEDIR)?,
            Operation::Rename(At(dir, path), At(new_dir, new_path)) => {
                match fs::renameat(&dirs[*dir], path, &dirs[*new_dir], new_path) {
                    // XFS's word for it.
                    Err(Errno::EXIST) => return Err(Errno::NOTEMPTY),
                    outcome => outcome?,
                }
            }
        }
        Ok(Reply::Done)
    }
}

fn host_flags(flags: OpenFlags) -> OFlags {
    let mut host = match (flags.contains(OpenFlags::READ), flags.contains(OpenFlags::WRITE)) {
        (true, true) => OFlags::RDWR,
        (false, true) => OFlags::WRONLY,
        _ => OFlags::RDONLY,
    };
    host.set(OFlags::CREATE, flags.contains(OpenFlags::CREATE));
    host.set(OFlags::EXCL, flags.contains(OpenFlags::EXCLUSIVE));
    host.set(OFlags::TRUNC, flags.contains(OpenFlags::TRUNCATE));
    host.set(OFlags::NOFOLLOW, flags.contains(OpenFlags::NOFOLLOW));
    host.set(OFlags::DIRECTORY, flags.contains(OpenFlags::DIRECTORY));
    host
}
