//! Making, naming and connecting sockets.

use std::net::SocketAddr;
use std::task::Poll;
use std::time::{Duration, Instant};

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, Access, AtFlags, FileType, OpenFlags};
use wentle_abi::socket::{Address, Directions, Family, Kind, SocketInfo, option};
use wentle_vfs::Node;

use crate::file::OpenFile;
use crate::process::Process;
use crate::scheduler::Timer;
use crate::socket::{self, Handle, Key, Target, UnixName};
use crate::thread::Thread;
use crate::wait::Waiter;
use crate::{Fd, Result};

impl OpenFile {
    /// Whether it is a socket.
    pub fn is_socket(&self) -> bool {
        self.socket().is_ok()
    }

    pub(super) fn socket(&self) -> Result<&Handle> {
        self.downcast().ok_or(Errno::ENOTSOCK)
    }

    /// Describes a socket.
    pub fn socket_info(&self) -> Result<SocketInfo> {
        self.socket().map(|socket| socket.lock().info(socket.id))
    }

    /// Reads an option of a socket.
    pub fn socket_option(&self, name: option::Name) -> Result<i64> {
        self.socket().and_then(|socket| socket.lock()[socket.id].option(name))
    }

    /// Sets an option of a socket.
    pub fn set_socket_option(&self, name: option::Name, value: i64) -> Result<()> {
        self.socket().and_then(|socket| socket.lock()[socket.id].set_option(name, value))
    }

    /// As `shutdown(2)`.
    pub fn shut_down(&self, directions: Directions) -> Result<()> {
        self.socket().and_then(|socket| socket.lock().shut_down(socket.id, directions))
    }
}

impl Process {
    /// Makes a socket. `flags` may hold `CLOEXEC` and `NONBLOCK`.
    pub fn socket(&self, family: Family, kind: Kind, protocol: u32, flags: OpenFlags) -> Result<Fd> {
        let is_known = family == Family::Unix || kind != Kind::SeqPacket;
        if !is_known || ![0, socket::protocol(family, kind)].contains(&protocol) {
            return Err(Errno::EPROTONOSUPPORT);
        }
        self.install_socket(
            self.noting_memory(Handle::open(self.kernel.sockets(), family, kind, self.pid))?,
            flags,
        )
    }

    /// Makes two Unix sockets that are connected to each other.
    pub fn socket_pair(&self, kind: Kind, flags: OpenFlags) -> Result<[Fd; 2]> {
        let [first, second] = self.noting_memory(Handle::pair(self.kernel.sockets(), kind, self.pid))?;
        let first = self.install_socket(first, flags)?;
        Ok([first, self.install_socket(second, flags).inspect_err(|_| _ = self.close(first))?])
    }

    /// As `bind(2)`.
    pub fn bind(&self, file: &OpenFile, address: &Address) -> Result<()> {
        let (socket, id) = file.socket().map(|socket| (socket, socket.id))?;
        if socket.lock()[id].family != Family::Unix {
            let mut table = socket.lock();
            let address = table[id].parse_ip(address)?;
            return table.bind_ip(id, address);
        }
        let name = match address.unix_name()? {
            [] => UnixName::Automatic,
            name @ [0, ..] => UnixName::Abstract(name),
            _ if socket.lock()[id].is_bound() => return Err(Errno::EINVAL),
            path => {
                let made = self.vfs().mksock(&self.base(AT_FDCWD, path)?, path, self.masked(0o777));
                made.map_err(|errno| if errno == Errno::EEXIST { Errno::EADDRINUSE } else { errno })?;
                let (node, key) = self.socket_file(path, AtFlags::NOFOLLOW)?;
                UnixName::File(path, node, key)
            }
        };
        socket.lock().bind_unix(id, name)
    }

    /// As `listen(2)`.
    pub fn listen(&self, file: &OpenFile, backlog: i32) -> Result<()> {
        file.socket().and_then(|socket| socket.lock().listen(socket.id, backlog, self.pid))
    }

    /// Describes the sandbox's socket that comes after the one with this id.
    pub fn next_socket(&self, id: u64) -> Option<SocketInfo> {
        let table = self.kernel.sockets.get()?.lock();
        table.next(id).map(|id| table.info(id))
    }

    /// What `address` means to `socket`.
    pub(super) fn target(&self, socket: &Handle, address: &Address) -> Result<Target> {
        if socket.lock()[socket.id].family != Family::Unix {
            return socket.lock()[socket.id].parse_ip(address).map(Target::Ip);
        }
        match address.unix_name()? {
            [] => Err(Errno::EINVAL),
            name @ [0, ..] => Ok(Target::Unix(Key::Abstract(socket.kind(), name.into()))),
            path => {
                let (node, key) = self.socket_file(path, AtFlags::empty())?;
                // A socket on a read-only mount is the host's, which nothing here is bound to.
                match self.vfs().access(&node, Access::WRITE) {
                    Ok(()) | Err(Errno::EROFS) => Ok(Target::Unix(key)),
                    Err(errno) => Err(errno),
                }
            }
        }
    }

    /// The table of sockets knows no process, so it cannot record that the limit was reached.
    pub(super) fn noting_memory<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|errno| if errno == Errno::ENOMEM { self.out_of_memory() } else { errno })
    }

    fn socket_file(&self, path: &[u8], flags: AtFlags) -> Result<(Node, Key)> {
        let node = self.node_at(AT_FDCWD, path, flags, Errno::ECONNREFUSED)?;
        let stat = self.vfs().stat(&node)?;
        let is_socket = stat.file_type() == FileType::Socket;
        is_socket.then_some((node, Key::File(stat.dev, stat.ino))).ok_or(Errno::ECONNREFUSED)
    }

    fn install_socket(&self, socket: Handle, flags: OpenFlags) -> Result<Fd> {
        let file = self.new_file(Box::new(socket), OpenFlags::READ | OpenFlags::WRITE | flags)?;
        self.install(file, 0, flags)
    }

    /// The sandbox's own listeners come first, and then what is granted.
    fn start_tcp_connect(&self, socket: &Handle, address: SocketAddr) -> Result<()> {
        let inside = socket.lock().start_connect(socket.id, address);
        let outcome = match inside {
            Err(Errno::ECONNREFUSED | Errno::ENETUNREACH) if self.connect_out(socket, address)? => Ok(()),
            Err(Errno::ECONNREFUSED) => {
                socket.lock().refuse_connect(socket.id);
                Ok(())
            }
            outcome => outcome,
        };
        self.noting_memory(outcome)
    }
}

/// How long one call on a socket may wait.
pub(super) struct Patience {
    pub is_nonblocking: bool,
    timer: Option<Timer>,
}

impl Thread {
    /// As `accept4(2)`. `flags` may hold `CLOEXEC` and `NONBLOCK`.
    pub async fn accept(&self, file: &OpenFile, flags: OpenFlags) -> Result<Fd> {
        let socket = file.socket()?;
        self.process().lowest_free_fd(0)?;
        let timeout = socket.lock()[socket.id].options.receive_timeout;
        let mut patience = self.patience(file, timeout);
        let is_nonblocking = patience.is_nonblocking;
        let accept = |waiter: Waiter| socket.lock().accept(socket.id, is_nonblocking, waiter);
        let id = self.block_on_socket(file, &mut patience, accept).await?;
        self.process().install_socket(socket.adopt(id), flags)
    }

    /// As `connect(2)`.
    pub async fn connect(&self, file: &OpenFile, address: &Address) -> Result<()> {
        let (process, socket) = (self.process(), file.socket()?);
        if socket.kind() == Kind::Datagram {
            let target = (!address.is_unspecified()).then(|| process.target(socket, address)).transpose()?;
            return socket.lock().connect_datagram(socket.id, target.as_ref());
        }
        let timeout = socket.lock()[socket.id].options.send_timeout;
        let mut patience = self.patience(file, timeout);
        let address = match process.target(socket, address)? {
            Target::Ip(address) => address,
            Target::Unix(key) => {
                let connect = |waiter: Waiter| socket.lock().connect_unix(socket.id, &key, waiter);
                return self.block_on_socket(file, &mut patience, connect).await;
            }
        };
        let is_new = !socket.lock().has_unreported_connect(socket.id);
        if is_new {
            process.start_tcp_connect(socket, address)?;
            // Linux says so even on loopback, where the outcome is already known.
            if patience.is_nonblocking {
                return Err(Errno::EINPROGRESS);
            }
        }
        let finish = |waiter: Waiter| socket.lock().finish_connect(socket.id, waiter);
        match self.block_on_socket(file, &mut patience, finish).await {
            Err(Errno::EAGAIN) => Err(if is_new { Errno::EINPROGRESS } else { Errno::EALREADY }),
            outcome => outcome,
        }
    }

    pub(super) fn patience(&self, file: &OpenFile, timeout: Option<Duration>) -> Patience {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let timer = deadline.map(|deadline| self.process().kernel.scheduler().timer(deadline));
        Patience { is_nonblocking: file.flags().contains(OpenFlags::NONBLOCK), timer }
    }

    /// As [`Self::block`], but gives `EAGAIN` once `patience` has run out.
    pub(super) async fn block_on_socket<T>(
        &self,
        file: &OpenFile,
        patience: &mut Patience,
        mut operation: impl FnMut(Waiter) -> Poll<Result<T>>,
    ) -> Result<T> {
        let attempt = |waiter: Waiter| match operation(waiter) {
            Poll::Pending
                if patience.is_nonblocking
                    || patience.timer.as_mut().is_some_and(|timer| timer.has_expired(waiter.waker)) =>
            {
                Poll::Ready(Err(Errno::EAGAIN))
            }
            outcome => outcome,
        };
        let outcome = self.block(file.sleep_to_read(), attempt).await;
        self.process().noting_memory(outcome)
    }
}
