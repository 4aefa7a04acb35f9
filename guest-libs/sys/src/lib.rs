//! Safe wrappers of Wentle's kernel calls, for guests that need more than `std` offers.
//!
//! Paths are bytes and descriptors are plain numbers, as a shell needs them. A blocking call fails with
//! `EINTR` once for each batch of caught signals; only [`fd::write_all`] retries.

#![cfg(target_arch = "wasm32")]

mod allocator;
pub mod fd;
pub mod fs;
pub mod process;
pub mod session;
pub mod signal;
pub mod socket;
pub mod time;
pub mod tty;

pub use allocator::Allocator;
pub use wentle_abi::{self as abi, Disposition, Errno, Signal, SignalSet};

use wentle_abi::calls::check;

/// The result of a kernel call.
pub type Result<T> = std::result::Result<T, Errno>;

/// Lists the module's commands, given as string literals, so that the host installs them in `/usr/bin`.
#[macro_export]
macro_rules! commands {
    ($($name:literal),+ $(,)?) => {
        const _: () = {
            const LIST: &str = concat!($($name, "\n"),+);
            #[used]
            #[unsafe(link_section = "wentle.commands")]
            static SECTION: [u8; LIST.len()] = *LIST.as_bytes().first_chunk().unwrap();
        };
    };
}

/// The bytes of shadow stack left. An overflow is a trap, which a guest cannot catch, so check before recursing.
#[inline(always)]
pub fn stack_left() -> usize {
    // The stack comes first in memory, and grows down to address zero.
    let marker = 0u8;
    std::hint::black_box(&raw const marker) as usize
}

/// Fills `buffer` with random bytes.
pub fn random(buffer: &mut [u8]) -> Result<()> {
    // SAFETY: the pointer and length are those of a live, writable slice.
    unsafe { wasip1::random_get(buffer.as_mut_ptr(), buffer.len()) }.map_err(from_wasi)
}

/// The `std` form of an error.
pub fn io_error(errno: Errno) -> std::io::Error {
    std::io::Error::from_raw_os_error(errno as i32)
}

fn from_wasi(errno: wasip1::Errno) -> Errno {
    Errno::from_code(errno.raw()).unwrap_or(Errno::EIO)
}

fn done(value: i32) -> Result<()> {
    check(value).map(drop)
}

/// A returned descriptor or pid.
fn id(value: i32) -> Result<i32> {
    check(value).map(|_| value)
}

/// Collects the answer of a call that returns its full length whether or not it fitted.
fn collect(mut call: impl FnMut(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut buffer = vec![0; 128];
    loop {
        let len = call(&mut buffer)?;
        let fitted = len <= buffer.len();
        buffer.resize(len, 0);
        if fitted {
            return Ok(buffer);
        }
    }
}
