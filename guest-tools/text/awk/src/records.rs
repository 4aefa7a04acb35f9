//! Dividing input into records.

use std::io::{self, BufRead};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::rc::Rc;

use command::{Input, Reader};
use posix_regex::Regex;

use crate::text::Text;

/// Past this size, a record is searched again only when it has doubled, which keeps the time linear.
const LARGE_RECORD: usize = 1 << 16;

/// A stream of records.
pub struct Source {
    reader: Reader,
    /// Whether a record has been read, so that `^` in `RS` can no longer match.
    has_begun: bool,
}

impl Source {
    pub fn new(input: Input) -> Self {
        Self { reader: Reader::new(input), has_begun: false }
    }

    /// Waits until there is something to read, or the end. Fails if that takes longer than `milliseconds`.
    pub fn wait(&self, milliseconds: i32) -> io::Result<()> {
        let mut wanted =
            libc::pollfd { fd: self.reader.source().as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one live `pollfd`.
        if self.reader.unread().is_empty() && unsafe { libc::poll(&mut wanted, 1, milliseconds) } == 0 {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "Connection timed out"));
        }
        Ok(())
    }
}

/// What ends a record.
pub enum Terminator {
    Byte(u8),
    /// One or more empty lines.
    Paragraph,
    /// With the number of bytes after a match that might still lengthen it.
    Regex(Rc<Regex>, usize),
}

impl Terminator {
    /// Gives the next record to `record`, and stores what ended it. Returns false at the end of the input.
    #[inline]
    pub fn read(
        &self,
        Source { reader, has_begun }: &mut Source,
        ending: &mut Text,
        record: impl FnOnce(&[u8]),
    ) -> io::Result<bool> {
        let is_first = !std::mem::replace(has_begun, true);
        let found = match self {
            Self::Byte(byte) => {
                let Some(bytes) = reader.record(*byte)? else { return Ok(false) };
                let (text, end) = bytes.split_at(bytes.len() - usize::from(bytes.last() == Some(byte)));
                record(text);
                ending.set(end);
                return Ok(true);
            }
            Self::Paragraph => {
                while reader.fill_buf()?.starts_with(b"\n") {
                    reader.consume(1);
                }
                search(reader, 0, |bytes| {
                    let start = memchr::memmem::find(bytes, b"\n\n")
                        .or(bytes.strip_suffix(b"\n").map(<[u8]>::len))?;
                    Some(start..start + bytes[start..].iter().take_while(|&&byte| byte == b'\n').count())
                })?
            }
            Self::Regex(regex, margin) => {
                search(reader, *margin, |bytes| first_match(regex, bytes, is_first))?
            }
        };
        if found.end > 0 {
            record(&reader.unread()[..found.start]);
            ending.set(&reader.unread()[found.clone()]);
            reader.consume(found.end);
        }
        Ok(found.end > 0)
    }
}

/// The first match that is not empty. Unless `bytes` start the input, `^` does not match before them.
fn first_match(regex: &Regex, bytes: &[u8], is_first: bool) -> Option<Range<usize>> {
    let found = regex.find_iter(bytes).find(|found| !found.is_empty())?;
    if found.start > 0 || is_first {
        return Some(found);
    }
    // Only here could it have. So the search is repeated after a byte that stands for the earlier input.
    let from_second = |text: &[u8]| {
        let starts = std::iter::successors(regex.find_at(text, 1), |last| regex.find_at(text, last.end + 1));
        starts.map(|found| found.start - 1..found.end - 1).find(|found| !found.is_empty())
    };
    let nearby = from_second(&[b"\n", &bytes[..bytes.len().min(found.end + 1)]].concat());
    nearby.filter(|again| *again == found).or_else(|| from_second(&[b"\n", bytes].concat()))
}

/// Reads until `find` gives a terminator that more input could not lengthen.
fn search(
    reader: &mut Reader,
    margin: usize,
    find: impl Fn(&[u8]) -> Option<Range<usize>>,
) -> io::Result<Range<usize>> {
    loop {
        let (found, length) = (find(reader.unread()), reader.unread().len());
        if found.as_ref().is_some_and(|found| found.end + margin < length) || !reader.read_more()? {
            return Ok(found.unwrap_or(length..length));
        }
        while length > LARGE_RECORD && reader.unread().len() < 2 * length && reader.read_more()? {}
    }
}
