//! The commands that are running.

use std::ffi::{OsStr, OsString, c_int};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};

use command::{Context, Error, OsStrExt, Result, quote};

use super::Settings;

unsafe extern "C" {
    /// `std` can wait only for a given child.
    safe fn waitpid(pid: c_int, status: &mut c_int, options: c_int) -> c_int;
}

const WNOHANG: c_int = 1;

pub struct Jobs<'a> {
    settings: &'a Settings,
    /// The items come from standard input, so commands must not read it.
    guard_stdin: bool,
    program: OsString,
    /// The process in each slot.
    slots: Vec<Option<u32>>,
    failed: bool,
}

fn terminal() -> Result<File> {
    File::open("/dev/tty").context(|| "failed to open /dev/tty for reading")
}

impl<'a> Jobs<'a> {
    pub fn new(settings: &'a Settings, guard_stdin: bool) -> Self {
        Self { settings, guard_stdin, program: OsString::new(), slots: Vec::new(), failed: false }
    }

    fn running(&self) -> usize {
        self.slots.iter().flatten().count()
    }

    /// Starts a command, once there is room for it.
    pub fn start(&mut self, words: &[Vec<u8>]) -> Result<()> {
        while self.running() > 0 && self.running() == self.settings.max_processes {
            self.reap(0)?;
        }
        let mut words = words.iter().map(|word| OsStr::from_bytes(word));
        if !self.announce(words.clone())? {
            return Ok(());
        }
        while self.running() > 0 && self.reap(WNOHANG)? {}
        self.program = words.next().unwrap_or_default().into();
        let mut command = Command::new(&self.program);
        command.args(words);
        if self.settings.open_terminal {
            command.stdin(terminal()?);
        } else if self.guard_stdin {
            command.stdin(Stdio::null());
        }
        let slot = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
        command.envs(self.settings.slot_variable.as_ref().map(|name| (name, slot.to_string())));
        let child = self.spawn(&mut command)?;
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots[slot] = Some(child);
        Ok(())
    }

    /// Shows the command if that was asked for, and says whether to run it.
    fn announce<'w>(&self, words: impl Iterator<Item = &'w OsStr>) -> Result<bool> {
        let line = || words.map(quote::if_needed).collect::<Vec<_>>().join(" ");
        if self.settings.interactive {
            return Ok(posix_process::batch::confirm(&(line() + "?..."), terminal()?)?);
        }
        if self.settings.verbose {
            io::stderr().write_all((line() + "\n").as_bytes())?;
        }
        Ok(true)
    }

    fn spawn(&mut self, command: &mut Command) -> Result<u32> {
        loop {
            match command.spawn() {
                Ok(child) => return Ok(child.id()),
                // At the limit on processes, one of ours must end first.
                Err(error) if error.kind() == ErrorKind::WouldBlock && self.running() > 0 => {
                    _ = self.reap(0)?
                }
                Err(error) => {
                    let status = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
                    return Err(error)
                        .context(|| self.program.display())
                        .map_err(|error| error.with_status(status));
                }
            }
        }
    }

    /// Collects a command that has ended, and says whether there was one.
    fn reap(&mut self, options: c_int) -> Result<bool> {
        let mut raw = 0;
        let pid = waitpid(-1, &mut raw, options);
        if pid < 0 {
            self.slots.clear();
            return Err(io::Error::last_os_error()).context(|| "error waiting for child process");
        }
        // A child may also have been inherited across `exec`.
        let Some(slot) = self.slots.iter_mut().find(|slot| **slot == Some(pid as u32)) else {
            return Ok(pid > 0);
        };
        *slot = None;
        let (status, program) = (ExitStatus::from_raw(raw), self.program.display());
        self.failed |= matches!(status.code(), Some(1..255));
        match (status.code(), status.signal()) {
            (Some(255), _) => {
                Err(Error::new(format!("{program}: exited with status 255; aborting")).with_status(124))
            }
            (_, Some(signal)) => {
                Err(Error::new(format!("{program}: terminated by signal {signal}")).with_status(125))
            }
            _ => Ok(true),
        }
    }

    /// Waits for every command, and gives the exit status.
    pub fn finish(mut self, outcome: Result<()>) -> Result<u8> {
        let mut waited = Ok(true);
        while self.running() > 0 {
            waited = waited.and(self.reap(0));
        }
        // As in GNU's, a failed command's status outranks that of an error that cut the input short.
        outcome.map_err(|error| if self.failed { error.with_status(123) } else { error })?;
        waited.map(|_| if self.failed { 123 } else { 0 })
    }
}
