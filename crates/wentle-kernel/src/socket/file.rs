//! A socket as an open file. The calls that only sockets have are in `syscall::socket`.

use std::task::{Poll, ready};

use wentle_abi::fs::{FileType, Stat};
use wentle_abi::socket::{Events, Kind};
use wentle_abi::{Errno, Signal};
use wentle_vfs::Vfs;

use super::{Handle, Outgoing, Reading};
use crate::Result;
use crate::file::{AnonymousDevice, FileKind, Read, Write};
use crate::wait::{Readiness, Waiter};

impl Handle {
    pub fn kind(&self) -> Kind {
        self.lock()[self.id].kind
    }

    /// WASI's `poll_oneoff` has one flag for every kind of end or error. `sys_socket_info` tells them apart.
    fn poll(&self, wanted: Events, waiter: Waiter) -> Poll<Result<Readiness>> {
        let mut table = self.lock();
        let events = ready!(table.poll_events(self.id, wanted, waiter));
        let bytes = if wanted == Events::IN { table.info(self.id).unread.into() } else { 0 };
        let hung_up = events.intersects(Events::ERROR | Events::HUNG_UP | Events::READ_HUNG_UP);
        Poll::Ready(Ok(Readiness { bytes, hung_up }))
    }
}

impl FileKind for Handle {
    fn file_type(&self) -> FileType {
        FileType::Socket
    }

    fn stat(&self, _: &Vfs) -> Result<Stat> {
        Ok(AnonymousDevice::Sockets.stat(self.id, self.file_type(), 0o777, 0))
    }

    fn link_target(&self, _: &Vfs) -> Result<Vec<u8>> {
        Ok(format!("socket:[{}]", self.id).into())
    }

    fn read(&self, buffer: &mut [u8], read: &mut Read, waiter: Waiter) -> Poll<Result<usize>> {
        if buffer.is_empty() {
            return Poll::Ready(Ok(0));
        }
        let reading = Reading { delimiter: read.delimiter, ..Reading::default() };
        let incoming = self.lock().receive(self.id, buffer, reading, waiter);
        incoming.map_ok(|incoming| incoming.copied)
    }

    fn write(&self, bytes: &[u8], write: &Write, waiter: Waiter) -> Poll<Result<usize>> {
        let outcome = self.lock().send(self.id, Outgoing { bytes, ..Outgoing::default() }, waiter);
        if outcome == Poll::Ready(Err(Errno::EPIPE)) && self.kind() == Kind::Stream {
            write.caller.raise(Signal::PIPE);
        }
        outcome
    }

    fn poll_readable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.poll(Events::IN, waiter)
    }

    fn poll_writable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        self.poll(Events::OUT, waiter)
    }

    fn is_stream(&self) -> bool {
        true
    }

    fn is_served_by_host(&self) -> bool {
        self.lock()[self.id].is_outbound
    }

    fn is_listening(&self) -> bool {
        self.lock()[self.id].is_listening()
    }
}
