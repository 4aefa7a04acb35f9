//! The way out: TCP connections whose other end is the host.
//!
//! No name is looked up here. One that is granted gets a made-up address, by which a connection tells the host what it is for.

use std::any::Any;
use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::socket::{Family, Kind, State};

use super::{Handle, Stream, Table};
use crate::limits::Charge;
use crate::{Pid, Result};

/// The made-up addresses are in 198.18.0.0/15, which is set aside for tests and leads nowhere.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
const MAX_HOSTS: usize = (1 << 17) - 2;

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
    /// The id of the sandbox that it comes from.
    pub sandbox: u64,
    /// The process that started it.
    pub pid: Pid,
    /// The host's end.
    pub stream: Arc<Stream>,
    pub(crate) _buffers: Charge,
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

impl Table {
    /// The address that stands for a host. `charge` is kept if the name is new.
    pub fn address_of(&mut self, name: Arc<str>, charge: Charge) -> Result<Ipv4Addr> {
        let Hosts { names, indexes } = &mut self.hosts;
        if names.len() == MAX_HOSTS && !indexes.contains_key(&name) {
            return Err(Errno::ENOBUFS);
        }
        let index = *indexes.entry(name.clone()).or_insert_with(|| {
            names.push((name, charge));
            names.len() - 1
        });
        Ok((FIRST_ADDRESS + index as u32).into())
    }

    pub fn host_at(&self, address: Ipv4Addr) -> Option<Arc<str>> {
        let index = address.to_bits().checked_sub(FIRST_ADDRESS)? as usize;
        self.hosts.names.get(index).map(|(name, _)| name.clone())
    }
}

impl Handle {
    /// Starts to connect to the host, which stands in for `address`, and returns the host's end.
    pub fn connect_to_host(&self, address: SocketAddr) -> Result<Stream> {
        let stream = Stream::new(Self::open(&self.table, Family::of(address.ip()), Kind::Stream, 0)?);
        let mut table = self.lock();
        if table[self.id].state != State::Unconnected {
            return Err(Errno::EISCONN);
        }
        table.autobind(self.id)?;
        table.await_server(self.id, stream.0.id, address);
        table[self.id].is_outbound = true;
        Ok(stream)
    }
}
