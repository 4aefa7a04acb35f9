//! What `head` and `tail` share: counting lines or bytes from either end of an input, and headers.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead};

use command::{Error, Input, OsStrExt, Output, Reader, Result, quote};
use gnu_options::number::{self, NumberError};

use crate::Outcome;

/// What is counted.
#[derive(Clone, Copy)]
pub enum Unit {
    Bytes,
    /// Lines that end with this byte.
    Lines(u8),
}

impl Unit {
    /// Reads a count of this unit.
    pub fn parse_count(self, text: &[u8]) -> Result<u64> {
        number::parse_size(text).map_err(|error| {
            let unit = if matches!(self, Self::Bytes) { "bytes" } else { "lines" };
            let why =
                if error == NumberError::TooLarge { ": Value too large for defined data type" } else { "" };
            Error::new(format!("invalid number of {unit}: {}{why}", quote::text(OsStr::from_bytes(text))))
        })
    }

    /// Reads the first `count` units and no more, and hands them to `take`.
    pub fn read_first(
        self,
        reader: &mut Reader,
        mut count: u64,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Outcome {
        while count > 0 && !reader.at_end()? {
            let bytes = reader.unread();
            let (len, units) = match self {
                Self::Bytes => (count.min(bytes.len() as u64) as usize, count.min(bytes.len() as u64)),
                Self::Lines(end) => match memchr::memchr_iter(end, bytes).count() as u64 {
                    lines if lines < count => (bytes.len(), lines),
                    _ => (
                        memchr::memchr_iter(end, bytes).nth(count as usize - 1).map_or(0, |at| at + 1),
                        count,
                    ),
                },
            };
            take(&bytes[..len])?;
            reader.consume(len);
            count -= units;
        }
        Ok(())
    }

    /// Reads everything, hands all but the last `count` units to `take`, and returns those.
    pub fn read_last(
        self,
        reader: &mut Reader,
        count: u64,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Outcome<Vec<u8>> {
        let (mut kept, mut trim_at) = (Vec::new(), 0);
        loop {
            let chunk = reader.chunk()?.unwrap_or_default();
            kept.try_reserve(chunk.len()).map_err(|_| Error::new("memory exhausted"))?;
            kept.extend_from_slice(chunk);
            // Trimming only once the size has doubled keeps the work linear.
            if chunk.is_empty() || kept.len() >= trim_at {
                let start = self.start_of_last(&kept, count);
                take(kept.drain(..start).as_slice())?;
                trim_at = 2 * kept.len();
            }
            if chunk.is_empty() {
                return Ok(kept);
            }
        }
    }

    fn start_of_last(self, bytes: &[u8], count: u64) -> usize {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        match (self, bytes.split_last(), count.checked_sub(1)) {
            (Self::Lines(end), Some((_, body)), Some(others)) => {
                memchr::memrchr_iter(end, body).nth(others).map_or(0, |at| at + 1)
            }
            _ => bytes.len().saturating_sub(count),
        }
    }
}

/// Prints `==> name <==` whenever the output turns to another input.
pub struct Headers {
    enabled: bool,
    current: Option<usize>,
}

impl Headers {
    /// Unless `wanted` says otherwise, there are headers if there are several inputs.
    pub fn new(wanted: Option<bool>, names: &[OsString]) -> Self {
        Self { enabled: wanted.unwrap_or(names.len() > 1), current: None }
    }

    pub fn turn_to(&mut self, index: usize, name: &OsStr, out: &mut Output) -> Result<()> {
        let previous = self.current.replace(index);
        if !self.enabled || previous == Some(index) {
            return Ok(());
        }
        out.put(if previous.is_some() { b"\n==> " } else { b"==> " })?;
        out.put(title(name).as_bytes())?;
        out.put(b" <==\n")
    }
}

fn title(name: &OsStr) -> &OsStr {
    if name == "-" { "standard input".as_ref() } else { name }
}

/// Opens an input, or says why not.
pub fn open(name: &OsStr) -> Option<Input> {
    let report = |error: &io::Error| {
        let (name, why) = (quote::always(name), command::error_text(error));
        command::warn(format_args!("cannot open {name} for reading: {why}"));
    };
    Input::open(name).inspect_err(report).ok()
}

/// Reports a failure to read `name`, and gives the status.
pub fn status_of(outcome: Outcome, name: &OsStr) -> Result<u8> {
    crate::status_of(outcome, || format!("error reading {}", quote::always(title(name))))
}
