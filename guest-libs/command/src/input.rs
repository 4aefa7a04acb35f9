//! Input files, and reading them by record.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::os::fd::FromRawFd;

use crate::Output;

/// An open operand: a file, or standard input. It is unbuffered, and dereferences to its [`File`].
pub struct Input(Source);

enum Source {
    File(File),
    Stdin(ManuallyDrop<File>),
}

impl Input {
    /// Opens a file; `-` means standard input.
    pub fn open(name: impl AsRef<OsStr>) -> io::Result<Self> {
        let name = name.as_ref();
        if name == "-" { Ok(Self::stdin()) } else { File::open(name).map(Self::from) }
    }

    /// Standard input.
    pub fn stdin() -> Self {
        // SAFETY: the file is never dropped, so it only borrows the descriptor.
        Self(Source::Stdin(ManuallyDrop::new(unsafe { File::from_raw_fd(0) })))
    }

    /// Whether this is standard input.
    pub fn is_stdin(&self) -> bool {
        matches!(self.0, Source::Stdin(_))
    }
}

impl From<File> for Input {
    fn from(file: File) -> Self {
        Self(Source::File(file))
    }
}

impl Deref for Input {
    type Target = File;

    fn deref(&self) -> &File {
        match &self.0 {
            Source::File(file) => file,
            Source::Stdin(file) => file,
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Output::before_read();
        (&**self).read(buffer)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        (&**self).seek(to)
    }
}

const FIRST_READ: usize = 8 * 1024;
const FULL_READ: usize = 128 * 1024;

/// Reads records, or blocks of them, without copying. Its buffer starts small and grows while reads fill it.
///
/// Records include their delimiter, which only the last one can lack.
pub struct Reader<R = Input> {
    source: R,
    buffer: Vec<u8>,
    /// `buffer[start..end]` is unread.
    start: usize,
    end: usize,
    /// A terminal reports its end only once, so that is remembered.
    ended: bool,
}

impl<R: Read> Reader<R> {
    /// Reads from `source`.
    pub fn new(source: R) -> Self {
        Self::with_buffer(source, Vec::new())
    }

    /// Reads through `buffer`, whose length is the size of the first read.
    pub fn with_buffer(source: R, buffer: Vec<u8>) -> Self {
        Self { source, buffer, start: 0, end: 0, ended: false }
    }

    /// Gives up the buffer, for the next reader.
    pub fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    /// What is being read.
    pub fn source(&self) -> &R {
        &self.source
    }

    /// The next record.
    #[inline]
    pub fn record(&mut self, delimiter: u8) -> io::Result<Option<&[u8]>> {
        match find_byte(delimiter, self.unread()) {
            Some(at) => Ok(Some(self.advance(at + 1))),
            None => self.read_to(delimiter, memchr::memchr),
        }
    }

    /// The next record without its delimiter.
    #[inline]
    pub fn line(&mut self, delimiter: u8) -> io::Result<Option<&[u8]>> {
        Ok(self.record(delimiter)?.map(|record| record.strip_suffix(&[delimiter]).unwrap_or(record)))
    }

    /// All the whole records at hand: at least one.
    pub fn block(&mut self, delimiter: u8) -> io::Result<Option<&[u8]>> {
        self.read_to(delimiter, memchr::memrchr)
    }

    /// All the bytes at hand: at least one.
    pub fn chunk(&mut self) -> io::Result<Option<&[u8]>> {
        let len = self.fill_buf()?.len();
        Ok((len > 0).then(|| self.advance(len)))
    }

    /// Whether nothing is left. This may wait for input.
    #[inline]
    pub fn at_end(&mut self) -> io::Result<bool> {
        Ok(self.fill_buf()?.is_empty())
    }

    /// What has been read from the source but not yet handed out.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Reads once more onto the end of [`Self::unread`]. Returns false at the end of the input.
    pub fn read_more(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let (size, filled) = (self.buffer.len(), self.end == self.buffer.len());
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if filled && (size < FULL_READ || self.end > size / 2) {
            let extra = if size < FULL_READ { (size * 4).clamp(FIRST_READ, FULL_READ) - size } else { size };
            self.buffer.try_reserve_exact(extra).map_err(|_| io::Error::other("memory exhausted"))?;
            self.buffer.resize(size + extra, 0);
        }
        let count = loop {
            match self.source.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        self.end += count;
        self.ended = count == 0;
        Ok(count > 0)
    }

    #[inline]
    fn advance(&mut self, len: usize) -> &[u8] {
        self.start += len;
        &self.buffer[self.start - len..self.start]
    }

    #[inline(never)]
    fn read_to(&mut self, delimiter: u8, find: fn(u8, &[u8]) -> Option<usize>) -> io::Result<Option<&[u8]>> {
        let mut searched = 0;
        loop {
            if let Some(at) = find(delimiter, &self.unread()[searched..]) {
                return Ok(Some(self.advance(searched + at + 1)));
            }
            searched = self.unread().len();
            if !self.read_more()? {
                return Ok((searched > 0).then(|| self.advance(searched)));
            }
        }
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Seeks back over what is unread, so that the next process to read the file goes on from there.
    /// A pipe loses it.
    pub fn give_back(&mut self) {
        let unread = self.unread().len() as i64;
        if unread > 0 && self.source.seek(SeekFrom::Current(-unread)).is_ok() {
            (self.end, self.ended) = (self.start, false);
        }
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.len().min(buffer.len());
        buffer[..len].copy_from_slice(self.advance(len));
        Ok(len)
    }
}

impl<R: Read> BufRead for Reader<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end {
            self.read_more()?;
        }
        Ok(self.unread())
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.start = self.end.min(self.start + len);
    }
}

/// `memchr` with its first 16 bytes inline, since most records and fields are short.
#[inline(always)]
pub fn find_byte(byte: u8, haystack: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let Some((head, rest)) = haystack.split_first_chunk::<16>() else {
        return haystack.iter().position(|&other| other == byte);
    };
    for (index, word) in head.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
        // The lowest flagged byte is the first zero byte.
        let zeros = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if zeros != 0 {
            return Some(index * 8 + zeros.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr(byte, rest).map(|at| at + 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_any_length_come_back_whole() {
        let lengths = (0..40).chain([8191, 8192, 300_000, 3]);
        let mut records: Vec<_> = lengths.map(|len| [vec![b'x'; len], vec![b'\n']].concat()).collect();
        records.push(b"unterminated".to_vec());
        let data = records.concat();
        let mut reader = Reader::new(&data[..]);
        for record in &records {
            assert_eq!(reader.record(b'\n').unwrap(), Some(&record[..]));
        }
        assert_eq!(reader.record(b'\n').unwrap(), None);
    }

    #[test]
    fn unread_input_is_given_back() {
        let mut reader = Reader::new(io::Cursor::new(b"one\ntwo\n"));
        reader.record(b'\n').unwrap();
        reader.give_back();
        assert_eq!(reader.source().position(), 4);
    }
}
