//! Commands that a utility runs for its caller, as `env` and `timeout` do.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};

use command::sys::process::{self, Actions, Pid};
use command::sys::{self, Errno};
use command::{OsStrExt, Output, Result};

/// The status of a utility that fails itself, as opposed to its command.
pub const OWN_FAILURE: u8 = 125;

/// `NAME=value` entries, in order.
#[derive(Default)]
pub struct Environment(pub Vec<Vec<u8>>);

impl Environment {
    /// This process's environment.
    pub fn inherited() -> Result<Self> {
        let block = process::environment().map_err(sys::io_error)?;
        Ok(Self(block.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()).map(Vec::from).collect()))
    }

    fn position(&self, name: &[u8]) -> Option<usize> {
        self.0.iter().position(|entry| entry.strip_prefix(name).is_some_and(|rest| rest.starts_with(b"=")))
    }

    /// A variable's value.
    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.position(name).map(|index| &self.0[index][name.len() + 1..])
    }

    /// Sets a variable, which keeps its place if it has one.
    pub fn set(&mut self, name: &[u8], value: &[u8]) {
        let entry = [name, b"=", value].concat();
        match self.position(name) {
            Some(index) => self.0[index] = entry,
            None => self.0.push(entry),
        }
    }

    /// Removes a variable.
    pub fn unset(&mut self, name: &[u8]) {
        while let Some(index) = self.position(name) {
            self.0.remove(index);
        }
    }

    /// Replaces this process with `command`, which is not empty. Returns only if that fails.
    pub fn exec(&self, command: &[OsString]) -> Errno {
        let Err(errno) =
            self.start::<Infallible>(command, |path, args, env| Err(process::exec(path, args, env)));
        errno
    }

    /// Starts `command`, which is not empty, in a new process.
    pub fn spawn(&self, command: &[OsString], actions: &Actions) -> sys::Result<Pid> {
        self.start(command, |path, args, env| process::spawn(path, args, env, actions))
    }

    /// Searches as `execvp` does, and hands a file of unknown format to the shell.
    fn start<T>(
        &self,
        command: &[OsString],
        run: impl Fn(&[u8], &[u8], &[u8]) -> sys::Result<T>,
    ) -> sys::Result<T> {
        // A failure here shows again when the utility exits.
        let _ = Output::stdout().flush();
        let name = command[0].as_bytes();
        let args = join(command.iter().map(|arg| arg.as_bytes()));
        let env = join(self.0.iter().map(Vec::as_slice));
        let attempt = |path: &[u8]| match run(path, &args, &env) {
            Err(Errno::ENOEXEC) => run(b"/bin/sh", &[b"/bin/sh\0", path, &args[name.len()..]].concat(), &env),
            result => result,
        };
        if name.is_empty() || name.contains(&b'/') {
            return attempt(name);
        }
        let mut failure = Errno::ENOENT;
        for directory in self.get(b"PATH").unwrap_or(b"/bin:/usr/bin").split(|&byte| byte == b':') {
            match attempt(&[if directory.is_empty() { b"." } else { directory }, b"/", name].concat()) {
                Err(Errno::ENOENT | Errno::ENOTDIR) => {}
                Err(Errno::EACCES) => failure = Errno::EACCES,
                result => return result,
            }
        }
        Err(failure)
    }
}

fn join<'a>(entries: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    entries.flat_map(|entry| [entry, b"\0"]).collect::<Vec<_>>().concat()
}

/// Why `program` did not start.
pub fn reason(program: &OsStr, errno: Errno) -> String {
    let more =
        if errno == Errno::ENOENT { unavailable::explanation(program.as_bytes()) } else { String::new() };
    format!("{errno}{more}")
}

/// The error for a program that did not start, with status 127 if it is missing and 126 otherwise.
pub fn failure(what: &str, program: &OsStr, errno: Errno) -> command::Error {
    command::Error::new(format!("{what}: {}", reason(program, errno)))
        .with_status(if errno == Errno::ENOENT { 127 } else { 126 })
}
