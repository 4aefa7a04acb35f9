//! Descriptor tables.

use std::sync::Arc;

use wentle_abi::Errno;

use crate::file::OpenFile;
use crate::file::pipe::PipeFile;
use crate::lock::{Holder, Locks, Owner};
use crate::pipe::Pipe;
use crate::{Fd, Pid, Result};

#[derive(Default)]
pub(crate) struct FdTable {
    /// The process's record locks, once it has asked for any. They go before the files close.
    locks: Option<Arc<Holder>>,
    slots: Vec<Option<Slot>>,
}

/// A child inherits no record locks.
impl Clone for FdTable {
    fn clone(&self) -> Self {
        Self { locks: None, slots: self.slots.clone() }
    }
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub file: Arc<OpenFile>,
    pub cloexec: bool,
}

/// A descriptor that has left its table. Dropping it may close a pipe or a host file, so do that outside the lock.
pub(crate) struct Closed {
    file: Arc<OpenFile>,
    locks: Option<Arc<Holder>>,
}

/// As POSIX has it, closing any descriptor of a file ends all of the process's record locks on that file.
impl Drop for Closed {
    fn drop(&mut self) {
        if let Some(locks) = &self.locks {
            locks.release(|vfs| self.file.kind.id(vfs));
        }
    }
}

impl FdTable {
    /// What a table costs the host for each descriptor that it may hold.
    pub const BYTES_PER_SLOT: u64 = 2 * size_of::<Option<Slot>>() as u64;

    pub fn slot(&self, fd: Fd) -> Result<&Slot> {
        self.slots.get(fd as usize).and_then(Option::as_ref).ok_or(Errno::EBADF)
    }

    /// Returns what was there.
    pub fn set(&mut self, fd: usize, file: Arc<OpenFile>, cloexec: bool) -> Option<Closed> {
        if self.slots.len() <= fd {
            self.slots.resize(fd + 1, None);
        }
        self.slots[fd].replace(Slot { file, cloexec }).map(|slot| self.closed(slot))
    }

    pub fn set_cloexec(&mut self, fd: Fd, cloexec: bool) -> Result<()> {
        self.slots.get_mut(fd as usize).and_then(Option::as_mut).ok_or(Errno::EBADF)?.cloexec = cloexec;
        Ok(())
    }

    /// As [`Self::set`], it returns what was there.
    pub fn remove(&mut self, fd: Fd) -> Option<Closed> {
        self.slots.get_mut(fd as usize).and_then(Option::take).map(|slot| self.closed(slot))
    }

    fn closed(&self, slot: Slot) -> Closed {
        Closed { file: slot.file, locks: self.locks.clone() }
    }

    /// The owner of the record locks of the process, `pid`, whose table this is.
    pub fn lock_owner(&mut self, locks: &Arc<Locks>, pid: Pid) -> Owner {
        self.locks.get_or_insert_with(|| Arc::new(locks.holder_for_process(pid))).owner
    }

    /// The open descriptors, lowest first.
    pub fn open_fds(&self) -> Vec<Fd> {
        (0..).zip(&self.slots).filter(|(_, slot)| slot.is_some()).map(|(fd, _)| fd).collect()
    }

    pub fn lowest_free(&self, from: usize) -> usize {
        (from..self.slots.len()).find(|fd| self.slots[*fd].is_none()).unwrap_or(from.max(self.slots.len()))
    }

    pub fn close_on_exec(&mut self) -> Vec<Closed> {
        let taken = self.slots.iter_mut().filter_map(|slot| slot.take_if(|slot| slot.cloexec));
        taken.map(|slot| Closed { file: slot.file, locks: self.locks.clone() }).collect()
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
