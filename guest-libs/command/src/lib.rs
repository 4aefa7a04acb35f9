//! What every command needs: an entry point, GNU-style diagnostics, and input and output that cost nothing to set up.
//!
//! A command is a [`Main`] function, and a module lists its commands with [`multicall!`]. All of it also builds
//! natively.

mod entry;
mod error;
mod input;
pub mod locale;
mod output;
pub mod quote;

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
pub use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

#[doc(hidden)]
pub use entry::dispatch;
pub use entry::{Args, Main, exit, program_name, set_failure_status};
pub use error::{Context, Error, Result, each, error_text, warn};
pub use input::{Input, Reader, find_byte};
pub use output::{Output, append};
#[cfg(target_arch = "wasm32")]
pub use wentle_sys as sys;

/// The path that `bytes` spell.
pub fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The operands, or just `-` if there are none.
pub fn or_stdin(operands: Vec<OsString>) -> Vec<OsString> {
    if operands.is_empty() { vec!["-".into()] } else { operands }
}

/// A directory's names and their types, read all at once so that a walk holds no descriptors.
pub fn list_directory(directory: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    fs::read_dir(directory)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))))
        .collect()
}
