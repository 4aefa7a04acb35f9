//! `/dev/ptmx`: the master's side of a terminal that a program has made.

use std::task::{Poll, ready};

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat};
use wentle_vfs::{Node, Vfs};

use super::{FileKind, Read, Write};
use crate::Result;
use crate::tty::{Echo, Master};
use crate::wait::{Readiness, Waiter};

pub(crate) struct MasterFile {
    pub master: Master,
    /// Opening this again makes another terminal.
    pub node: Node,
}

impl FileKind for MasterFile {
    fn file_type(&self) -> FileType {
        FileType::CharDevice
    }

    fn stat(&self, vfs: &Vfs) -> Result<Stat> {
        vfs.stat(&self.node)
    }

    fn link_target(&self, _: &Vfs) -> Result<Vec<u8>> {
        Ok("/dev/ptmx".into())
    }

    /// As on Linux, the end of the output is `EIO`.
    fn read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>> {
        // The terminal cannot look for a delimiter in its output.
        let len = if read.delimiter.is_some() { buffer.len().min(1) } else { buffer.len() };
        let count = ready!(self.master.poll_read(&mut buffer[..len], waiter));
        Poll::Ready(if count == 0 && len > 0 { Err(Errno::EIO) } else { Ok(count) })
    }

    fn write(&self, bytes: &[u8], _: &Write, waiter: Waiter) -> Poll<Result<usize>> {
        self.master.poll_write(bytes, Echo::AsSet, waiter)
    }

    fn poll_readable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.master.poll_output(waiter).map(Ok)
    }

    fn poll_writable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.master.poll_room(waiter).map(Ok)
    }

    fn is_stream(&self) -> bool {
        true
    }

    fn node(&self) -> Option<Node> {
        Some(self.node.clone())
    }
}
