//! The text being paged. It is read only as far as it is needed, so a pipe may be endless.

use std::ffi::OsStr;
use std::os::fd::AsRawFd;

use command::sys::Errno;
use command::sys::fd::{self, Fd};
use command::{Context, Input, Result};

const READ_SIZE: usize = 64 << 10;

pub struct Document {
    /// Empty for standard input.
    pub name: String,
    /// Whether the last read met the end.
    pub complete: bool,
    /// Why the text ends early, until that has been shown.
    pub failure: Option<Errno>,
    input: Option<Input>,
    file_size: usize,
    text: Vec<u8>,
    /// The offset after each newline.
    line_ends: Vec<usize>,
}

impl Document {
    pub fn open(name: &OsStr) -> Result<Self> {
        let input = Input::open(name).on(name)?;
        let metadata = input.metadata().on(name)?;
        if metadata.is_dir() {
            return Err(command::sys::io_error(Errno::EISDIR)).on(name);
        }
        let title = if input.is_stdin() { "".into() } else { name.to_string_lossy() };
        let mut document = Self::of(&title, b"");
        document.file_size = metadata.len().try_into().unwrap_or(usize::MAX);
        (document.input, document.complete) = (Some(input), false);
        Ok(document)
    }

    pub fn of(name: &str, text: &[u8]) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1).collect();
        Self {
            name: name.into(),
            complete: true,
            failure: None,
            input: None,
            file_size: 0,
            text: text.into(),
            line_ends,
        }
    }

    /// The descriptor that has more to give, if there is one.
    pub fn source(&self) -> Option<Fd> {
        self.input.as_ref().filter(|_| !self.complete).map(|input| input.as_raw_fd())
    }

    /// Reads once, even after the end, since a file may grow. Returns false if a signal came first.
    pub fn read_more(&mut self) -> bool {
        let (Some(input), start) = (&self.input, self.text.len()) else { return true };
        let room = self.line_ends.try_reserve(READ_SIZE).map_err(|_| Errno::ENOMEM);
        match room.and_then(|()| fd::read_onto(input.as_raw_fd(), &mut self.text, READ_SIZE)) {
            Ok(count) => self.complete = count == 0,
            Err(Errno::EINTR) => return false,
            Err(errno) => (self.complete, self.failure) = (true, Some(errno)),
        }
        self.line_ends
            .extend(memchr::memchr_iter(b'\n', &self.text[start..]).map(|newline| start + newline + 1));
        true
    }

    /// How many lines have been read to their newline.
    pub fn whole_lines(&self) -> usize {
        self.line_ends.len()
    }

    /// How many lines there are so far, an unfinished one included.
    pub fn lines(&self) -> usize {
        self.whole_lines() + usize::from(self.start_of(self.whole_lines()) < self.text.len())
    }

    /// A line without its ending.
    pub fn line(&self, index: usize) -> &[u8] {
        let line = &self.text[self.start_of(index)..self.start_of(index + 1)];
        line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
    }

    /// How much of the text comes before line `index`, if its size is known.
    pub fn percent_before(&self, index: usize) -> Option<u64> {
        let size = if self.complete { self.text.len() } else { self.file_size };
        (self.start_of(index) as u64 * 100).checked_div(size as u64)
    }

    fn start_of(&self, index: usize) -> usize {
        index
            .checked_sub(1)
            .map_or(0, |before| self.line_ends.get(before).copied().unwrap_or(self.text.len()))
    }
}
