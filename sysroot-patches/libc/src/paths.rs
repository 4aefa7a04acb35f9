//! Resolving paths, and making files. The kernel holds the working directory, and there are no preopens.

use core::ffi::{CStr, c_char, c_int};
use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use libc::mode_t;
use wentle_abi::Errno;
use wentle_abi::calls::*;
use wentle_abi::fs::{AT_FDCWD, AtFlags, OpenFlags, PATH_MAX};

use crate::descriptors::{OPEN_FLAGS, above_standard};
use crate::errors::{fail, set_errno, to_c};
use crate::heap::{free, malloc};

/// A C string that a caller passed in. By C's contract it is valid until the call returns.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'a>(NonNull<c_char>, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: only C callers make this type, and they end the string with a NUL.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }.to_bytes()
    }
}

/// What a kernel call acts on: a path from a directory, or a descriptor itself.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub at: c_int,
    pub path: &'a [u8],
    pub flags: u32,
}

impl<'a> Place<'a> {
    pub fn at(at: c_int, path: Text<'a>, c_flags: c_int) -> Self {
        let follows = c_flags & libc::AT_SYMLINK_NOFOLLOW == 0;
        Self { at, path: path.bytes(), flags: if follows { 0 } else { AtFlags::NOFOLLOW.bits() } }
    }

    pub fn path(path: Text<'a>) -> Self {
        Self::at(AT_FDCWD, path, 0)
    }

    pub fn descriptor(fd: c_int) -> Self {
        Self { at: fd, path: b"", flags: AtFlags::EMPTY_PATH.bits() }
    }
}

/// wasi-libc asks this which preopen a path is in. The answer sends all its path functions to the kernel's
/// resolver, through the `__wasilibc_nocwd_*` functions, some of which we also replace.
#[unsafe(export_name = "__wrap___wasilibc_find_relpath")]
extern "C" fn find_preopen(path: *const c_char, _: usize, relative: &mut *const c_char, _: usize) -> c_int {
    *relative = path;
    AT_FDCWD
}

#[unsafe(export_name = "__wrap___wasilibc_find_relpath_alloc")]
extern "C" fn find_preopen_growing(
    path: *const c_char,
    prefix: usize,
    relative: &mut *const c_char,
    capacity: usize,
    _: c_int,
) -> c_int {
    find_preopen(path, prefix, relative, capacity)
}

#[unsafe(export_name = "__wrap___wasilibc_populate_preopens")]
extern "C" fn populate_preopens() {}

/// wasi-libc's `O_CLOEXEC` is zero, so nobody can ask for it; every descriptor gets it, as `std` wants.
fn open_with_mode(at: c_int, path: Text, c_flags: c_int, mode: mode_t) -> c_int {
    let wanted = OPEN_FLAGS.iter().filter(|(c_flag, _)| c_flags & c_flag != 0);
    let flags = wanted.fold(OpenFlags::CLOEXEC, |flags, (_, flag)| flags | *flag);
    let path = path.bytes();
    // SAFETY: the pointer and length are those of a live slice.
    to_c(above_standard(unsafe { sys_open(at, path.as_ptr(), path.len(), flags.bits(), mode & 0o7777) }))
}

// In Wasm's C ABI, variadic arguments arrive as one pointer to their values.

#[unsafe(export_name = "__wrap_openat")]
unsafe extern "C" fn openat(at: c_int, path: Text, flags: c_int, rest: *const mode_t) -> c_int {
    // SAFETY: by C's contract a mode comes with `O_CREAT`.
    let mode = if flags & libc::O_CREAT != 0 { unsafe { *rest } } else { 0 };
    open_with_mode(at, path, flags, mode)
}

#[unsafe(export_name = "__wrap_open")]
unsafe extern "C" fn open(path: Text, flags: c_int, rest: *const mode_t) -> c_int {
    // SAFETY: C's contract.
    unsafe { openat(AT_FDCWD, path, flags, rest) }
}

#[unsafe(export_name = "__wrap___wasilibc_nocwd_openat_nomode")]
extern "C" fn open_without_mode(at: c_int, path: Text, flags: c_int) -> c_int {
    open_with_mode(at, path, flags, 0o666)
}

#[unsafe(export_name = "__wrap_mkdirat")]
extern "C" fn mkdirat(at: c_int, path: Text, mode: mode_t) -> c_int {
    let path = path.bytes();
    // SAFETY: the pointer and length are those of a live slice.
    to_c(unsafe { sys_mkdir(at, path.as_ptr(), path.len(), mode & 0o7777) })
}

#[unsafe(export_name = "__wrap_mkdir")]
extern "C" fn mkdir(path: Text, mode: mode_t) -> c_int {
    mkdirat(AT_FDCWD, path, mode)
}

#[unsafe(export_name = "__wrap_mkfifoat")]
extern "C" fn mkfifoat(at: c_int, path: Text, mode: mode_t) -> c_int {
    let path = path.bytes();
    // SAFETY: the pointer and length are those of a live slice.
    to_c(unsafe { sys_mkfifo(at, path.as_ptr(), path.len(), mode & 0o7777) })
}

#[unsafe(export_name = "__wrap_mkfifo")]
extern "C" fn mkfifo(path: Text, mode: mode_t) -> c_int {
    mkfifoat(AT_FDCWD, path, mode)
}

pub fn enter(Place { at, path, flags }: Place) -> i32 {
    // SAFETY: the pointer and length are those of a live slice.
    unsafe { sys_chdir(at, path.as_ptr(), path.len(), flags) }
}

#[unsafe(export_name = "__wrap_chdir")]
extern "C" fn chdir(path: Text) -> c_int {
    to_c(enter(Place::path(path)))
}

#[unsafe(export_name = "__wrap_fchdir")]
extern "C" fn fchdir(fd: c_int) -> c_int {
    to_c(enter(Place::descriptor(fd)))
}

#[unsafe(export_name = "__wrap_chroot")]
extern "C" fn chroot(_: Text) -> c_int {
    fail(Errno::EPERM)
}

#[unsafe(export_name = "__wrap_getcwd")]
unsafe extern "C" fn getcwd(given: *mut u8, capacity: usize) -> *mut u8 {
    let (buffer, capacity) = if given.is_null() { (malloc(PATH_MAX), PATH_MAX) } else { (given, capacity) };
    if buffer.is_null() {
        return buffer;
    }
    // SAFETY: the buffer has `capacity` bytes, of which the kernel leaves one for the NUL.
    unsafe {
        match check(sys_getcwd(buffer, capacity.saturating_sub(1))) {
            Ok(len) => buffer.add(len as usize).write(0),
            Err(errno) => {
                if given.is_null() {
                    free(buffer);
                }
                set_errno(errno);
                return ptr::null_mut();
            }
        }
    }
    buffer
}

#[unsafe(export_name = "__wrap_realpath")]
unsafe extern "C" fn realpath(path: Text, resolved: *mut c_char) -> *mut c_char {
    unsafe extern "C" {
        fn __real_realpath(path: *const u8, resolved: *mut c_char) -> *mut c_char;
    }
    // wasi-libc keeps a leading `//`, and glibc does not.
    let path = path.bytes();
    let spare_slashes = path.iter().take_while(|byte| **byte == b'/').count().saturating_sub(1);
    // SAFETY: C's contract; the rest of the path still ends with its NUL.
    unsafe { __real_realpath(path.as_ptr().add(spare_slashes), resolved) }
}
