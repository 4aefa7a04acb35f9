//! The programs' side of a terminal, as an open file.

use std::task::Poll;

use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_vfs::Vfs;

use super::{AnonymousDevice, FileKind, OpenFile, Read, Write};
use crate::Result;
use crate::tty::Slave;
use crate::wait::{Readiness, Waiter};

/// Linux's major number for `/dev/pts/N`.
const PTS_MAJOR: u64 = 136;

impl OpenFile {
    /// Whether it is a terminal.
    pub fn is_terminal(&self) -> bool {
        self.downcast::<Slave>().is_some()
    }
}

impl FileKind for Slave {
    fn file_type(&self) -> FileType {
        FileType::CharDevice
    }

    fn stat(&self, _: &Vfs) -> Result<Stat> {
        let number = u64::from(self.tty().number);
        Ok(AnonymousDevice::Terminals.stat(
            number + 1,
            self.file_type(),
            0o620,
            PTS_MAJOR << 8 | number & 0xff,
        ))
    }

    fn link_target(&self, _: &Vfs) -> Result<Vec<u8>> {
        Ok(format!("/dev/pts/{}", self.tty().number).into())
    }

    fn read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>> {
        self.poll_read(read.caller, buffer, read.delimiter, &mut read.timer, waiter)
    }

    fn write(&self, bytes: &[u8], write: &Write, waiter: Waiter) -> Poll<Result<usize>> {
        self.poll_write(write.caller, bytes, waiter)
    }

    fn poll_readable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.poll_input(waiter).map(Ok)
    }

    fn poll_writable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.poll_room(waiter).map(Ok)
    }

    fn is_stream(&self) -> bool {
        true
    }

    fn reaches_host(&self) -> bool {
        true
    }

    fn reopen(&self, _: OpenFlags) -> Option<Box<dyn FileKind>> {
        Some(Box::new(self.tty().open()))
    }
}
