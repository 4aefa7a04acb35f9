//! The input files, as one stream of numbered lines.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use command::{Context, Input, Reader, Result};

use crate::Settings;

/// The pattern space or the hold space.
pub struct Space {
    pub text: Vec<u8>,
    /// False if it came from a last line that had no terminator.
    pub terminated: bool,
}

impl Space {
    pub const EMPTY: Self = Self { text: Vec::new(), terminated: true };

    /// Takes `text`, in place of its own or else after a `separator`.
    #[inline]
    pub fn receive(&mut self, text: &[u8], terminated: bool, separator: Option<u8>) {
        match separator {
            Some(separator) => self.text.push(separator),
            None => self.text.clear(),
        }
        command::append(&mut self.text, text);
        self.terminated = terminated;
    }
}

/// With `-u`, input that cannot be given back is read a byte at a time.
struct Source {
    input: Input,
    bytewise: bool,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = if self.bytewise { 1 } else { buffer.len() };
        self.input.read(&mut buffer[..len])
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}

pub struct Lines<'a> {
    settings: &'a Settings,
    waiting: std::vec::IntoIter<OsString>,
    reader: Option<Reader<Source>>,
    /// The name of the file being read.
    pub name: OsString,
    pub number: u64,
    /// Whether some file could not be opened.
    pub failed: bool,
}

impl<'a> Lines<'a> {
    pub fn new(names: Vec<OsString>, settings: &'a Settings) -> Self {
        let (waiting, name) = (names.into_iter(), OsString::new());
        Self { settings, waiting, reader: None, name, number: 0, failed: false }
    }

    /// Moves on to the next file that can be opened, and returns it.
    pub fn open_next(&mut self) -> Option<&File> {
        let buffer = self.reader.take().map(Reader::into_buffer).unwrap_or_default();
        for name in &mut self.waiting {
            let in_place = self.settings.in_place.is_some();
            match if in_place { File::open(&name).map(Input::from) } else { Input::open(&name) } {
                Ok(input) => {
                    let bytewise =
                        self.settings.unbuffered && !input.metadata().is_ok_and(|found| found.is_file());
                    self.name = name;
                    return Some(
                        &self
                            .reader
                            .insert(Reader::with_buffer(Source { input, bytewise }, buffer))
                            .source()
                            .input,
                    );
                }
                Err(error) => {
                    command::warn(format_args!(
                        "can't read {}: {}",
                        name.display(),
                        command::error_text(&error)
                    ));
                    self.failed = true;
                }
            }
        }
        None
    }

    /// Whether no line follows, in this file if files are separate. This may wait for input.
    #[inline]
    pub fn at_end(&mut self) -> Result<bool> {
        while let Some(reader) = &mut self.reader {
            if !reader.at_end().context(|| read_error(&self.name))? {
                return Ok(false);
            }
            if self.settings.separate {
                break;
            }
            self.open_next();
        }
        Ok(true)
    }

    /// Reads the next line into `space`, or with `append` onto its end. Returns false if there is none.
    #[inline]
    pub fn read(&mut self, space: &mut Space, append: bool) -> Result<bool> {
        let terminator = self.settings.terminator;
        let (false, Some(reader)) = (self.at_end()?, &mut self.reader) else { return Ok(false) };
        let record = reader.record(terminator).context(|| read_error(&self.name))?.unwrap_or_default();
        let line = record.strip_suffix(&[terminator]);
        space.receive(line.unwrap_or(record), line.is_some(), append.then_some(terminator));
        self.number += 1;
        Ok(true)
    }

    /// Leaves what is unread of standard input for the next process.
    pub fn give_back(&mut self) {
        if let Some(reader) = self.reader.as_mut().filter(|reader| reader.source().input.is_stdin()) {
            reader.give_back();
        }
    }
}

fn read_error(name: &OsStr) -> String {
    format!("read error on {}", if name == "-" { OsStr::new("stdin") } else { name }.display())
}
