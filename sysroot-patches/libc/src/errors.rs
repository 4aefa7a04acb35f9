//! `errno`, and glibc's texts for its values.

use core::ffi::{c_char, c_int};
use core::ptr;

use wentle_abi::Errno;
use wentle_abi::calls::check;

pub fn set_errno(errno: Errno) {
    // SAFETY: the pointer is to a static, and guests have one thread.
    unsafe { *libc::__errno_location() = errno as c_int };
}

/// Fails as most C functions do.
pub fn fail(errno: Errno) -> c_int {
    set_errno(errno);
    -1
}

/// Turns a kernel call's return value into a C function's.
pub fn to_c(value: i32) -> c_int {
    check(value).map_or_else(fail, |_| value)
}

pub fn from_wasi(errno: wasip1::Errno) -> Errno {
    Errno::from_code(errno.raw()).unwrap_or(Errno::EIO)
}

#[unsafe(export_name = "__wrap_strerror_r")]
unsafe extern "C" fn strerror_r(code: c_int, buffer: *mut c_char, capacity: usize) -> c_int {
    let text = match u16::try_from(code).ok().and_then(Errno::from_code) {
        Some(errno) => errno.text(),
        None if code == 0 => "Success",
        None => "Unknown error",
    };
    if text.len() >= capacity {
        return libc::ERANGE;
    }
    // SAFETY: C's contract; the text and its NUL fit.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr().cast(), buffer, text.len());
        buffer.add(text.len()).write(0);
    }
    0
}

#[unsafe(export_name = "__wrap_strerror")]
extern "C" fn strerror(code: c_int) -> *const c_char {
    const CAPACITY: usize = 64;
    static mut TEXT: [c_char; CAPACITY] = [0; CAPACITY];
    let text = (&raw mut TEXT).cast();
    // SAFETY: the buffer has that capacity, and guests have one thread.
    unsafe { strerror_r(code, text, CAPACITY) };
    text
}
