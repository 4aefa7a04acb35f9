//! The files that the host opens for a job.

use std::sync::Arc;

use wentle_abi::fs::OpenFlags;

use super::device::DeviceFile;
use super::pipe::PipeFile;
use super::{FileKind, OpenFile};
use crate::pipe::Pipe;
use crate::tty::{Master, Slave, Tty};

const READ_WRITE: OpenFlags = OpenFlags::READ.union(OpenFlags::WRITE);

/// What the host connects one of a new process's standard descriptors to.
pub struct Endpoint {
    kind: Box<dyn FileKind>,
    access: OpenFlags,
}

impl Endpoint {
    /// `/dev/null`.
    pub fn null() -> Self {
        Self { kind: Box::new(DeviceFile::NULL), access: READ_WRITE }
    }

    /// The programs' side of a terminal.
    pub fn terminal(master: &Master) -> Self {
        Self { kind: Box::new(master.tty().open()), access: READ_WRITE }
    }

    pub(crate) fn pipe(pipe: &Arc<Pipe>, access: OpenFlags) -> Self {
        Self { kind: Box::new(PipeFile::new(pipe, access, None)), access }
    }

    /// Another endpoint on the same pipe or terminal.
    #[must_use]
    pub fn duplicate(&self) -> Self {
        self.kind.reopen(self.access).map_or_else(Self::null, |kind| Self { kind, access: self.access })
    }

    pub(crate) fn as_pipe(&self) -> Option<Arc<Pipe>> {
        self.kind.downcast::<PipeFile>().map(|file| file.pipe.clone())
    }

    pub(crate) fn as_terminal(&self) -> Option<Arc<Tty>> {
        self.kind.downcast::<Slave>().map(|slave| slave.tty().clone())
    }

    pub(crate) fn open(self) -> Arc<OpenFile> {
        OpenFile::new(self.kind, self.access, None)
    }
}
