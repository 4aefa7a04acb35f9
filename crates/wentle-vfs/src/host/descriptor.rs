//! An open host file, counted against its sandbox.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::{pread, retry_on_intr};
use wentle_abi::Errno;
use wentle_abi::fs::Stat;

use super::dir::stat_of;
use super::errno::HostResult;
use crate::Result;
use crate::quota::DescriptorPermit;

pub(crate) struct Descriptor {
    fd: OwnedFd,
    /// The file's mode when it was opened.
    pub(crate) mode: u32,
    _permit: DescriptorPermit,
}

impl Descriptor {
    pub(super) fn new(fd: OwnedFd, stat: &Stat, permit: DescriptorPermit) -> Self {
        Self { fd, mode: stat.mode, _permit: permit }
    }

    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        retry_on_intr(|| pread(&self.fd, &mut *buffer, offset)).or_errno()
    }

    pub(crate) fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        let mut done = 0;
        while done < buffer.len() {
            match self.read_at(&mut buffer[done..], offset + done as u64)? {
                0 => return Err(Errno::EIO),
                count => done += count,
            }
        }
        Ok(())
    }

    pub(crate) fn stat(&self) -> Result<Stat> {
        stat_of(&self.fd)
    }
}

impl AsFd for Descriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}
