//! WASI's structs as they lie in guest memory, with their padding spelt out, and conversions from the kernel's.

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};
use wentle_kernel::Result;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::types::{Fdflags, Filetype, Fstflags, decode};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

#[derive(IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Fdstat {
    pub filetype: u16,
    pub flags: u16,
    pub padding: u32,
    pub rights: u64,
    pub rights_inheriting: u64,
}

#[derive(IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Filestat {
    dev: u64,
    ino: u64,
    filetype: u64,
    nlink: u64,
    size: u64,
    atime: u64,
    mtime: u64,
    ctime: u64,
}

#[derive(IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Dirent {
    pub next: u64,
    pub ino: u64,
    pub name_len: u32,
    pub filetype: u32,
}

#[derive(FromBytes)]
#[repr(C)]
pub(super) struct Subscription {
    pub userdata: u64,
    pub kind: u8,
    _padding: [u8; 7],
    /// A descriptor, or a clock.
    pub subject: u32,
    _padding_after_subject: u32,
    pub timeout: u64,
    _precision: u64,
    pub clock_flags: u16,
    _padding_at_end: [u8; 6],
}

#[derive(IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Event {
    pub userdata: u64,
    pub error: u16,
    pub kind: u16,
    pub padding: u32,
    pub bytes: u64,
    pub flags: u64,
}

impl From<Stat> for Filestat {
    fn from(stat: Stat) -> Self {
        let nanos = |time: Timestamp| {
            u64::try_from(time.seconds)
                .map_or(0, |it| it.saturating_mul(NANOS_PER_SECOND).saturating_add(time.nanos as u64))
        };
        Self {
            dev: stat.dev,
            ino: stat.ino,
            filetype: filetype(stat.file_type()).into(),
            nlink: stat.nlink.into(),
            size: stat.size,
            atime: nanos(stat.atime),
            mtime: nanos(stat.mtime),
            ctime: nanos(stat.ctime),
        }
    }
}

pub(super) fn filetype(file_type: FileType) -> u8 {
    (match file_type {
        FileType::Regular => Filetype::RegularFile,
        FileType::Directory => Filetype::Directory,
        FileType::Symlink => Filetype::SymbolicLink,
        FileType::CharDevice => Filetype::CharacterDevice,
        FileType::BlockDevice => Filetype::BlockDevice,
        FileType::Socket => Filetype::SocketStream,
        FileType::Fifo => Filetype::Unknown,
    }) as u8
}

pub(super) fn open_flags(fdflags: u32) -> Result<OpenFlags> {
    let (fdflags, mut flags) = (decode::<Fdflags>(fdflags)?, OpenFlags::empty());
    if fdflags.intersects(Fdflags::DSYNC | Fdflags::RSYNC | Fdflags::SYNC) {
        return Err(Errno::ENOTSUP);
    }
    flags.set(OpenFlags::APPEND, fdflags.contains(Fdflags::APPEND));
    flags.set(OpenFlags::NONBLOCK, fdflags.contains(Fdflags::NONBLOCK));
    Ok(flags)
}

pub(super) fn times(atime: u64, mtime: u64, flags: u32) -> Result<[Timestamp; 2]> {
    let flags = decode::<Fstflags>(flags)?;
    let time = |nanos: u64, given, now| match (flags.contains(given), flags.contains(now)) {
        (true, true) => Err(Errno::EINVAL),
        (true, false) => Ok(Timestamp {
            seconds: (nanos / NANOS_PER_SECOND) as i64,
            nanos: (nanos % NANOS_PER_SECOND) as i64,
        }),
        (false, true) => Ok(Timestamp::NOW),
        (false, false) => Ok(Timestamp::OMIT),
    };
    Ok([time(atime, Fstflags::ATIM, Fstflags::ATIM_NOW)?, time(mtime, Fstflags::MTIM, Fstflags::MTIM_NOW)?])
}
