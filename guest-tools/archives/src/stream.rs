//! Moving bytes between readers and writers.

use std::io::{self, BufRead, Read, Write};

use command::Reader;

/// Which end of a copy failed.
pub enum Fault {
    Read(io::Error),
    Write(io::Error),
}

/// Copies streams through one buffer, which grows only if they are long.
#[derive(Default)]
pub struct Copier(Vec<u8>);

impl Copier {
    /// Copies all of `from`, and returns its length.
    pub fn copy(&mut self, from: &mut dyn Read, to: &mut dyn Write) -> Result<u64, Fault> {
        let mut reader = Reader::with_buffer(from, std::mem::take(&mut self.0));
        let mut total = 0;
        while let Some(chunk) = reader.chunk().map_err(Fault::Read)? {
            to.write_all(chunk).map_err(Fault::Write)?;
            total += chunk.len() as u64;
        }
        self.0 = reader.into_buffer();
        Ok(total)
    }
}

/// The next `len` bytes, or all that are left, without consuming them.
pub fn peek<R: Read>(reader: &mut Reader<R>, len: usize) -> io::Result<&[u8]> {
    while reader.unread().len() < len && reader.read_more()? {}
    Ok(&reader.unread()[..len.min(reader.unread().len())])
}

/// Consumes any NULs that come next, and returns whether that was the end.
pub fn skip_padding<R: Read>(reader: &mut Reader<R>) -> io::Result<bool> {
    loop {
        match reader.fill_buf()?.iter().take_while(|byte| **byte == 0).count() {
            0 => return reader.at_end(),
            zeros => reader.consume(zeros),
        }
    }
}

/// Counts the bytes that pass through a reader or a writer.
pub struct Counted<T> {
    pub inner: T,
    pub count: u64,
}

impl<T> Counted<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, count: 0 }
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|len| self.count += *len as u64)
    }
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).inspect(|len| self.count += *len as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
