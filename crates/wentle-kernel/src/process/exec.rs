//! Finding the program behind a file, and `exec`.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, Access, AtFlags, FileType, OpenFlags};
use wentle_abi::process::{ARG_MAX, WaitStatus};
use wentle_vfs::Opened;

use crate::limits::Charge;
use crate::{Process, Result};

/// Starts a file that stands for one of the host's programs. The command's name and a newline follow.
const MAGIC: &[u8] = b"\x7fWENTLE\0";

/// How much of a file is read to learn what it is, and so the longest `#!` line; as on Linux.
const HEADER_LEN: usize = 256;

/// How many scripts may name another as their interpreter; as on Linux.
const MAX_SCRIPT_DEPTH: usize = 4;

/// The contents of a file that runs `command`. Guests may copy or write such a file: it grants nothing,
/// since it can only name a program that the host supplied.
pub fn executable(command: &str) -> Vec<u8> {
    [MAGIC, command.as_bytes(), b"\n"].concat()
}

/// The programs of a sandbox, by command name.
pub type Programs = HashMap<Vec<u8>, Arc<dyn Program>>;

/// Something that a process can run.
pub trait Program: Send + Sync {
    /// Reserves what the program needs to start. Nothing runs until the future is polled, and by then
    /// [`Process::invocation`] describes the call.
    fn load(self: Arc<Self>, process: &Arc<Process>) -> Result<Run>;
}

/// A running program. A fatal signal drops it.
pub type Run = Pin<Box<dyn Future<Output = Ending> + Send>>;

/// How a program ends.
pub enum Ending {
    /// The process ends with it.
    Exit(WaitStatus),
    /// The process goes on with another program.
    Exec(Run),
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
    _charge: Option<Charge>,
}

impl Invocation {
    /// The strings in [`Self::args`] or [`Self::env`], without their NULs.
    pub fn strings(list: &[u8]) -> impl Iterator<Item = &[u8]> {
        list.split_inclusive(|byte| *byte == 0).map(|string| &string[..string.len() - 1])
    }
}

impl Process {
    /// Replaces this process's program. On success the caller must end with [`Ending::Exec`].
    pub fn exec(self: &Arc<Self>, path: &[u8], mut args: Vec<u8>, env: Vec<u8>) -> Result<Run> {
        if [&args, &env].iter().any(|list| list.last().is_some_and(|last| *last != 0)) {
            return Err(Errno::EINVAL);
        }
        let command = self.find_command(path.to_vec(), &mut args)?;
        if args.len() + env.len() > ARG_MAX {
            return Err(Errno::E2BIG);
        }
        let charge = self.charge((args.len() + env.len()) as u64)?;
        let run = self.kernel.programs.get(&command).ok_or(Errno::ENOEXEC)?.clone().load(self)?;

        tracing::info!(
            target: "wentle::audit",
            sandbox = self.kernel.id,
            pid = self.pid,
            args = ?Invocation::strings(&args).map(String::from_utf8_lossy).collect::<Vec<_>>(),
            "exec",
        );
        *self.invocation.lock() = Arc::new(Invocation { command, args, env, _charge: Some(charge) });
        self.signals.forget_handlers();
        let _closed = self.fds.lock().close_on_exec();
        Ok(run)
    }

    /// Keeps only the command's name, which is all that `ps` shows of a zombie.
    pub(super) fn forget_arguments(&self) {
        let mut invocation = self.invocation.lock();
        *invocation = Arc::new(Invocation { command: invocation.command.clone(), ..Invocation::default() });
    }

    /// Follows `#!` lines to a command, rewriting `args` as Linux does.
    fn find_command(&self, mut path: Vec<u8>, args: &mut Vec<u8>) -> Result<Vec<u8>> {
        for _ in 0..=MAX_SCRIPT_DEPTH {
            let header = self.read_header(&path)?;
            // Editors on Windows start a file with a byte-order mark, and end its lines with CRLF.
            let header = header.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&header);
            let line = header.split(|byte| *byte == b'\n').next().unwrap_or_default();
            if let Some(command) = line.strip_prefix(MAGIC) {
                return Ok(command.to_vec());
            }
            let line = line.strip_prefix(b"#!").ok_or(Errno::ENOEXEC)?;
            let line = line.split(|byte| *byte == 0).next().unwrap_or_default().trim_ascii();
            let end = line.iter().position(|byte| b" \t".contains(byte)).unwrap_or(line.len());
            let (interpreter, argument) = (&line[..end], line[end..].trim_ascii());
            if interpreter.is_empty() {
                return Err(Errno::ENOEXEC);
            }
            let first_len = args.iter().position(|byte| *byte == 0).map_or(0, |end| end + 1);
            let words = [interpreter, argument, &path].into_iter().filter(|word| !word.is_empty());
            args.splice(..first_len, words.flat_map(|word| word.iter().copied().chain([0])));
            path = interpreter.to_vec();
        }
        Err(Errno::ELOOP)
    }

    fn read_header(&self, path: &[u8]) -> Result<Vec<u8>> {
        let vfs = self.kernel.vfs();
        let node = self.node_at(AT_FDCWD, path, AtFlags::empty(), Errno::EACCES)?;
        if node.file_type() != FileType::Regular {
            return Err(Errno::EACCES);
        }
        vfs.access(&node, Access::EXECUTE)?;
        let Opened::File(file) = vfs.reopen(&node, OpenFlags::READ)? else { return Err(Errno::EACCES) };
        let mut header = vec![0; HEADER_LEN];
        let len = file.read_at(&mut header, 0)?;
        header.truncate(len);
        Ok(header)
    }
}
