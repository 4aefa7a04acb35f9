//! Reading and changing modes, owners and times.

use core::ffi::{c_int, c_long, c_ulong};
use core::mem::{self, MaybeUninit};

use libc::{gid_t, mode_t, timespec, uid_t};
use wentle_abi::calls::*;
use wentle_abi::fs::{AT_FDCWD, NAME_MAX, Stat, StatFs, Timestamp};

use crate::errors::to_c;
use crate::paths::{Place, Text};

const BLOCK_SIZE: u16 = 4096;

fn stat(Place { at, path, flags }: Place, out: &mut MaybeUninit<libc::stat>) -> c_int {
    let mut stat = Stat::default();
    // SAFETY: the pointers are to a live slice and a live struct.
    let result = to_c(unsafe { sys_stat(at, path.as_ptr(), path.len(), flags, &mut stat) });
    // SAFETY: the struct holds only integers.
    let out = out.write(unsafe { mem::zeroed() });
    let time = |time: Timestamp| timespec { tv_sec: time.seconds, tv_nsec: time.nanos as c_long };
    out.st_dev = stat.dev;
    out.st_ino = stat.ino;
    out.st_nlink = stat.nlink.into();
    out.st_mode = stat.mode;
    out.st_uid = stat.uid;
    out.st_gid = stat.gid;
    out.st_rdev = stat.rdev;
    out.st_size = stat.size as i64;
    out.st_blksize = BLOCK_SIZE.into();
    out.st_blocks = stat.blocks as i64;
    out.st_atim = time(stat.atime);
    out.st_mtim = time(stat.mtime);
    out.st_ctim = time(stat.ctime);
    result
}

/// Serves `stat`, `lstat` and `fstatat`.
#[unsafe(export_name = "__wrap___wasilibc_nocwd_fstatat")]
extern "C" fn fstatat(at: c_int, path: Text, out: &mut MaybeUninit<libc::stat>, flags: c_int) -> c_int {
    stat(Place::at(at, path, flags), out)
}

#[unsafe(export_name = "__wrap_fstat")]
extern "C" fn fstat(fd: c_int, out: &mut MaybeUninit<libc::stat>) -> c_int {
    stat(Place::descriptor(fd), out)
}

/// Serves `access` and `faccessat`.
#[unsafe(export_name = "__wrap___wasilibc_nocwd_faccessat")]
extern "C" fn faccessat(at: c_int, path: Text, access: u32, flags: c_int) -> c_int {
    let Place { at, path, flags } = Place::at(at, path, flags);
    // SAFETY: the pointer and length are those of a live slice.
    to_c(unsafe { sys_access(at, path.as_ptr(), path.len(), flags, access) })
}

fn set_mode(Place { at, path, flags }: Place, mode: mode_t) -> c_int {
    // SAFETY: the pointer and length are those of a live slice.
    to_c(unsafe { sys_chmod(at, path.as_ptr(), path.len(), flags, mode & 0o7777) })
}

#[unsafe(export_name = "__wrap_chmod")]
extern "C" fn chmod(path: Text, mode: mode_t) -> c_int {
    set_mode(Place::path(path), mode)
}

#[unsafe(export_name = "__wrap_fchmod")]
extern "C" fn fchmod(fd: c_int, mode: mode_t) -> c_int {
    set_mode(Place::descriptor(fd), mode)
}

#[unsafe(export_name = "__wrap_fchmodat")]
extern "C" fn fchmodat(at: c_int, path: Text, mode: mode_t, flags: c_int) -> c_int {
    set_mode(Place::at(at, path, flags), mode)
}

#[unsafe(export_name = "__wrap_umask")]
extern "C" fn umask(mask: mode_t) -> mode_t {
    sys_umask(mask & 0o777) as mode_t
}

fn set_owner(Place { at, path, flags }: Place, uid: uid_t, gid: gid_t) -> c_int {
    // SAFETY: the pointer and length are those of a live slice.
    to_c(unsafe { sys_chown(at, path.as_ptr(), path.len(), flags, uid, gid) })
}

#[unsafe(export_name = "__wrap_chown")]
extern "C" fn chown(path: Text, uid: uid_t, gid: gid_t) -> c_int {
    set_owner(Place::path(path), uid, gid)
}

#[unsafe(export_name = "__wrap_lchown")]
extern "C" fn lchown(path: Text, uid: uid_t, gid: gid_t) -> c_int {
    fchownat(AT_FDCWD, path, uid, gid, libc::AT_SYMLINK_NOFOLLOW)
}

#[unsafe(export_name = "__wrap_fchown")]
extern "C" fn fchown(fd: c_int, uid: uid_t, gid: gid_t) -> c_int {
    set_owner(Place::descriptor(fd), uid, gid)
}

#[unsafe(export_name = "__wrap_fchownat")]
extern "C" fn fchownat(at: c_int, path: Text, uid: uid_t, gid: gid_t, flags: c_int) -> c_int {
    set_owner(Place::at(at, path, flags), uid, gid)
}

fn set_times(Place { at, path, flags }: Place, times: Option<&[timespec; 2]>) -> c_int {
    let convert = |time: timespec| match time.tv_nsec {
        libc::UTIME_NOW => Timestamp::NOW,
        libc::UTIME_OMIT => Timestamp::OMIT,
        nanos => Timestamp { seconds: time.tv_sec, nanos: nanos.into() },
    };
    let times = times.map_or([Timestamp::NOW; 2], |times| times.map(convert));
    // SAFETY: the pointers are to a live slice and a live array.
    to_c(unsafe { sys_utimes(at, path.as_ptr(), path.len(), flags, &times) })
}

/// Serves `utime`, `utimes` and `utimensat`.
#[unsafe(export_name = "__wrap___wasilibc_nocwd_utimensat")]
extern "C" fn utimensat(at: c_int, path: Text, times: Option<&[timespec; 2]>, flags: c_int) -> c_int {
    set_times(Place::at(at, path, flags), times)
}

#[unsafe(export_name = "__wrap_futimens")]
extern "C" fn futimens(fd: c_int, times: Option<&[timespec; 2]>) -> c_int {
    set_times(Place::descriptor(fd), times)
}

/// wasi-libc's `struct statvfs`, which the `libc` crate lacks.
#[derive(Default)]
#[repr(C)]
struct StatVfs {
    block_size: c_ulong,
    fragment_size: c_ulong,
    blocks: u64,
    free_blocks: u64,
    available_blocks: u64,
    inodes: u64,
    free_inodes: u64,
    available_inodes: u64,
    id: [c_ulong; 2],
    flags: c_ulong,
    name_max: c_ulong,
    reserved: [c_int; 6],
}

fn room(Place { at, path, flags }: Place, out: &mut MaybeUninit<StatVfs>) -> c_int {
    let mut room = StatFs::default();
    // SAFETY: the pointers are to a live slice and a live struct.
    let result = to_c(unsafe { sys_statfs(at, path.as_ptr(), path.len(), flags, &mut room) });
    let free_blocks = room.free_bytes / u64::from(BLOCK_SIZE);
    out.write(StatVfs {
        block_size: BLOCK_SIZE.into(),
        fragment_size: BLOCK_SIZE.into(),
        blocks: room.total_bytes / u64::from(BLOCK_SIZE),
        free_blocks,
        available_blocks: free_blocks,
        inodes: room.total_inodes,
        free_inodes: room.free_inodes,
        available_inodes: room.free_inodes,
        // `ST_RDONLY` is 1.
        flags: room.read_only as c_ulong,
        name_max: NAME_MAX as c_ulong,
        ..StatVfs::default()
    });
    result
}

#[unsafe(export_name = "__wrap_statvfs")]
extern "C" fn statvfs(path: Text, out: &mut MaybeUninit<StatVfs>) -> c_int {
    room(Place::path(path), out)
}

#[unsafe(export_name = "__wrap_fstatvfs")]
extern "C" fn fstatvfs(fd: c_int, out: &mut MaybeUninit<StatVfs>) -> c_int {
    room(Place::descriptor(fd), out)
}
