//! `open`: the one place that picks a kind of open file for what a path leads to.

use std::sync::Arc;
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::{Device, Node, Opened};

use crate::file::device::DeviceFile;
use crate::file::directory::Directory;
use crate::file::multiplexer::MasterFile;
use crate::file::pipe::PipeFile;
use crate::file::regular::RegularFile;
use crate::file::{FileKind, OPEN_FILE_BYTES, OpenFile};
use crate::process::Process;
use crate::thread::Thread;
use crate::tty::TERMINAL_BYTES;
use crate::wait::Sleep;
use crate::{Fd, Result};

impl Thread {
    /// Opens a file. Opening a FIFO waits for its other end.
    pub async fn open(&self, at: Fd, path: &[u8], flags: OpenFlags, mode: u32) -> Result<Fd> {
        let process = self.process();
        process.lowest_free_fd(0)?;
        let (base, mode) = (process.base(at, path)?, process.masked(mode));
        if flags.contains(OpenFlags::REMOVE_ON_CLOSE) {
            return process.install(process.create_temporary(base, path, flags, mode)?, 0, flags);
        }
        let mut opened = process.vfs().open(&base, path, flags, mode)?;
        let kind: Box<dyn FileKind> = loop {
            break match opened {
                Opened::File(file) => Box::new(RegularFile::named(file, base, path)),
                Opened::Dir(node) => Box::new(Directory::new(node)),
                Opened::Fifo(node) => Box::new(self.open_fifo(node, flags).await?),
                Opened::Device(Device::Tty, _) => Box::new(process.terminal().ok_or(Errno::ENXIO)?.open()),
                Opened::Device(Device::Pts(number), _) => {
                    Box::new(process.kernel.terminals.get(number).ok_or(Errno::ENXIO)?.open())
                }
                Opened::Device(Device::Ptmx, node) => {
                    let charge = Some(process.charge(TERMINAL_BYTES)?);
                    Box::new(MasterFile {
                        master: process.kernel.new_terminal(
                            Default::default(),
                            process.credentials(),
                            charge,
                        ),
                        node,
                    })
                }
                Opened::Device(device, node) => Box::new(DeviceFile::new(device, node)),
                Opened::Descriptor(fd) => {
                    let file = process.descriptor_entry(fd)?;
                    match file.kind.reopen(flags) {
                        Some(_) if flags.contains(OpenFlags::DIRECTORY) => return Err(Errno::ENOTDIR),
                        Some(kind) => kind,
                        None => {
                            opened = process.vfs().reopen(&file.kind.node().ok_or(Errno::ENXIO)?, flags)?;
                            continue;
                        }
                    }
                }
            };
        };
        process.install(process.new_file(kind, flags)?, 0, flags)
    }

    async fn open_fifo(&self, node: Node, flags: OpenFlags) -> Result<PipeFile> {
        let process = self.process();
        let stat = process.vfs().stat(&node)?;
        let pipe = process.kernel.fifo((stat.dev, stat.ino), || process.new_pipe())?;
        let (reading, writing) = (flags.contains(OpenFlags::READ), flags.contains(OpenFlags::WRITE));
        let mut seen = None;
        let has_peer = pipe.has_seen_peer(reading, &mut seen, None);
        if flags.contains(OpenFlags::NONBLOCK) && !reading && !has_peer {
            return Err(Errno::ENXIO);
        }
        let file = PipeFile::new(&pipe, flags, Some(node));
        if reading != writing && !has_peer && !flags.contains(OpenFlags::NONBLOCK) {
            self.block(Sleep::Asleep, |waiter| match pipe.has_seen_peer(reading, &mut seen, Some(waiter)) {
                true => Poll::Ready(Ok(())),
                false => Poll::Pending,
            })
            .await?;
        }
        Ok(file)
    }
}

impl Process {
    /// Opens a new file that has no name.
    pub fn tmpfile(&self, flags: OpenFlags) -> Result<Fd> {
        let file = Box::new(RegularFile::new(self.vfs().tmpfile()?, None));
        self.install(self.new_file(file, OpenFlags::READ | OpenFlags::WRITE)?, 0, flags)
    }

    fn create_temporary(&self, at: Node, path: &[u8], flags: OpenFlags, mode: u32) -> Result<Arc<OpenFile>> {
        if !flags.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) {
            return Err(Errno::EINVAL);
        }
        let charge = self.charge(2 * OPEN_FILE_BYTES + path.len() as u64)?;
        let (file, removal) = self.kernel.temporaries.create(self.credentials(), at, path, flags, mode)?;
        Ok(OpenFile::new(Box::new(RegularFile::new(file, Some(removal))), flags, Some(charge)))
    }
}
