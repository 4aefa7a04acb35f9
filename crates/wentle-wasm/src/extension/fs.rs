//! Files and descriptors.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, AtFlags, OpenFlags, Timestamp};
use wentle_kernel::{Fd, Result};

use crate::call::Call;

pub(super) fn at_flags(flags: u32) -> Result<AtFlags> {
    AtFlags::from_bits(flags).ok_or(Errno::EINVAL)
}

pub(super) fn open_flags(flags: u32, allowed: OpenFlags) -> Result<OpenFlags> {
    OpenFlags::from_bits(flags).filter(|flags| allowed.contains(*flags)).ok_or(Errno::EINVAL)
}

pub async fn sys_open(call: &mut Call<'_>, at: Fd, path: u32, len: u32, flags: u32, mode: u32) -> Result<Fd> {
    let path = call.memory.path(path, len)?;
    call.thread.open(at, &path, open_flags(flags, OpenFlags::all())?, mode).await
}

pub fn sys_stat(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, stat: u32) -> Result<()> {
    let found = call.process.stat(at, &call.memory.path(path, len)?, at_flags(flags)?)?;
    call.memory.write(stat, found)
}

pub fn sys_statfs(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, room: u32) -> Result<()> {
    let found = call.process.statfs(at, &call.memory.path(path, len)?, at_flags(flags)?)?;
    call.memory.write(room, found)
}

pub fn sys_access(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, access: u32) -> Result<()> {
    let access = Access::from_bits(access).ok_or(Errno::EINVAL)?;
    call.process.access(at, &call.memory.path(path, len)?, at_flags(flags)?, access)
}

pub fn sys_is_hidden(call: &mut Call, at: Fd, path: u32, len: u32) -> Result<i32> {
    call.process.is_hidden(at, &call.memory.path(path, len)?).map(i32::from)
}

pub fn sys_chmod(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, mode: u32) -> Result<()> {
    call.process.chmod(at, &call.memory.path(path, len)?, at_flags(flags)?, mode)
}

pub fn sys_chown(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, uid: u32, gid: u32) -> Result<()> {
    call.process.chown(at, &call.memory.path(path, len)?, at_flags(flags)?, uid, gid)
}

pub fn sys_utimes(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32, times: u32) -> Result<()> {
    let times: [Timestamp; 2] = call.memory.read(times)?;
    let normalise = |time: Timestamp| match time.nanos {
        0..1_000_000_000 => Ok(time),
        nanos => {
            [Timestamp::NOW, Timestamp::OMIT].into_iter().find(|it| it.nanos == nanos).ok_or(Errno::EINVAL)
        }
    };
    let times = [normalise(times[0])?, normalise(times[1])?];
    call.process.set_times(at, &call.memory.path(path, len)?, at_flags(flags)?, times)
}

pub fn sys_mkdir(call: &mut Call, at: Fd, path: u32, len: u32, mode: u32) -> Result<()> {
    call.process.mkdir(at, &call.memory.path(path, len)?, mode)
}

pub fn sys_mkfifo(call: &mut Call, at: Fd, path: u32, len: u32, mode: u32) -> Result<()> {
    call.process.mkfifo(at, &call.memory.path(path, len)?, mode)
}

pub fn sys_chdir(call: &mut Call, at: Fd, path: u32, len: u32, flags: u32) -> Result<()> {
    call.process.chdir(at, &call.memory.path(path, len)?, at_flags(flags)?)
}

pub fn sys_getcwd(call: &mut Call, buffer: u32, capacity: u32) -> Result<usize> {
    let (buffer, path) = (call.memory.span(buffer, capacity)?, call.process.getcwd()?);
    if path.len() > buffer.len() { Err(Errno::ERANGE) } else { Ok(call.memory.fill(buffer, &path)) }
}

pub fn sys_umask(call: &mut Call, mask: u32) -> Result<i32> {
    Ok(call.process.set_umask(mask) as i32)
}

pub fn sys_pipe(call: &mut Call, fds: u32, flags: u32) -> Result<()> {
    let (out, flags) = (call.memory.out(fds)?, open_flags(flags, OpenFlags::CLOEXEC | OpenFlags::NONBLOCK)?);
    call.process.pipe(flags).map(|fds| call.memory.put(out, fds))
}

pub fn sys_dup(call: &mut Call, fd: Fd, lowest: Fd, flags: u32) -> Result<Fd> {
    call.process.dup(fd, lowest, open_flags(flags, OpenFlags::CLOEXEC)?)
}

pub fn sys_dup2(call: &mut Call, fd: Fd, target: Fd, flags: u32) -> Result<Fd> {
    call.process.dup2(fd, target, open_flags(flags, OpenFlags::CLOEXEC)?).and(Ok(target))
}

pub fn sys_fd_flags(call: &mut Call, fd: Fd) -> Result<i32> {
    Ok(call.process.fd_flags(fd)?.bits() as i32)
}

pub async fn sys_read_until(
    call: &mut Call<'_>,
    fd: Fd,
    buffer: u32,
    capacity: u32,
    delimiter: u32,
) -> Result<usize> {
    let (file, buffer) = (call.process.file(fd)?, call.memory.span(buffer, capacity)?);
    let delimiter = delimiter.try_into().map_err(|_| Errno::EINVAL)?;
    call.thread.read_until(&file, &mut call.memory.buffer(buffer), delimiter).await
}

pub fn sys_tmpfile(call: &mut Call, flags: u32) -> Result<Fd> {
    call.process.tmpfile(open_flags(flags, OpenFlags::CLOEXEC)?)
}

pub async fn sys_flock(call: &mut Call<'_>, fd: Fd, operation: u32) -> Result<()> {
    call.thread.flock(fd, operation).await
}

pub async fn sys_lock(call: &mut Call<'_>, fd: Fd, command: u32, lock: u32) -> Result<()> {
    let answer = call.thread.lock(fd, command, call.memory.read(lock)?).await?;
    answer.map_or(Ok(()), |answer| call.memory.write(lock, answer))
}
