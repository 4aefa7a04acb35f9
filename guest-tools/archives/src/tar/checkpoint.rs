//! `--checkpoint`: actions after every so many records of an archive.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::Command;
use std::time::Duration;

use command::{OsStrExt, Output, Result};

use super::misuse;
use super::settings::Settings;
use crate::compression::Finish;

#[derive(Clone)]
pub enum Action {
    Dot,
    /// In the message, `%u` is the number and `%s` is `read` or `write`.
    Echo(Option<String>),
    Execute(OsString),
    Sleep(Duration),
}

impl Action {
    pub fn parse(text: &OsStr) -> Result<Self> {
        Ok(match text.as_bytes() {
            b"." | b"dot" => Self::Dot,
            b"echo" => Self::Echo(None),
            [b'e', b'c', b'h', b'o', b'=', message @ ..] => {
                let message = String::from_utf8_lossy(message);
                if message.replace("%u", "").replace("%s", "").contains(['%', '\\']) {
                    return Err(misuse(format!(
                        "{message}: only %u and %s are supported in a checkpoint's message"
                    )));
                }
                Self::Echo(Some(message.into()))
            }
            [b'e', b'x', b'e', b'c', b'=', command @ ..] => Self::Execute(OsStr::from_bytes(command).into()),
            [b's', b'l', b'e', b'e', b'p', b'=', time @ ..] => {
                Self::Sleep(gnu_options::float::parse_duration(OsStr::from_bytes(time))?)
            }
            _ => return Err(misuse(format!("{}: unknown checkpoint action", text.display()))),
        })
    }
}

/// A reader or a writer of an archive that acts as its records pass.
pub struct Checkpoints<T> {
    inner: T,
    actions: Vec<Action>,
    every: u64,
    record: u64,
    passed: u64,
}

impl<T> Checkpoints<T> {
    pub fn new(settings: &Settings, inner: T) -> Self {
        let actions = match (&settings.checkpoint_actions[..], settings.checkpoint) {
            ([], Some(_)) => vec![Action::Echo(None)],
            (actions, _) => actions.into(),
        };
        Self {
            inner,
            actions,
            every: settings.checkpoint.unwrap_or(10),
            record: settings.record_size(),
            passed: 0,
        }
    }

    fn pass(&mut self, len: usize, direction: &str) -> io::Result<usize> {
        if self.actions.is_empty() {
            return Ok(len);
        }
        let before = self.passed / self.record;
        self.passed += len as u64;
        for number in (before + 1..=self.passed / self.record).filter(|number| number % self.every == 0) {
            self.actions.iter().try_for_each(|action| act(action, direction, number))?;
        }
        Ok(len)
    }
}

fn act(action: &Action, direction: &str, number: u64) -> io::Result<()> {
    let mut out = Output::stdout();
    match action {
        Action::Dot => out.write_all(b".")?,
        Action::Echo(None) => command::warn(format_args!("{direction} checkpoint {number}")),
        Action::Echo(Some(message)) => {
            command::warn(message.replace("%u", &number.to_string()).replace("%s", &direction.to_lowercase()))
        }
        Action::Execute(script) => {
            Write::flush(&mut out)?;
            Command::new("/bin/sh")
                .arg("-c")
                .arg(script)
                .env("TAR_CHECKPOINT", number.to_string())
                .status()?;
        }
        Action::Sleep(time) => std::thread::sleep(*time),
    }
    Write::flush(&mut out)
}

impl<R: Read> Read for Checkpoints<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).and_then(|len| self.pass(len, "Read"))
    }
}

impl<W: Write> Write for Checkpoints<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).and_then(|len| self.pass(len, "Write"))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl Finish for Checkpoints<Box<dyn Finish>> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        self.inner.finish()
    }
}
