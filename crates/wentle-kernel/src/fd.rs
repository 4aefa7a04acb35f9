//! Descriptor tables.

use std::sync::Arc;

use wentle_abi::Errno;

use crate::file::OpenFile;
use crate::file::pipe::PipeFile;
use crate::pipe::Pipe;
use crate::{Fd, Result};

#[derive(Clone, Default)]
pub(crate) struct FdTable {
    slots: Vec<Option<Slot>>,
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub file: Arc<OpenFile>,
    pub cloexec: bool,
}

impl FdTable {
    /// What a table costs the host for each descriptor that it may hold.
    pub const BYTES_PER_SLOT: u64 = 2 * size_of::<Option<Slot>>() as u64;

    pub fn slot(&self, fd: Fd) -> Result<&Slot> {
        self.slots.get(fd as usize).and_then(Option::as_ref).ok_or(Errno::EBADF)
    }

    /// Returns what was there. Its last drop may close a pipe or a host file, so drop it outside the lock.
    pub fn set(&mut self, fd: usize, file: Arc<OpenFile>, cloexec: bool) -> Option<Slot> {
        if self.slots.len() <= fd {
            self.slots.resize(fd + 1, None);
        }
        self.slots[fd].replace(Slot { file, cloexec })
    }

    /// As [`Self::set`], it returns what was there.
    pub fn remove(&mut self, fd: Fd) -> Option<Slot> {
        self.slots.get_mut(fd as usize).and_then(Option::take)
    }

    /// The open descriptors, lowest first.
    pub fn open_fds(&self) -> Vec<Fd> {
        (0..).zip(&self.slots).filter(|(_, slot)| slot.is_some()).map(|(fd, _)| fd).collect()
    }

    pub fn lowest_free(&self, from: usize) -> usize {
        (from..self.slots.len()).find(|fd| self.slots[*fd].is_none()).unwrap_or(from.max(self.slots.len()))
    }

    pub fn close_on_exec(&mut self) -> Vec<Slot> {
        self.slots.iter_mut().filter_map(|slot| slot.take_if(|slot| slot.cloexec)).collect()
    }

    pub fn writes_to(&self, pipe: &Arc<Pipe>) -> bool {
        let mut pipes = self.slots.iter().flatten().filter_map(|slot| slot.file.downcast::<PipeFile>());
        pipes.any(|file| file.writer.is_some() && Arc::ptr_eq(&file.pipe, pipe))
    }

    /// Points every descriptor that refers to `old` at `new`.
    pub fn rebind(&mut self, old: &Arc<OpenFile>, new: &Arc<OpenFile>) {
        for slot in self.slots.iter_mut().flatten().filter(|slot| Arc::ptr_eq(&slot.file, old)) {
            slot.file = new.clone();
        }
    }
}
