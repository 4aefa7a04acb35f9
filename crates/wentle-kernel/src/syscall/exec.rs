//! Finding the program behind a file, and `exec`.

use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, Access, AtFlags, FileType, OpenFlags};
use wentle_abi::process::ARG_MAX;
use wentle_vfs::Opened;

use crate::Result;
use crate::process::Process;
use crate::program::{Invocation, MAGIC, Run};
use crate::thread::Thread;

/// How much of a file is read to learn what it is, and so the longest `#!` line; as on Linux.
const HEADER_LEN: usize = 256;

/// How many scripts may name another as their interpreter; as on Linux.
const MAX_SCRIPT_DEPTH: usize = 4;

impl Thread {
    /// Replaces its process's program. On success the caller must end with [`Ending::Exec`](crate::Ending::Exec).
    pub fn exec(self: &Arc<Self>, path: &[u8], mut args: Vec<u8>, env: Vec<u8>) -> Result<Run> {
        if [&args, &env].iter().any(|list| list.last().is_some_and(|last| *last != 0)) {
            return Err(Errno::EINVAL);
        }
        let command = self.process().find_command(path.to_vec(), &mut args)?;
        self.exec_command(command, args, env)
    }

    /// As [`Self::exec`], for one of the host's programs by its name.
    pub(crate) fn exec_command(
        self: &Arc<Self>,
        command: Vec<u8>,
        args: Vec<u8>,
        env: Vec<u8>,
    ) -> Result<Run> {
        let process = self.process();
        if args.len() + env.len() > ARG_MAX {
            return Err(Errno::E2BIG);
        }
        let charge = process.charge((args.len() + env.len()) as u64)?;
        let run = self.host.programs.get(&command).ok_or(Errno::ENOEXEC)?.clone().load(self)?;

        tracing::info!(
            target: "wentle::audit",
            sandbox = process.kernel.id,
            pid = process.pid,
            args = ?Invocation::strings(&args).map(String::from_utf8_lossy).collect::<Vec<_>>(),
            "exec",
        );
        *process.invocation.lock() = Arc::new(Invocation { command, args, env, _charge: Some(charge) });
        self.reset_signals_for_exec();
        let _closed = process.fds.lock().close_on_exec();
        Ok(run)
    }
}

impl Process {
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
        let vfs = self.vfs();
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
