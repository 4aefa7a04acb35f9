//! Starts one command.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::AsRawFd;

use bstr::ByteSlice;
use command::sys::process::{self, Actions, Pid, WaitFlags, WaitStatus};
use command::sys::{self, Errno};
use command::{OsStringExt, Result};
use posix_process::exec::{self, Environment};

use crate::messages::warn_at;
use crate::variables::{Origin, Variable};
use crate::{Make, text};

/// What a command ends with if it cannot be started.
pub const NOT_STARTED: WaitStatus = WaitStatus::Exited(127);

/// The words that mean something only to a shell.
const SHELL_WORDS: &str = ". : alias bg break builtin case cd command continue declare do done elif else esac eval exec \
    exit export fc fg fi for function getopts hash if jobs let local popd pushd read readonly return set shift shopt \
    source test then time times trap type typeset ulimit umask unalias unset until wait while";

/// `$(SHELL) $(.SHELLFLAGS)`, as words.
pub struct Shell(Vec<Vec<u8>>);

impl Shell {
    pub fn is_posix(&self) -> bool {
        self.0
            .iter()
            .any(|word| matches!(text::split_directory(word).1, b"sh" | b"bash" | b"dash" | b"ksh" | b"zsh"))
    }

    /// A command of plain words needs no shell, if that is the usual one.
    fn arguments(&self, command: &[u8]) -> Vec<OsString> {
        let is_plain =
            command.iter().all(|byte| byte.is_ascii_alphanumeric() || b" \t_-+./,:@%".contains(byte))
                && !SHELL_WORDS.split(' ').any(|word| word.as_bytes() == text::first_word(command).0);
        let words: Vec<Vec<u8>> = if is_plain && self.0 == [&b"/bin/sh"[..], b"-c"] {
            text::words(command).map(Vec::from).collect()
        } else {
            self.0.iter().cloned().chain([command.into()]).collect()
        };
        words.into_iter().map(OsString::from_vec).collect()
    }
}

/// Waits for a child, whatever signals come.
pub fn wait_for(pid: Pid) -> sys::Result<WaitStatus> {
    loop {
        match process::wait(pid, WaitFlags::empty()) {
            Ok(Some((_, status))) => return Ok(status),
            Ok(None) | Err(Errno::EINTR) => {}
            Err(errno) => return Err(errno),
        }
    }
}

impl Make {
    pub(super) fn shell(&mut self) -> Result<Shell> {
        let is_strict = self.graph.special(".POSIX").is_some()
            && self.lookup(b".SHELLFLAGS").is_some_and(|flags| flags.origin == Origin::Default);
        let flags: Vec<u8> = if is_strict { b"-ec".into() } else { self.value_of(b".SHELLFLAGS")? };
        let program = Some(self.value_of(b"SHELL")?).filter(|program| !program.trim_ascii().is_empty());
        // What is between single quotes stays one word.
        let pieces = flags.split_str("'").enumerate();
        let flags =
            pieces.flat_map(|(index, piece)| piece.replace(" ", [" ", "\\ "][index % 2])).collect::<Vec<_>>();
        Ok(Shell(text::quoted_words(&text::join([program.unwrap_or(b"/bin/sh".into()), flags]), b"")))
    }

    /// Starts a command that is not blank, or says why not.
    pub(super) fn spawn(
        &self,
        shell: &Shell,
        command: &[u8],
        environment: &Environment,
        actions: &Actions,
    ) -> Option<Pid> {
        let arguments = shell.arguments(command);
        let report = |errno: &Errno| {
            let reason = exec::reason(&arguments[0], *errno);
            warn_at(&self.name, format_args!("{}: {reason}", arguments[0].display()));
        };
        environment.spawn(&arguments, actions).inspect_err(report).ok()
    }

    /// A command's output as one line, without up to `dropped` newlines at its end.
    pub fn shell_output(&mut self, command: &[u8], dropped: usize) -> Result<Vec<u8>> {
        if command.trim_ascii().is_empty() {
            return Ok(Vec::new());
        }
        let (shell, (mut reader, writer)) = (self.shell()?, io::pipe()?);
        let child = self.spawn(&shell, command, &self.inherited, Actions::new().dup2(writer.as_raw_fd(), 1));
        drop(writer);
        let mut output = Vec::new();
        reader.read_to_end(&mut output)?;
        let status = child.map_or(Ok(NOT_STARTED), wait_for).map_err(sys::io_error)?;
        self.set(".SHELLSTATUS", Variable::simple(status.shell_code().to_string(), Origin::Override));
        let output = output.replace("\r\n", "\n");
        let newlines = output.iter().rev().take(dropped).take_while(|&&byte| byte == b'\n').count();
        Ok(output[..output.len() - newlines].replace("\n", " "))
    }
}
