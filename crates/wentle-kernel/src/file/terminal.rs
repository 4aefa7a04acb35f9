//! The programs' side of a terminal, as an open file.

use std::sync::Arc;
use std::task::Poll;

use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_vfs::{Device, Vfs};

use super::multiplexer::MasterFile;
use super::{AnonymousDevice, FileKind, OpenFile, Read, Write};
use crate::Result;
use crate::tty::{Slave, Tty};
use crate::wait::{Readiness, Waiter};

impl OpenFile {
    /// Whether it is a terminal.
    pub fn is_terminal(&self) -> bool {
        self.terminal().is_some()
    }

    /// The terminal of which it is either side.
    pub(crate) fn terminal(&self) -> Option<&Arc<Tty>> {
        let by_master = || Some(self.downcast::<MasterFile>()?.master.tty());
        self.downcast::<Slave>().map(Slave::tty).or_else(by_master)
    }
}

impl Tty {
    pub fn stat(&self) -> Stat {
        let (ino, device) = (u64::from(self.number) + 1, Device::Pts(self.number));
        AnonymousDevice::Terminals
            .stat(ino, FileType::CharDevice, 0o620, device.number())
            .owned_by(self.owner)
    }
}

impl FileKind for Slave {
    fn file_type(&self) -> FileType {
        FileType::CharDevice
    }

    fn stat(&self, _: &Vfs) -> Result<Stat> {
        Ok(self.tty().stat())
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
        self.tty().reaches_host()
    }

    fn reopen(&self, _: OpenFlags) -> Option<Box<dyn FileKind>> {
        Some(Box::new(self.tty().open()))
    }
}
