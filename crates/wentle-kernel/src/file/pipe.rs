//! The open ends of a pipe or a FIFO.

use std::sync::Arc;
use std::task::Poll;

use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_abi::{Errno, Signal};
use wentle_vfs::{Node, Vfs};

use super::{AnonymousDevice, FileKind, Read, Write, inode_link_target};
use crate::Result;
use crate::pipe::{Pipe, PipeReader, PipeWriter};
use crate::wait::{Readiness, Waiter};

pub(crate) struct PipeFile {
    pub pipe: Arc<Pipe>,
    reader: Option<PipeReader>,
    pub writer: Option<PipeWriter>,
    /// Set for a FIFO.
    node: Option<Node>,
}

impl PipeFile {
    /// Opens the ends that `flags` ask for.
    pub fn new(pipe: &Arc<Pipe>, flags: OpenFlags, node: Option<Node>) -> Self {
        let reader = flags.contains(OpenFlags::READ).then(|| pipe.reader());
        let writer = flags.contains(OpenFlags::WRITE).then(|| pipe.writer());
        Self { pipe: pipe.clone(), reader, writer, node }
    }

    fn reader(&self) -> Result<&PipeReader> {
        self.reader.as_ref().ok_or(Errno::EBADF)
    }

    fn writer(&self) -> Result<&PipeWriter> {
        self.writer.as_ref().ok_or(Errno::EBADF)
    }
}

impl FileKind for PipeFile {
    fn file_type(&self) -> FileType {
        FileType::Fifo
    }

    fn stat(&self, vfs: &Vfs) -> Result<Stat> {
        match &self.node {
            Some(node) => vfs.stat(node),
            None => Ok(AnonymousDevice::Pipes.stat(self.pipe.inode, self.file_type(), 0o600, 0)),
        }
    }

    fn link_target(&self, vfs: &Vfs) -> Result<Vec<u8>> {
        match &self.node {
            Some(node) => inode_link_target(vfs, node),
            None => Ok(format!("pipe:[{}]", self.pipe.inode).into()),
        }
    }

    fn read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>> {
        self.reader()?.poll_read(buffer, read.delimiter, waiter).map(Ok)
    }

    fn write(&self, bytes: &[u8], write: &Write, waiter: Waiter) -> Poll<Result<usize>> {
        let outcome = self.writer()?.poll_write(bytes, waiter);
        if let Poll::Ready(Err(Errno::EPIPE)) = outcome {
            write.caller.raise(Signal::PIPE);
        }
        outcome
    }

    /// Polling the writing end for input is how programs learn that the reader has gone.
    fn poll_readable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        match &self.reader {
            Some(reader) => reader.poll_ready(waiter).map(Ok),
            None => self.writer()?.poll_broken(waiter).map(|()| Err(Errno::EPIPE)),
        }
    }

    fn poll_writable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        match &self.writer {
            Some(writer) => writer.poll_ready(waiter).map(Ok),
            None if self.pipe.is_finished(waiter) => Poll::Ready(Err(Errno::EPIPE)),
            None => Poll::Pending,
        }
    }

    fn is_stream(&self) -> bool {
        true
    }

    fn reaches_host(&self) -> bool {
        self.pipe.reaches_host
    }

    fn node(&self) -> Option<Node> {
        self.node.clone()
    }

    fn reopen(&self, flags: OpenFlags) -> Option<Box<dyn FileKind>> {
        Some(Box::new(Self::new(&self.pipe, flags, self.node.clone())))
    }
}
