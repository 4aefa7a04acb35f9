//! `tail -f`: printing what is appended to files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use command::{Context, Error, Input, Output, Result, quote, warn};

use crate::shared::ends::Headers;

/// The kernel does not announce changes to files, so they are polled: quickly at first, then less often.
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// What is followed when a file is renamed or replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Descriptor,
    Name,
}

#[derive(Default)]
pub struct Follow {
    pub subject: Option<Subject>,
    pub retry: bool,
    pub interval: Option<Duration>,
    /// The process whose end ends the following, or 0.
    pub writer: i32,
}

pub struct Followed<'a> {
    index: usize,
    name: &'a OsStr,
    file: Option<File>,
    /// Whether a directory has the name.
    is_unfit: bool,
}

impl<'a> Followed<'a> {
    /// `None` if there can be no more: the input is a finished pipe, or is missing for good.
    pub fn new(index: usize, name: &'a OsStr, input: Option<&Input>, follow: &Follow) -> Option<Self> {
        let file = match input {
            Some(input) if input.is_stdin() && input.metadata().ok()?.file_type().is_fifo() => return None,
            Some(input) => Some(input.try_clone().ok()?),
            None if follow.retry => None,
            None => return None,
        };
        Some(Self { index, name, file, is_unfit: Path::new(name).is_dir() })
    }

    /// Opens the file that has the name now, if that is another one.
    fn reopen(&mut self) {
        let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
        let open = self.file.as_ref().and_then(|file| file.metadata().ok()).map(identity);
        if self.name == "-" || (open.is_some() && open == fs::metadata(self.name).ok().map(identity)) {
            return;
        }
        let name = quote::always(self.name);
        let opened = File::open(self.name).and_then(|file| match file.metadata()?.is_dir() {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => Ok(file),
        });
        let is_unfit = opened.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::IsADirectory);
        match (&opened, open) {
            _ if is_unfit && !self.is_unfit => {
                warn(format_args!("{name} has been replaced with an untailable file"))
            }
            (Ok(_), None) => warn(format_args!("{name} has appeared;  following new file")),
            (Ok(_), Some(_)) => warn(format_args!("{name} has been replaced;  following new file")),
            (Err(error), Some(_)) => {
                warn(format_args!("{name} has become inaccessible: {}", command::error_text(error)));
            }
            (Err(_), None) => {}
        }
        (self.file, self.is_unfit) = (opened.ok(), is_unfit);
    }

    /// Prints one buffer's worth of what is new. Returns whether there was any.
    fn print_more(&self, buffer: &mut [u8], headers: &mut Headers, out: &mut Output) -> Result<bool> {
        let Some(mut file) = self.file.as_ref() else { return Ok(false) };
        let metadata = file.metadata().on(self.name)?;
        if metadata.is_file() && metadata.len() < file.stream_position().on(self.name)? {
            warn(format_args!("{}: file truncated", quote::if_needed(self.name)));
            file.rewind().on(self.name)?;
        }
        let len = file.read(buffer).context(|| format!("error reading {}", quote::always(self.name)))?;
        if len > 0 {
            headers.turn_to(self.index, self.name, out)?;
            out.put(&buffer[..len])?;
        }
        Ok(len > 0)
    }
}

impl Follow {
    /// Warns of options that have less effect than they seem to.
    pub fn check(&self) -> Result<()> {
        match self.subject {
            None if self.retry => warn("warning: --retry ignored; --retry is useful only when following"),
            Some(Subject::Descriptor) if self.retry => {
                warn("warning: --retry only effective for the initial open")
            }
            _ => {}
        }
        // Nothing may be written for a long time, so a closed output would go unnoticed.
        if self.subject.is_some() {
            io::stdout().as_fd().try_clone_to_owned().context(|| "standard output")?;
        }
        Ok(())
    }

    pub fn run(&self, mut files: Vec<Followed>, headers: &mut Headers, out: &mut Output) -> Result<()> {
        let longest = self.interval.unwrap_or(LONGEST_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let (mut buffer, mut pause) = (vec![0; 64 << 10], SHORTEST_PAUSE);
        while !files.is_empty() {
            // Asked before reading, so that the writer's last words are not missed.
            let writer_ended = self.writer != 0 && !system::is_running(self.writer);
            let mut active = false;
            for followed in &mut files {
                if followed.print_more(&mut buffer, headers, out)? {
                    active = true;
                } else if self.subject == Some(Subject::Name) || followed.file.is_none() {
                    followed.reopen();
                    active |= followed.print_more(&mut buffer, headers, out)?;
                }
            }
            files.retain(|followed| !followed.is_unfit || self.subject == Some(Subject::Name));
            if files.iter().all(|followed| !self.retry && followed.file.is_none()) {
                break;
            }
            out.flush()?;
            if active {
                pause = SHORTEST_PAUSE;
            } else if writer_ended {
                return Ok(());
            } else {
                system::end_if_unread()?;
                std::thread::sleep(pause);
                pause = longest.min(2 * pause);
            }
        }
        Err(Error::new("no files remaining"))
    }
}

#[cfg(target_arch = "wasm32")]
mod system {
    use command::sys::{self, Signal, process};
    use command::{Error, Result};

    pub fn is_running(pid: i32) -> bool {
        process::kill(pid, None).is_ok()
    }

    fn output_is_hung_up() -> bool {
        const WRITABLE: i16 = 0x2;
        const HUNG_UP: i16 = 0x2000;
        #[repr(C)]
        struct Poll {
            fd: i32,
            asked: i16,
            found: i16,
        }
        unsafe extern "C" {
            fn poll(polls: *mut Poll, count: usize, timeout: i32) -> i32;
        }
        let mut output = Poll { fd: 1, asked: WRITABLE, found: 0 };
        // SAFETY: the pointer is to one live `struct pollfd`.
        unsafe { poll(&mut output, 1, 0) > 0 && output.found & HUNG_UP != 0 }
    }

    /// Ends as a write would if the output is a pipe with no reader, so that `tail -f log | head -1` ends.
    pub fn end_if_unread() -> Result<()> {
        if output_is_hung_up() {
            process::kill(process::getpid(), Some(Signal::PIPE)).map_err(sys::io_error)?;
            return Err(Error::silent(1));
        }
        Ok(())
    }
}

/// For development outside the sandbox.
#[cfg(not(target_arch = "wasm32"))]
mod system {
    pub fn is_running(pid: i32) -> bool {
        std::path::Path::new(&format!("/proc/{pid}")).exists()
    }

    pub fn end_if_unread() -> command::Result<()> {
        Ok(())
    }
}
