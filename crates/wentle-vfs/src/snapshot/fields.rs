//! The fields that records are made of, written and read.

use std::io::{self, Read, Write};

use wentle_abi::Credentials;
use wentle_abi::fs::{KEEP_ID, NAME_MAX, PATH_MAX, Timestamp};

use super::Outcome;
use super::RestoreError::{Corrupt, TooLarge};
use super::frames::{FrameReader, FrameWriter};
use crate::clock::NANOS_PER_SECOND;
use crate::memory::{Bytes, Contents, Inode};
use crate::node::MAX_FILE_SIZE;
use crate::quota::Account;

const MAX_EXTENT: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub(super) mode: u32,
    /// Version 1 has none.
    pub(super) owner: Option<Credentials>,
    /// Of access, modification and change.
    pub(super) times: [Timestamp; 3],
}

impl<W: Write> FrameWriter<W> {
    pub(super) fn put_string(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.put(&(bytes.len() as u32).to_le_bytes())?;
        self.put(bytes)
    }

    pub(super) fn put_mode(&mut self, mode: u32) -> io::Result<()> {
        self.put(&(mode as u16).to_le_bytes())
    }

    pub(super) fn put_owner(&mut self, Credentials { uid, gid }: Credentials) -> io::Result<()> {
        self.put(&uid.to_le_bytes())?;
        self.put(&gid.to_le_bytes())
    }

    pub(super) fn put_time(&mut self, time: Timestamp) -> io::Result<()> {
        self.put(&time.seconds.to_le_bytes())?;
        self.put(&(time.nanos as u32).to_le_bytes())
    }

    pub(super) fn put_attributes(&mut self, inode: &Inode) -> io::Result<()> {
        self.put_mode(inode.mode)?;
        self.put_owner(inode.owner)?;
        [inode.atime, inode.mtime, inode.ctime].into_iter().try_for_each(|time| self.put_time(time))
    }

    pub(super) fn put_contents(&mut self, contents: &Contents) -> io::Result<()> {
        self.put(&contents.len().to_le_bytes())?;
        self.put(&(contents.extent_count() as u64).to_le_bytes())?;
        contents.extents().try_for_each(|(offset, bytes)| {
            self.put(&offset.to_le_bytes())?;
            self.put_extent(bytes)
        })
    }
}

impl<R: Read> FrameReader<R> {
    pub(super) fn u32(&mut self) -> Outcome<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn u64(&mut self) -> Outcome<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub(super) fn string(&mut self, max_len: usize) -> Outcome<Vec<u8>> {
        self.string_len(max_len).and_then(|len| self.take(len))
    }

    /// No string may be empty.
    pub(super) fn string_len(&mut self, max_len: usize) -> Outcome<usize> {
        match self.u32()? as usize {
            len if (1..=max_len).contains(&len) => Ok(len),
            _ => Err(Corrupt("a string's length is out of range")),
        }
    }

    pub(super) fn name(&mut self) -> Outcome<Vec<u8>> {
        Some(self.string(NAME_MAX)?).filter(|name| is_name(name)).ok_or(Corrupt("a name is not allowed"))
    }

    /// A path within a view.
    pub(super) fn path(&mut self) -> Outcome<Bytes> {
        match self.string(PATH_MAX - 1)? {
            path if path.split(|&byte| byte == b'/').all(is_name) => Ok(path.into()),
            _ => Err(Corrupt("a path is not allowed")),
        }
    }

    pub(super) fn target(&mut self) -> Outcome<Bytes> {
        match self.string(PATH_MAX - 1)? {
            target if target.contains(&0) => Err(Corrupt("a link's target is not allowed")),
            target => Ok(target.into()),
        }
    }

    pub(super) fn mode(&mut self) -> Outcome<u32> {
        let mode = u16::from_le_bytes(self.array()?).into();
        if mode <= 0o7777 { Ok(mode) } else { Err(Corrupt("a mode is out of range")) }
    }

    pub(super) fn owner(&mut self) -> Outcome<Credentials> {
        match (self.u32()?, self.u32()?) {
            (KEEP_ID, _) | (_, KEEP_ID) => Err(Corrupt("an owner is out of range")),
            (uid, gid) => Ok(Credentials { uid, gid }),
        }
    }

    pub(super) fn time(&mut self) -> Outcome<Timestamp> {
        let time = Timestamp { seconds: i64::from_le_bytes(self.array()?), nanos: self.u32()?.into() };
        if time.nanos < NANOS_PER_SECOND { Ok(time) } else { Err(Corrupt("a time is out of range")) }
    }

    pub(super) fn attributes(&mut self) -> Outcome<Attributes> {
        let (mode, owner) = (self.mode()?, (self.version > 1).then(|| self.owner()).transpose()?);
        Ok(Attributes { mode, owner, times: [self.time()?, self.time()?, self.time()?] })
    }

    pub(super) fn contents(&mut self, account: &mut Account) -> Outcome<Contents> {
        let len = self.u64()?;
        if len > MAX_FILE_SIZE {
            return Err(Corrupt("a file's length is out of range"));
        }
        let mut contents = Contents::default();
        for _ in 0..self.u64()? {
            let (offset, bytes) = (self.u64()?, self.extent(MAX_EXTENT)?);
            if offset < contents.len() || offset.saturating_add(bytes.len() as u64) > len {
                return Err(Corrupt("a file's extents are out of place"));
            }
            contents.write_all(&bytes, offset, account).map_err(|_| TooLarge(account.quota().limit()))?;
        }
        contents.set_len(len, account);
        Ok(contents)
    }
}

fn is_name(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.contains(&b'/') && !name.contains(&0)
}
