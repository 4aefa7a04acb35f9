//! The calls that take a path.

#![allow(clippy::too_many_arguments, reason = "WASI fixes these signatures")]

use wentle_abi::fs::{AtFlags, OpenFlags};
use wentle_kernel::{Fd, Result};

use super::preopen::locate;
use super::structs::{Filestat, open_flags, times};
use super::types::{Lookupflags, Oflags, Rights, decode};
use crate::call::Call;

fn at_flags(lookup: u32) -> Result<AtFlags> {
    let follow = decode::<Lookupflags>(lookup)?.contains(Lookupflags::SYMLINK_FOLLOW);
    Ok(if follow { AtFlags::empty() } else { AtFlags::NOFOLLOW })
}

pub fn path_create_directory(call: &mut Call, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    call.process.mkdir(at, &path, 0o777)
}

pub fn path_filestat_get(call: &mut Call, at: Fd, lookup: u32, path: u32, len: u32, stat: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    let found = call.process.stat(at, &path, at_flags(lookup)?)?;
    call.memory.write(stat, Filestat::from(found))
}

pub fn path_filestat_set_times(
    call: &mut Call,
    at: Fd,
    lookup: u32,
    path: u32,
    len: u32,
    atime: u64,
    mtime: u64,
    flags: u32,
) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    call.process.set_times(at, &path, at_flags(lookup)?, times(atime, mtime, flags)?)
}

pub fn path_link(
    call: &mut Call,
    old_at: Fd,
    lookup: u32,
    old: u32,
    old_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (old_at, old) = locate(call, old_at, old, old_len)?;
    let (at, path) = locate(call, at, path, len)?;
    call.process.link(old_at, &old, at_flags(lookup)?, at, &path)
}

pub async fn path_open(
    call: &mut Call<'_>,
    at: Fd,
    lookup: u32,
    path: u32,
    len: u32,
    oflags: u32,
    rights: u64,
    _inheriting: u64,
    fdflags: u32,
    opened: u32,
) -> Result<()> {
    let ((at, path), opened) = (locate(call, at, path, len)?, call.memory.out(opened)?);
    let (oflags, rights) = (decode::<Oflags>(oflags)?, Rights::from_bits_truncate(rights));
    let mut flags = open_flags(fdflags)?;
    flags.set(OpenFlags::NOFOLLOW, at_flags(lookup)?.contains(AtFlags::NOFOLLOW));
    flags.set(OpenFlags::CREATE, oflags.contains(Oflags::CREAT));
    flags.set(OpenFlags::DIRECTORY, oflags.contains(Oflags::DIRECTORY));
    flags.set(OpenFlags::EXCLUSIVE, oflags.contains(Oflags::EXCL));
    flags.set(OpenFlags::TRUNCATE, oflags.contains(Oflags::TRUNC));
    flags.set(OpenFlags::WRITE, rights.contains(Rights::FD_WRITE));
    flags.set(OpenFlags::READ, rights.intersects(Rights::FD_READ | Rights::FD_READDIR));
    let fd = call.thread.open(at, &path, flags, 0o666).await?;
    call.memory.put(opened, fd);
    Ok(())
}

pub fn path_readlink(
    call: &mut Call,
    at: Fd,
    path: u32,
    len: u32,
    buffer: u32,
    capacity: u32,
    used: u32,
) -> Result<()> {
    let (buffer, used) = (call.memory.span(buffer, capacity)?, call.memory.out(used)?);
    let (at, path) = locate(call, at, path, len)?;
    let target = call.process.read_link(at, &path)?;
    let count = call.memory.fill(buffer, &target);
    call.memory.put(used, count as u32);
    Ok(())
}

pub fn path_remove_directory(call: &mut Call, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    call.process.rmdir(at, &path)
}

pub fn path_rename(
    call: &mut Call,
    old_at: Fd,
    old: u32,
    old_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (old_at, old) = locate(call, old_at, old, old_len)?;
    let (at, path) = locate(call, at, path, len)?;
    call.process.rename(old_at, &old, at, &path)
}

pub fn path_symlink(
    call: &mut Call,
    target: u32,
    target_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    call.process.symlink(&call.memory.path(target, target_len)?, at, &path)
}

pub fn path_unlink_file(call: &mut Call, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len)?;
    call.process.unlink(at, &path)
}
