//! A reader that hashes and copies exactly the bytes that are taken from it.

use std::io::{self, BufRead, Read, Write};

use gix_hash::Hasher;

pub struct Tap<'a> {
    input: &'a mut dyn Read,
    copy: &'a mut dyn Write,
    buffer: Vec<u8>,
    /// The buffer has been hashed and copied up to `passed`, taken up to `taken`, and filled up to `filled`.
    passed: usize,
    taken: usize,
    filled: usize,
    offset: u64,
    hasher: Hasher,
    crc: crc32fast::Hasher,
}

impl<'a> Tap<'a> {
    pub fn new(input: &'a mut dyn Read, copy: &'a mut dyn Write) -> Self {
        let (passed, taken, filled, offset, crc) = Default::default();
        Self {
            input,
            copy,
            buffer: vec![0; 64 << 10],
            passed,
            taken,
            filled,
            offset,
            hasher: crate::hasher(),
            crc,
        }
    }

    /// Returns the entry's offset.
    pub fn start_entry(&mut self) -> u64 {
        self.crc.reset();
        self.offset
    }

    pub fn entry_crc(&self) -> u32 {
        self.crc.clone().finalize()
    }

    pub fn has_ended(&self) -> bool {
        self.filled == 0
    }

    /// Hashes and copies what has been taken.
    pub fn pass_on(&mut self) -> io::Result<()> {
        let bytes = &self.buffer[std::mem::replace(&mut self.passed, self.taken)..self.taken];
        self.hasher.update(bytes);
        self.copy.write_all(bytes)
    }

    pub fn hash_so_far(&mut self) -> io::Result<Hasher> {
        self.pass_on()?;
        Ok(std::mem::replace(&mut self.hasher, crate::hasher()))
    }
}

impl BufRead for Tap<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.taken == self.filled {
            self.pass_on()?;
            (self.filled, self.passed, self.taken) = (self.input.read(&mut self.buffer)?, 0, 0);
        }
        Ok(&self.buffer[self.taken..self.filled])
    }

    fn consume(&mut self, count: usize) {
        self.crc.update(&self.buffer[self.taken..][..count]);
        self.taken += count;
        self.offset += count as u64;
    }
}

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
