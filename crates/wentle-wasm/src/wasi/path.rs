//! The calls that take a path.

#![allow(clippy::too_many_arguments, reason = "WASI fixes these signatures")]

use wentle_abi::fs::{AtFlags, OpenFlags};
use wentle_kernel::{Fd, Result};

use super::preopen::{Intent, locate};
use super::structs::{Filestat, open_flags, times};
use super::types::{Lookupflags, Oflags, Rights, decode};
use crate::call::Call;

fn at_flags(lookup: u32) -> Result<AtFlags> {
    let follow = decode::<Lookupflags>(lookup)?.contains(Lookupflags::SYMLINK_FOLLOW);
    Ok(if follow { AtFlags::empty() } else { AtFlags::NOFOLLOW })
}

pub async fn path_create_directory(call: &mut Call<'_>, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.mkdir(at, &path, 0o777)
}

pub async fn path_filestat_get(
    call: &mut Call<'_>,
    at: Fd,
    lookup: u32,
    path: u32,
    len: u32,
    stat: u32,
) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Stat).await?;
    let found = call.process.stat(at, &path, at_flags(lookup)?)?;
    call.memory.write(stat, Filestat::from(found))
}

pub async fn path_filestat_set_times(
    call: &mut Call<'_>,
    at: Fd,
    lookup: u32,
    path: u32,
    len: u32,
    atime: u64,
    mtime: u64,
    flags: u32,
) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.set_times(at, &path, at_flags(lookup)?, times(atime, mtime, flags)?)
}

pub async fn path_link(
    call: &mut Call<'_>,
    old_at: Fd,
    lookup: u32,
    old: u32,
    old_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (old_at, old) = locate(call, old_at, old, old_len, Intent::Change).await?;
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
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
    let (oflags, rights) = (decode::<Oflags>(oflags)?, Rights::from_bits_truncate(rights));
    let changes = oflags.intersects(Oflags::CREAT | Oflags::TRUNC) || rights.contains(Rights::FD_WRITE);
    let (at, path) = locate(call, at, path, len, if changes { Intent::Change } else { Intent::Read }).await?;
    let opened = call.memory.out(opened)?;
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

pub async fn path_readlink(
    call: &mut Call<'_>,
    at: Fd,
    path: u32,
    len: u32,
    buffer: u32,
    capacity: u32,
    used: u32,
) -> Result<()> {
    let (buffer, used) = (call.memory.span(buffer, capacity)?, call.memory.out(used)?);
    let (at, path) = locate(call, at, path, len, Intent::Read).await?;
    let target = call.process.read_link(at, &path)?;
    let count = call.memory.fill(buffer, &target);
    call.memory.put(used, count as u32);
    Ok(())
}

pub async fn path_remove_directory(call: &mut Call<'_>, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.rmdir(at, &path)
}

pub async fn path_rename(
    call: &mut Call<'_>,
    old_at: Fd,
    old: u32,
    old_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (old_at, old) = locate(call, old_at, old, old_len, Intent::Change).await?;
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.rename(old_at, &old, at, &path)
}

pub async fn path_symlink(
    call: &mut Call<'_>,
    target: u32,
    target_len: u32,
    at: Fd,
    path: u32,
    len: u32,
) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.symlink(&call.memory.path(target, target_len)?, at, &path)
}

pub async fn path_unlink_file(call: &mut Call<'_>, at: Fd, path: u32, len: u32) -> Result<()> {
    let (at, path) = locate(call, at, path, len, Intent::Change).await?;
    call.process.unlink(at, &path)
}
