//! The contract between Wentle's kernel and its guests.
//!
//! Guests use `wasi_snapshot_preview1` for all that it can express. The `wentle` import module, declared
//! in [`calls`], adds the rest of Unix. Error numbers are WASI's; every other constant has Linux's value,
//! so a test can hand the same number to both kernels.
//!
//! Structs cross the boundary as little-endian bytes without padding, which `zerocopy` checks.

#![no_std]

pub mod calls;
mod credentials;
mod errno;
pub mod fs;
pub mod http;
pub mod lock;
pub mod process;
pub mod python;
mod signal;
pub mod socket;
pub mod tty;

pub use credentials::Credentials;
pub use errno::Errno;
pub use signal::{Disposition, MaskChange, Signal, SignalSet};

/// The import module of the calls beyond WASI.
pub const IMPORT_MODULE: &str = "wentle";

/// The custom section in which a guest module lists its commands, one per line.
pub const COMMANDS_SECTION: &str = "wentle.commands";

/// What `uname -r` says. Scripts compare it with Linux's versions.
pub const KERNEL_RELEASE: &str = "6.1.0-wentle";
