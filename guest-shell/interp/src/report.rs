//! Output and diagnostics. A message is given as pieces, which are joined.

use shell_syntax::SyntaxError;
use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd};

use crate::flow::FAILURE;
use crate::{Flow, Input, Opt, Shell, Text, Unwind, text};

/// Writes to standard error, where a failure has nowhere to be reported.
pub fn write_stderr(bytes: &[u8]) {
    let _ = fd::write_all(2, bytes);
}

impl Shell {
    /// Adds to the builtin's output.
    pub(crate) fn print(&mut self, pieces: &[&[u8]]) {
        pieces.iter().for_each(|piece| text::push(&mut self.out, piece));
    }

    /// Writes the builtin's output so far, and reports a failure to do so.
    #[inline]
    pub(crate) fn flush(&mut self) -> Flow {
        if self.out.is_empty() { Ok(()) } else { self.write_output() }
    }

    fn write_output(&mut self) -> Flow {
        const KEPT_CAPACITY: usize = 4096;
        let mut out = std::mem::take(&mut self.out);
        let written = self.write_all(1, &out);
        if out.capacity() <= KEPT_CAPACITY {
            out.clear();
            self.out = out;
        }
        written?.map_err(|errno| self.fail_errno(b"write error", errno))
    }

    /// Writes all of `bytes`, unless a signal makes the shell unwind.
    pub(crate) fn write_all(&mut self, fd: Fd, mut bytes: &[u8]) -> Flow<Result<(), Errno>> {
        while !bytes.is_empty() {
            match fd::write(fd, bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(Errno::EINTR) => self.notice_signals()?,
                Err(errno) => {
                    // A caught SIGPIPE that is only waiting for the EXIT trap ends the shell without a message.
                    self.notice_signals()?;
                    return Ok(Err(errno));
                }
            }
        }
        Ok(Ok(()))
    }

    /// Prints `bash: line N: MESSAGE`.
    #[cold]
    pub(crate) fn warn(&self, message: &[&[u8]]) {
        write_stderr(&[&self.prefix(b"", self.line), &message.concat()[..], b"\n"].concat());
    }

    /// Prints `bash: line N: BUILTIN: MESSAGE`, after any output that is waiting.
    #[cold]
    pub(crate) fn error(&mut self, message: &[&[u8]]) {
        let _ = fd::write_all(1, &std::mem::take(&mut self.out));
        let separator: &[u8] = if self.builtin.is_empty() { b"" } else { b": " };
        self.warn(&[self.builtin.as_bytes(), separator, &message.concat()]);
    }

    /// Prints as [`Self::error`] does, and returns what makes the builtin fail with status 1.
    #[cold]
    pub(crate) fn fail(&mut self, message: &[&[u8]]) -> Unwind {
        self.error(message);
        FAILURE
    }

    /// Fails with `SUBJECT: No such file or directory` or the like.
    #[cold]
    pub(crate) fn fail_errno(&mut self, subject: &[u8], errno: Errno) -> Unwind {
        self.fail(&[subject, b": ", errno.text().as_bytes()])
    }

    /// Fails with ``NAME': not a valid identifier`.
    #[cold]
    pub(crate) fn fail_identifier(&mut self, name: &[u8]) -> Unwind {
        self.fail(&[b"`", name, b"': not a valid identifier"])
    }

    /// Reports an error of the language, and returns `unwind`; under `set -e` such an error ends the shell.
    #[cold]
    pub(crate) fn raise(&self, unwind: Unwind, message: &[&[u8]]) -> Unwind {
        self.warn(message);
        if self.has(Opt::Errexit) { Unwind::Exit(1) } else { unwind }
    }

    /// Prints a syntax error. `origin` is `-c`, `eval` or the like, and empty for a file.
    #[cold]
    pub(crate) fn report_syntax(&self, error: &SyntaxError, origin: &[u8]) {
        let prefix = self.prefix(origin, error.line);
        for message in &error.messages {
            write_stderr(&[&prefix, &message[..], b"\n"].concat());
        }
        if let Some(line) = error.source_line.as_ref().filter(|_| !self.is_interactive()) {
            write_stderr(&[&prefix, &b"`"[..], line, b"'\n"].concat());
        }
    }

    /// The script or shell that messages name.
    pub(crate) fn reporting_name(&self) -> Text {
        match self.calls.source() {
            Some(source) if !self.identity.interactive && self.identity.input != Input::Session => {
                source.clone()
            }
            _ => self.identity.name.clone(),
        }
    }

    fn prefix(&self, origin: &[u8], line: u32) -> Vec<u8> {
        let name = self.reporting_name();
        if self.identity.interactive {
            return [name.rsplit(|&byte| byte == b'/').next().unwrap_or_default(), b": "].concat();
        }
        let separator: &[u8] = if origin.is_empty() { b"" } else { b": " };
        [&name, separator, origin, b": line ", &Text::from(i64::from(line)), b": "].concat()
    }
}
