//! Descriptor tables, and the calls that only rearrange them.

use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;

use crate::file::{Object, OpenFile};
use crate::limits::Limit;
use crate::pipe::Pipe;
use crate::{Process, Result};

/// A descriptor's number, as a guest gives it.
pub type Fd = i32;

#[derive(Clone, Default)]
pub(crate) struct FdTable {
    slots: Vec<Option<Slot>>,
}

#[derive(Clone)]
pub(crate) struct Slot {
    file: Arc<OpenFile>,
    cloexec: bool,
}

impl FdTable {
    /// What a table costs the host for each descriptor that it may hold.
    pub const BYTES_PER_SLOT: u64 = 2 * size_of::<Option<Slot>>() as u64;

    fn slot(&self, fd: Fd) -> Result<&Slot> {
        self.slots.get(fd as usize).and_then(Option::as_ref).ok_or(Errno::EBADF)
    }

    /// Returns what was there. Its last drop may close a pipe or a host file, so drop it outside the lock.
    pub fn set(&mut self, fd: usize, file: Arc<OpenFile>, cloexec: bool) -> Option<Slot> {
        if self.slots.len() <= fd {
            self.slots.resize(fd + 1, None);
        }
        self.slots[fd].replace(Slot { file, cloexec })
    }

    fn lowest_free(&self, from: usize) -> usize {
        (from..self.slots.len()).find(|fd| self.slots[*fd].is_none()).unwrap_or(from.max(self.slots.len()))
    }

    pub fn close_on_exec(&mut self) -> Vec<Slot> {
        self.slots.iter_mut().filter_map(|slot| slot.take_if(|slot| slot.cloexec)).collect()
    }

    pub fn writes_to(&self, pipe: &Arc<Pipe>) -> bool {
        self.slots.iter().flatten().any(|slot| {
            matches!(&slot.file.object, Object::Pipe { writer: Some(writer), .. } if Arc::ptr_eq(&writer.0, pipe))
        })
    }

    /// Points every descriptor that refers to `old` at `new`.
    pub fn rebind(&mut self, old: &Arc<OpenFile>, new: &Arc<OpenFile>) {
        for slot in self.slots.iter_mut().flatten().filter(|slot| Arc::ptr_eq(&slot.file, old)) {
            slot.file = new.clone();
        }
    }
}

impl Process {
    /// The open file behind a descriptor.
    pub fn file(&self, fd: Fd) -> Result<Arc<OpenFile>> {
        Ok(self.fds.lock().slot(fd)?.file.clone())
    }

    /// The flags of a descriptor and of its open file.
    pub fn fd_flags(&self, fd: Fd) -> Result<OpenFlags> {
        let fds = self.fds.lock();
        let slot = fds.slot(fd)?;
        Ok(slot.file.flags() | if slot.cloexec { OpenFlags::CLOEXEC } else { OpenFlags::empty() })
    }

    /// The open descriptors, lowest first.
    pub(crate) fn open_fds(&self) -> Vec<Fd> {
        (0..).zip(&self.fds.lock().slots).filter(|(_, slot)| slot.is_some()).map(|(fd, _)| fd).collect()
    }

    /// Fails unless a descriptor is free, so that `open` does not create a file and then fail.
    pub(crate) fn lowest_free_fd(&self, from: usize) -> Result<usize> {
        let fd = self.fds.lock().lowest_free(from);
        if fd >= self.descriptor_limit() {
            self.job().note(Limit::Descriptors);
            return Err(Errno::EMFILE);
        }
        Ok(fd)
    }

    /// Gives `file` the lowest free descriptor that is at least `from`.
    pub(crate) fn install(&self, file: Arc<OpenFile>, from: usize, flags: OpenFlags) -> Result<Fd> {
        let fd = self.lowest_free_fd(from)?;
        self.fds.lock().set(fd, file, flags.contains(OpenFlags::CLOEXEC));
        Ok(fd as Fd)
    }

    /// Closes a descriptor.
    pub fn close(&self, fd: Fd) -> Result<()> {
        let closed = self.fds.lock().slots.get_mut(fd as usize).and_then(Option::take);
        closed.map(drop).ok_or(Errno::EBADF)
    }

    /// Copies `fd` to the lowest free descriptor from `lowest` up.
    pub fn dup(&self, fd: Fd, lowest: Fd, flags: OpenFlags) -> Result<Fd> {
        let file = self.file(fd)?;
        if lowest as usize >= self.descriptor_limit() {
            return Err(Errno::EINVAL);
        }
        self.install(file, lowest as usize, flags)
    }

    /// Copies `fd` to `target`, closing what was there.
    pub fn dup2(&self, fd: Fd, target: Fd, flags: OpenFlags) -> Result<()> {
        let file = self.file(fd)?;
        if target != fd && target as usize >= self.descriptor_limit() {
            return Err(Errno::EBADF);
        }
        let _replaced = self.fds.lock().set(target as usize, file, flags.contains(OpenFlags::CLOEXEC));
        Ok(())
    }

    /// Makes a pipe: the reading end, then the writing end.
    pub fn pipe(&self, flags: OpenFlags) -> Result<[Fd; 2]> {
        let pipe = self.new_pipe()?;
        let open = |reader, writer, access: OpenFlags| {
            let file = self.new_file(Object::Pipe { reader, writer, name: None }, access | flags)?;
            self.install(file, 0, flags)
        };
        let reader = open(Some(pipe.reader()), None, OpenFlags::READ)?;
        let writer =
            open(None, Some(pipe.writer()), OpenFlags::WRITE).inspect_err(|_| _ = self.close(reader))?;
        Ok([reader, writer])
    }
}
