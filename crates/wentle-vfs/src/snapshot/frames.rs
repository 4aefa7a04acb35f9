//! A snapshot's envelope: a header, then a stream of bytes cut into checksummed frames.
//!
//! No byte is interpreted before its frame has been checked, so damage is never mistaken for something else.
//!
//! A *split* snapshot is for a store that shares equal runs of bytes, and checks them itself. It has no frames, files'
//! contents go to a second stream, and a parent's number is given as a step from the last. So a change stays local.

use std::io::{self, ErrorKind, Read, Write};

use crc32fast::Hasher;

use super::{Outcome, RestoreError, VERSION};

const MAGIC: &[u8; 8] = b"\x89Wentle\n";
const SPLIT_MAGIC: &[u8; 8] = b"\x89Wentle/";
const MAX_FRAME: usize = 256 * 1024;

pub(super) struct FrameWriter<W> {
    output: W,
    /// Of the header and all payloads so far, which also fixes the frames' order.
    checksum: Hasher,
    payload: Vec<u8>,
    split: Option<Split<W>>,
}

struct Split<T> {
    contents: T,
    last_parent: u64,
}

fn header(version: u32) -> Vec<u8> {
    [MAGIC.as_slice(), &version.to_le_bytes()].concat()
}

impl<W: Write> FrameWriter<W> {
    pub(super) fn start(mut output: W) -> io::Result<Self> {
        let mut checksum = Hasher::new();
        checksum.update(&header(VERSION));
        output.write_all(&header(VERSION))?;
        Ok(Self { output, checksum, payload: Vec::new(), split: None })
    }

    pub(super) fn start_split(mut output: W, contents: W) -> io::Result<Self> {
        output.write_all(&[SPLIT_MAGIC.as_slice(), &VERSION.to_le_bytes()].concat())?;
        let split = Some(Split { contents, last_parent: 0 });
        Ok(Self { output, checksum: Hasher::new(), payload: Vec::new(), split })
    }

    pub(super) fn put_parent(&mut self, number: u64) -> io::Result<()> {
        let last = self.split.as_mut().map_or(0, |split| std::mem::replace(&mut split.last_parent, number));
        self.put(&number.wrapping_sub(last).to_le_bytes())
    }

    pub(super) fn put_extent(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.put(&(bytes.len() as u32).to_le_bytes())?;
        match &mut self.split {
            Some(split) => split.contents.write_all(bytes),
            None => self.put(bytes),
        }
    }

    pub(super) fn put(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        if self.split.is_some() {
            return self.output.write_all(bytes);
        }
        while !bytes.is_empty() {
            if self.payload.len() == MAX_FRAME {
                self.write_frame()?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(MAX_FRAME - self.payload.len()));
            self.payload.extend_from_slice(now);
            bytes = later;
        }
        Ok(())
    }

    /// Writes what is left, of which there must be something, and the empty frame that marks the end.
    pub(super) fn finish(mut self) -> io::Result<()> {
        match &mut self.split {
            Some(split) => split.contents.flush()?,
            None => self.write_frame().and_then(|()| self.write_frame())?,
        }
        self.output.flush()
    }

    fn write_frame(&mut self) -> io::Result<()> {
        let len = self.payload.len() as u32;
        self.checksum.update(&self.payload);
        self.output.write_all([len.to_le_bytes(), (!len).to_le_bytes()].as_flattened())?;
        self.output.write_all(&self.payload)?;
        self.payload.clear();
        self.output.write_all(&self.checksum.clone().finalize().to_le_bytes())
    }
}

pub(super) struct FrameReader<R> {
    input: R,
    pub(super) version: u32,
    checksum: Hasher,
    payload: Vec<u8>,
    consumed: usize,
    split: Option<Split<R>>,
}

fn read_exact(input: &mut impl Read, buffer: &mut [u8]) -> Outcome<()> {
    input.read_exact(buffer).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => RestoreError::Truncated,
        _ => error.into(),
    })
}

fn read_u32(input: &mut impl Read) -> Outcome<u32> {
    let mut bytes = [0; 4];
    read_exact(input, &mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn has_more(input: impl Read) -> io::Result<bool> {
    Ok(input.take(1).read_to_end(&mut Vec::new())? > 0)
}

impl<R: Read> FrameReader<R> {
    /// With `contents`, the snapshot is a split one.
    pub(super) fn start(mut input: R, contents: Option<R>) -> Outcome<Self> {
        let (mut magic, expected) = (Vec::new(), if contents.is_some() { SPLIT_MAGIC } else { MAGIC });
        input.by_ref().take(expected.len() as u64).read_to_end(&mut magic)?;
        if !expected.starts_with(&magic) {
            return Err(RestoreError::NotASnapshot);
        }
        let version = match read_u32(&mut input)? {
            0 => return Err(RestoreError::Corrupt("its version is zero")),
            known @ ..=VERSION => known,
            newer => return Err(RestoreError::TooNew(newer)),
        };
        let mut checksum = Hasher::new();
        checksum.update(&header(version));
        let split = contents.map(|contents| Split { contents, last_parent: 0 });
        Ok(Self { input, version, checksum, payload: Vec::new(), consumed: 0, split })
    }

    pub(super) fn parent(&mut self) -> Outcome<u64> {
        let number = self.u64()?;
        let Some(Split { last_parent, .. }) = &mut self.split else { return Ok(number) };
        *last_parent = last_parent.wrapping_add(number);
        Ok(*last_parent)
    }

    pub(super) fn extent(&mut self, max_len: usize) -> Outcome<Vec<u8>> {
        let len = self.string_len(max_len)?;
        let Some(split) = &mut self.split else { return self.take(len) };
        let mut bytes = vec![0; len];
        read_exact(&mut split.contents, &mut bytes).map(|()| bytes)
    }

    /// The next `len` bytes. Memory is taken only as they arrive.
    pub(super) fn take(&mut self, len: usize) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < len {
            if self.consumed == self.payload.len() && !self.read_frame()? {
                return Err(RestoreError::Corrupt("it ends within a record"));
            }
            let count = (len - bytes.len()).min(self.payload.len() - self.consumed);
            bytes.extend_from_slice(&self.payload[self.consumed..][..count]);
            self.consumed += count;
        }
        Ok(bytes)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(&self.take(N)?);
        Ok(array)
    }

    pub(super) fn finish(mut self) -> Outcome<()> {
        if self.consumed < self.payload.len()
            || self.read_frame()?
            || has_more(self.input)?
            || self.split.map_or(Ok(false), |split| has_more(split.contents))?
        {
            return Err(RestoreError::Corrupt("something follows its end"));
        }
        Ok(())
    }

    /// Returns false for the frame that marks the end.
    fn read_frame(&mut self) -> Outcome<bool> {
        if self.split.is_some() {
            self.payload.clear();
            self.consumed = 0;
            return Ok(self.input.by_ref().take(MAX_FRAME as u64).read_to_end(&mut self.payload)? > 0);
        }
        let len = read_u32(&mut self.input)?;
        if read_u32(&mut self.input)? != !len || len as usize > MAX_FRAME {
            return Err(RestoreError::Corrupt("a frame's length is damaged"));
        }
        self.payload.resize(len as usize, 0);
        self.consumed = 0;
        read_exact(&mut self.input, &mut self.payload)?;
        self.checksum.update(&self.payload);
        if read_u32(&mut self.input)? != self.checksum.clone().finalize() {
            return Err(RestoreError::Corrupt("a checksum does not match"));
        }
        Ok(len > 0)
    }
}
