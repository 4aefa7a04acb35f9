//! The calls on a descriptor, other than reading and writing.

use std::io::SeekFrom;
use std::ops::ControlFlow;

use wentle_abi::Errno;
use wentle_abi::fs::{AtFlags, FileType, OpenFlags};
use wentle_kernel::{Fd, Result};
use zerocopy::IntoBytes;

use super::preopen::PREOPEN;
use super::structs::{Dirent, Fdstat, Filestat, filetype, open_flags, times};
use super::types::{Advice, Fdflags, Rights, Whence, decode};
use crate::call::Call;

pub fn fd_advise(call: &mut Call, fd: Fd, _offset: u64, _len: u64, advice: u32) -> Result<()> {
    decode::<Advice>(advice)?;
    if call.process.file(fd)?.is_stream() { Err(Errno::ESPIPE) } else { Ok(()) }
}

pub fn fd_allocate(call: &mut Call, fd: Fd, _offset: u64, _len: u64) -> Result<()> {
    call.process.file(fd).and(Err(Errno::ENOTSUP))
}

pub fn fd_close(call: &mut Call, fd: Fd) -> Result<()> {
    call.memory.guest().has_preopen &= fd != PREOPEN;
    call.process.close(fd)
}

pub fn fd_sync(call: &mut Call, fd: Fd) -> Result<()> {
    call.process.file(fd)?.sync()
}

pub use fd_sync as fd_datasync;

pub fn fd_fdstat_get(call: &mut Call, fd: Fd, stat: u32) -> Result<()> {
    let file = call.process.file(fd)?;
    let (flags, mut fdflags, mut rights) = (file.flags(), Fdflags::empty(), Rights::all());
    fdflags.set(Fdflags::APPEND, flags.contains(OpenFlags::APPEND));
    fdflags.set(Fdflags::NONBLOCK, flags.contains(OpenFlags::NONBLOCK));
    rights.set(Rights::FD_READ, flags.contains(OpenFlags::READ));
    rights.set(Rights::FD_READDIR, file.file_type() == FileType::Directory);
    rights.set(Rights::FD_WRITE, flags.contains(OpenFlags::WRITE));
    // A stock libc takes a character device that cannot seek for a terminal.
    rights.set(Rights::FD_SEEK | Rights::FD_TELL, !file.is_stream());
    let fdstat = Fdstat {
        filetype: filetype(file.file_type()).into(),
        flags: fdflags.bits(),
        padding: 0,
        rights: rights.bits(),
        rights_inheriting: Rights::all().bits(),
    };
    call.memory.write(stat, fdstat)
}

pub fn fd_fdstat_set_flags(call: &mut Call, fd: Fd, flags: u32) -> Result<()> {
    call.process.file(fd)?.set_flags(open_flags(flags)?);
    Ok(())
}

pub fn fd_fdstat_set_rights(call: &mut Call, fd: Fd, _base: u64, _inheriting: u64) -> Result<()> {
    call.process.file(fd).and(Err(Errno::ENOTSUP))
}

/// Fails unless `fd` is open. The kernel's path calls would take one negative number for the working directory.
fn open_fd(call: &Call, fd: Fd) -> Result<Fd> {
    call.process.file(fd).and(Ok(fd))
}

pub fn fd_filestat_get(call: &mut Call, fd: Fd, stat: u32) -> Result<()> {
    call.memory.write(stat, Filestat::from(call.process.stat(open_fd(call, fd)?, b"", AtFlags::EMPTY_PATH)?))
}

pub fn fd_filestat_set_size(call: &mut Call, fd: Fd, size: i64) -> Result<()> {
    call.process.file(fd)?.set_len(size.try_into().map_err(|_| Errno::EINVAL)?)
}

pub fn fd_filestat_set_times(call: &mut Call, fd: Fd, atime: u64, mtime: u64, flags: u32) -> Result<()> {
    call.process.set_times(open_fd(call, fd)?, b"", AtFlags::EMPTY_PATH, times(atime, mtime, flags)?)
}

/// A buffer that is left less than full means the end. An entry that does not fit is cut short, and comes again.
pub fn fd_readdir(call: &mut Call, fd: Fd, buffer: u32, len: u32, cookie: u64, used: u32) -> Result<()> {
    let (buffer, used) = (call.memory.span(buffer, len)?, call.memory.out(used)?);
    let mut room = call.memory.get(buffer);
    call.process.read_dir(fd, cookie, |item, next| {
        let (name_len, filetype) = (item.name.len() as u32, filetype(item.file_type).into());
        let dirent = Dirent { next, ino: item.ino, name_len, filetype };
        let mut append = |bytes| std::io::Write::write_all(&mut room, bytes);
        match append(dirent.as_bytes()).and_then(|()| append(&item.name)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    let filled = len - room.len() as u32;
    call.memory.put(used, filled);
    Ok(())
}

pub fn fd_renumber(call: &mut Call, fd: Fd, target: Fd) -> Result<()> {
    call.process.dup2(fd, open_fd(call, target)?, call.process.fd_flags(fd)?)?;
    if fd == target {
        return Ok(());
    }
    call.memory.guest().has_preopen &= target != PREOPEN;
    fd_close(call, fd)
}

pub fn fd_seek(call: &mut Call, fd: Fd, offset: i64, whence: u32, position: u32) -> Result<()> {
    let (file, position) = (call.process.file(fd)?, call.memory.out(position)?);
    let to = match decode(whence)? {
        Whence::Set => SeekFrom::Start(offset as u64),
        Whence::Cur => SeekFrom::Current(offset),
        Whence::End => SeekFrom::End(offset),
    };
    file.seek(to).map(|offset| call.memory.put(position, offset))
}

pub fn fd_tell(call: &mut Call, fd: Fd, position: u32) -> Result<()> {
    fd_seek(call, fd, 0, Whence::Cur as u32, position)
}
