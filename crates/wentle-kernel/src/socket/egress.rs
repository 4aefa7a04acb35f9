//! The way out: TCP connections whose other end is the host.
//!
//! No name is looked up here. One that is granted gets a made-up address, by which a connection tells the host what it is for.

use std::any::Any;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::socket::{Family, Kind, State};

use super::bind::source;
use super::{Handle, Stream};
use crate::kernel::Kernel;
use crate::limits::Charge;
use crate::process::Process;
use crate::{Pid, Result};

/// The made-up addresses are in 198.18.0.0/15, which is set aside for tests and leads nowhere.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
const MAX_HOSTS: usize = (1 << 17) - 2;

/// What a name costs the host, roughly and generously.
const HOST_BYTES: u64 = 512;

/// Decides what a sandbox's sockets may reach, and carries their traffic. A host is spelt as in a URL.
pub trait Egress: Any + Send + Sync {
    /// Whether any port of the host with this name is granted.
    fn knows(&self, name: &str) -> bool;

    /// Whether a connection may be made.
    fn grants(&self, host: &str, port: u16) -> bool;

    /// The most that one connection makes the host hold.
    fn bytes_per_connection(&self) -> u64;

    /// Serves a connection, on the sandbox's share of the threads. It must end once the guest has closed.
    fn serve(self: Arc<Self>, connection: Outbound) -> Pin<Box<dyn Future<Output = ()> + Send>>;
}

/// A connection that a guest has started. It waits until this is [accepted](Self::accept) or [refused](Self::refuse).
pub struct Outbound {
    /// Where it is to lead.
    pub host: String,
    /// Where it is to lead.
    pub port: u16,
    /// The sandbox that it comes from.
    pub kernel: Arc<Kernel>,
    /// The process that started it.
    pub pid: Pid,
    /// The host's end.
    pub stream: Arc<Stream>,
    _buffers: Charge,
}

impl Outbound {
    /// Lets the guest's `connect` succeed.
    pub fn accept(&self) {
        self.stream.0.lock().establish(self.stream.0.id);
    }

    /// Has the guest's `connect` fail with `errno` when this is dropped.
    pub fn refuse(&self, errno: Errno) {
        self.stream.0.lock()[self.stream.0.id].error = Some(errno);
    }
}

/// The names that have been given an address.
#[derive(Default)]
pub(super) struct Hosts {
    names: Vec<(Arc<str>, Charge)>,
    indexes: HashMap<Arc<str>, usize>,
}

impl Process {
    /// The address of a granted host. `ENOENT` for any other.
    pub fn resolve_host(&self, name: &[u8]) -> Result<Ipv4Addr> {
        let name = str::from_utf8(name).map_err(|_| Errno::ENOENT)?;
        let name = Arc::<str>::from(name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase());
        if !self.kernel.egress.get().is_some_and(|egress| egress.knows(&name)) {
            return Err(Errno::ENOENT);
        }
        let charge = self.charge(HOST_BYTES)?;
        let Hosts { names, indexes } = &mut self.kernel.sockets().lock().hosts;
        if names.len() == MAX_HOSTS && !indexes.contains_key(&name) {
            return Err(Errno::ENOBUFS);
        }
        let index = *indexes.entry(name.clone()).or_insert_with(|| {
            names.push((name, charge));
            names.len() - 1
        });
        Ok((FIRST_ADDRESS + index as u32).into())
    }

    /// The name that [`Self::resolve_host`] gave this address.
    pub fn host_name(&self, address: Ipv4Addr) -> Option<Arc<str>> {
        let index = address.to_bits().checked_sub(FIRST_ADDRESS)? as usize;
        self.kernel.sockets.get()?.lock().hosts.names.get(index).map(|(name, _)| name.clone())
    }

    /// Starts to connect a TCP socket through the host, if `address` is granted.
    pub(crate) fn connect_out(&self, socket: &Handle, address: SocketAddr) -> Result<bool> {
        let address = source(address, address.ip());
        let host = match address.ip() {
            IpAddr::V4(ip) => self.host_name(ip).map_or_else(|| ip.to_string(), |name| name.to_string()),
            IpAddr::V6(ip) => format!("[{ip}]"),
        };
        let (kernel, port) = (self.kernel.clone(), address.port());
        let Some(egress) = self.kernel.egress.get().filter(|egress| egress.grants(&host, port)) else {
            return Ok(false);
        };
        let _buffers = self.charge(egress.bytes_per_connection())?;
        let stream = Stream::new(Handle::open(kernel.sockets(), Family::of(address.ip()), Kind::Stream, 0)?);
        {
            let mut table = socket.lock();
            if table[socket.id].state != State::Unconnected {
                return Err(Errno::EISCONN);
            }
            table.autobind(socket.id)?;
            table.await_server(socket.id, stream.0.id, address);
            table[socket.id].is_outbound = true;
        }
        let connection = Outbound { host, port, kernel, pid: self.pid, stream: stream.into(), _buffers };
        self.kernel.spawn(egress.clone().serve(connection)).detach();
        Ok(true)
    }
}
