//! Files by path, from the working directory.

use wentle_abi::calls::*;
use wentle_abi::fs::{AT_FDCWD, AtFlags, PATH_MAX};
pub use wentle_abi::fs::{Access, FileType, OpenFlags, Stat, StatFs, Timestamp};

use crate::fd::{self, Fd};
use crate::{Errno, Result, done, from_wasi, id};

/// Opens a file. `mode`, less the umask, is for one that is created.
pub fn open(path: &[u8], flags: OpenFlags, mode: u32) -> Result<Fd> {
    // SAFETY: the pointer and length are those of a live slice.
    id(unsafe { sys_open(AT_FDCWD, path.as_ptr(), path.len(), flags.bits(), mode) })
}

/// A file's metadata, from the directory `at`.
pub fn stat_at(at: Fd, path: &[u8], flags: AtFlags) -> Result<Stat> {
    let mut stat = Stat::default();
    // SAFETY: the pointers are to a live slice and a live struct.
    done(unsafe { sys_stat(at, path.as_ptr(), path.len(), flags.bits(), &mut stat) })?;
    Ok(stat)
}

/// A file's metadata, following a symbolic link.
pub fn stat(path: &[u8]) -> Result<Stat> {
    stat_at(AT_FDCWD, path, AtFlags::empty())
}

/// A file's metadata, or a symbolic link's own.
pub fn lstat(path: &[u8]) -> Result<Stat> {
    stat_at(AT_FDCWD, path, AtFlags::NOFOLLOW)
}

/// An open file's metadata.
pub fn fstat(fd: Fd) -> Result<Stat> {
    stat_at(fd, b"", AtFlags::EMPTY_PATH)
}

/// The room on the file system that holds `path`.
pub fn statfs(path: &[u8]) -> Result<StatFs> {
    let mut room = StatFs::default();
    // SAFETY: the pointers are to a live slice and a live struct.
    done(unsafe { sys_statfs(AT_FDCWD, path.as_ptr(), path.len(), 0, &mut room) })?;
    Ok(room)
}

/// Checks that this process may use a file so.
pub fn access(path: &[u8], access: Access) -> Result<()> {
    // SAFETY: the pointer and length are those of a live slice.
    done(unsafe { sys_access(AT_FDCWD, path.as_ptr(), path.len(), 0, access.bits()) })
}

/// Whether the sandbox's rules hide `path`, which has no `..`. That says nothing of whether it exists.
pub fn is_hidden(path: &[u8]) -> Result<bool> {
    // SAFETY: the pointer and length are those of a live slice.
    check(unsafe { sys_is_hidden(AT_FDCWD, path.as_ptr(), path.len()) }).map(|answer| answer != 0)
}

/// Makes a named pipe.
pub fn mkfifo(path: &[u8], mode: u32) -> Result<()> {
    // SAFETY: the pointer and length are those of a live slice.
    done(unsafe { sys_mkfifo(AT_FDCWD, path.as_ptr(), path.len(), mode) })
}

/// Changes the working directory.
pub fn chdir(path: &[u8]) -> Result<()> {
    // SAFETY: the pointer and length are those of a live slice.
    done(unsafe { sys_chdir(AT_FDCWD, path.as_ptr(), path.len(), 0) })
}

/// The working directory's path, without symbolic links.
pub fn getcwd() -> Result<Vec<u8>> {
    let mut path = vec![0; 128];
    loop {
        // SAFETY: the pointer and length are those of a live, writable slice.
        match check(unsafe { sys_getcwd(path.as_mut_ptr(), path.len()) }) {
            Err(Errno::ERANGE) => path.resize(path.len() * 4, 0),
            len => {
                path.truncate(len? as usize);
                return Ok(path);
            }
        }
    }
}

/// Sets the umask and returns the old one.
pub fn umask(mask: u32) -> u32 {
    sys_umask(mask) as u32
}

/// A symbolic link's target.
pub fn read_link(path: &[u8]) -> Result<Vec<u8>> {
    let (mut target, mut len) = (vec![0; PATH_MAX], 0u32);
    // The crate's own wrapper takes a `str`, and paths are bytes.
    // SAFETY: the pointers are to live slices and a live integer.
    let errno = unsafe {
        let (path, path_len) = (path.as_ptr() as i32, path.len() as i32);
        let (target, len) = (target.as_mut_ptr() as i32, &raw mut len as i32);
        wasip1::wasi_snapshot_preview1::path_readlink(AT_FDCWD, path, path_len, target, PATH_MAX as i32, len)
    };
    done(-errno)?;
    target.truncate(len as usize);
    Ok(target)
}

/// A name in a directory.
#[derive(Clone, Debug)]
pub struct DirEntry {
    /// The name alone.
    pub name: Vec<u8>,
    /// What it names, without following a link.
    pub file_type: FileType,
}

/// A directory's entries in byte order, without `.` and `..`.
pub fn read_dir(path: &[u8]) -> Result<Vec<DirEntry>> {
    let dir = open(path, OpenFlags::READ | OpenFlags::DIRECTORY | OpenFlags::CLOEXEC, 0)?;
    let entries = read_entries(dir);
    fd::close(dir)?;
    entries
}

fn read_entries(dir: Fd) -> Result<Vec<DirEntry>> {
    const HEADER: usize = size_of::<wasip1::Dirent>();
    let (mut entries, mut buffer, mut cookie) = (Vec::new(), vec![0u8; 4096], 0);
    loop {
        // SAFETY: the pointer and length are those of a live, writable slice.
        let len = unsafe { wasip1::fd_readdir(dir as u32, buffer.as_mut_ptr(), buffer.len(), cookie) };
        let len = len.map_err(from_wasi)?;
        let mut rest = &buffer[..len];
        while let Some((header, tail)) = rest.split_first_chunk::<HEADER>() {
            // SAFETY: the bytes are a whole `Dirent`, which is plain integers.
            let header = unsafe { header.as_ptr().cast::<wasip1::Dirent>().read_unaligned() };
            let Some((name, tail)) = tail.split_at_checked(header.d_namlen as usize) else { break };
            (cookie, rest) = (header.d_next, tail);
            if name != b"." && name != b".." {
                entries.push(DirEntry { name: name.to_vec(), file_type: file_type(header.d_type) });
            }
        }
        if len < buffer.len() {
            return Ok(entries);
        }
    }
}

fn file_type(wasi: wasip1::Filetype) -> FileType {
    match wasi {
        wasip1::FILETYPE_REGULAR_FILE => FileType::Regular,
        wasip1::FILETYPE_DIRECTORY => FileType::Directory,
        wasip1::FILETYPE_SYMBOLIC_LINK => FileType::Symlink,
        wasip1::FILETYPE_CHARACTER_DEVICE => FileType::CharDevice,
        wasip1::FILETYPE_BLOCK_DEVICE => FileType::BlockDevice,
        wasip1::FILETYPE_SOCKET_STREAM => FileType::Socket,
        // WASI has no type for a pipe.
        _ => FileType::Fifo,
    }
}
