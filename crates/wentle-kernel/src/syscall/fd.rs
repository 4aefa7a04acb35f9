//! The calls that rearrange descriptors, and `pipe`.

use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_abi::process::Resource;

use crate::file::pipe::PipeFile;
use crate::file::{FileKind, OPEN_FILE_BYTES, OpenFile};
use crate::limits::Limit;
use crate::pipe::{self, Pipe};
use crate::process::Process;
use crate::{Fd, Result};

impl Process {
    /// Fails unless a descriptor is free, so that `open` does not create a file and then fail.
    pub(super) fn lowest_free_fd(&self, from: usize) -> Result<usize> {
        let fd = self.fds.lock().lowest_free(from);
        if fd >= self.descriptor_limit() {
            // A lower limit is one that the guest set itself, and no news to the host.
            if fd >= self.kernel.limits.descriptors as usize {
                self.job().record_limit(Limit::Descriptors);
            }
            return Err(Errno::EMFILE);
        }
        Ok(fd)
    }

    /// Gives `file` the lowest free descriptor that is at least `from`.
    pub(super) fn install(&self, file: Arc<OpenFile>, from: usize, flags: OpenFlags) -> Result<Fd> {
        let fd = self.lowest_free_fd(from)?;
        self.fds.lock().set(fd, file, flags.contains(OpenFlags::CLOEXEC));
        Ok(fd as Fd)
    }

    /// Closes a descriptor.
    pub fn close(&self, fd: Fd) -> Result<()> {
        let closed = self.fds.lock().remove(fd);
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
        if target == fd {
            return self.fds.lock().set_cloexec(fd, flags.contains(OpenFlags::CLOEXEC));
        }
        let file = self.file(fd)?;
        if target as usize >= self.descriptor_limit() {
            return Err(Errno::EBADF);
        }
        let _replaced = self.fds.lock().set(target as usize, file, flags.contains(OpenFlags::CLOEXEC));
        Ok(())
    }

    /// Makes a pipe: the reading end, then the writing end.
    pub fn pipe(&self, flags: OpenFlags) -> Result<[Fd; 2]> {
        let pipe = self.new_pipe()?;
        let open = |access: OpenFlags| {
            self.install(
                self.new_file(Box::new(PipeFile::new(&pipe, access, None)), access | flags)?,
                0,
                flags,
            )
        };
        let reader = open(OpenFlags::READ)?;
        let writer = open(OpenFlags::WRITE).inspect_err(|_| _ = self.close(reader))?;
        Ok([reader, writer])
    }

    pub(super) fn new_file(&self, kind: Box<dyn FileKind>, flags: OpenFlags) -> Result<Arc<OpenFile>> {
        let charge = self.charge(OPEN_FILE_BYTES + kind.extra_bytes())?;
        Ok(OpenFile::new(kind, flags, Some(charge)))
    }

    pub(super) fn new_pipe(&self) -> Result<Arc<Pipe>> {
        Ok(Pipe::new(self.kernel.next_inode(), false, Some(self.charge(pipe::CAPACITY as u64)?)))
    }

    fn descriptor_limit(&self) -> usize {
        self.soft_limit(Resource::Descriptors) as usize
    }
}
