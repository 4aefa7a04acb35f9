//! Running programs: how one is named, called and ended.

use std::pin::Pin;

use wentle_abi::process::WaitStatus;

use crate::limits::Charge;

/// Starts a file that stands for one of the host's programs. The command's name and a newline follow.
pub(crate) const MAGIC: &[u8] = b"\x7fWENTLE\0";

/// The contents of a file that runs `command`. Guests may copy or write such a file: it grants nothing,
/// since it can only name a program that the host supplied.
pub fn executable(command: &str) -> Vec<u8> {
    [MAGIC, command.as_bytes(), b"\n"].concat()
}

/// Where the file that runs `command` is. Programs that only other programs run are named by their paths.
pub fn command_path(command: &str) -> String {
    if command.starts_with('/') { command.into() } else { format!("/usr/bin/{command}") }
}

/// A running program, or one thread of it. A fatal signal drops it.
pub type Run = Pin<Box<dyn Future<Output = Ending> + Send>>;

/// How a program ends.
pub enum Ending {
    /// The process ends with it.
    Exit(WaitStatus),
    /// The process goes on with another program, on this thread alone.
    Exec(Run),
    /// Only the thread ends. If it was the last, the process exits with 0.
    ThreadExit,
}

/// How a program was called.
#[derive(Debug, Default)]
pub struct Invocation {
    /// The command's name, which the first argument need not match.
    pub command: Vec<u8>,
    /// The arguments, each ended by a NUL.
    pub args: Vec<u8>,
    /// The `NAME=value` entries, each ended by a NUL.
    pub env: Vec<u8>,
    pub(crate) _charge: Option<Charge>,
}

impl Invocation {
    /// The strings in [`Self::args`] or [`Self::env`], without their NULs.
    pub fn strings(list: &[u8]) -> impl Iterator<Item = &[u8]> {
        list.split_inclusive(|byte| *byte == 0).map(|string| &string[..string.len() - 1])
    }
}
