//! What every utility needs: GNU-style options and diagnostics, and input and output that cost nothing to set up.
//!
//! A command is a [`Main`] function, and a module lists its commands with [`multicall!`]. All of it also builds
//! natively.
//!
//! ```no_run
//! use toolkit::{Args, Context, Input, Options, Output, Reader, Result, quote};
//!
//! toolkit::options! {
//!     enum Opt, "[OPTION]... [FILE]...", "Print the first record of each FILE.";
//!     Zero "-z, --zero-terminated" "records end with NUL";
//! }
//!
//! fn first(args: Args) -> Result<u8> {
//!     let (mut parser, mut delimiter) = (Opt::parser(args), b'\n');
//!     while let Some(option) = parser.next_option()? {
//!         match option {
//!             Opt::Zero => delimiter = 0,
//!         }
//!     }
//!     let mut out = Output::stdout();
//!     for name in toolkit::or_stdin(parser.operands()) {
//!         let mut reader = Reader::new(Input::open(&name).on(&name)?);
//!         let record = reader.record(delimiter).context(|| format!("error reading {}", quote::always(&name)))?;
//!         out.put(record.unwrap_or_default())?;
//!     }
//!     Ok(0)
//! }
//!
//! toolkit::multicall! { "first" => first }
//! ```

pub mod draft;
mod entry;
mod error;
pub mod glob;
mod help;
mod input;
pub mod locale;
pub mod number;
mod options;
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
pub use error::{Context, Error, Result, error_text, warn};
pub use help::print_version;
pub use input::{Input, Reader, find_byte};
pub use options::{Options, Parser, Spec, choose};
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
