//! Programs: what a process runs.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use wentle_abi::process::WaitStatus;

use crate::Result;
use crate::limits::Charge;
use crate::thread::Thread;

/// The programs of a sandbox, by command name.
pub type Programs = HashMap<Vec<u8>, Arc<dyn Program>>;

/// Something that a process can run.
pub trait Program: Send + Sync {
    /// Reserves what the program needs to start on `thread`. Nothing runs until the future is polled, and by then
    /// [`Process::invocation`](crate::Process::invocation) describes the call.
    fn load(self: Arc<Self>, thread: &Arc<Thread>) -> Result<Run>;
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
