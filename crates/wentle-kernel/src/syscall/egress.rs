//! The calls that name granted hosts and connect to them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use wentle_abi::Errno;

use crate::Result;
use crate::process::Process;
use crate::socket::{Handle, Outbound, source};

/// What a name costs the host, roughly and generously.
const HOST_BYTES: u64 = 512;

impl Process {
    /// The address of a granted host. `ENOENT` for any other.
    pub fn resolve_host(&self, name: &[u8]) -> Result<Ipv4Addr> {
        let name = str::from_utf8(name).map_err(|_| Errno::ENOENT)?;
        let name = Arc::<str>::from(name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase());
        if !self.kernel.egress().is_some_and(|egress| egress.knows(&name)) {
            return Err(Errno::ENOENT);
        }
        let charge = self.charge(HOST_BYTES)?;
        self.kernel.sockets().lock().address_of(name, charge)
    }

    /// The name that [`Self::resolve_host`] gave this address.
    pub fn host_name(&self, address: Ipv4Addr) -> Option<Arc<str>> {
        self.kernel.sockets.get()?.lock().host_at(address)
    }

    /// Starts to connect a TCP socket through the host, if `address` is granted.
    pub(super) fn connect_out(&self, socket: &Handle, address: SocketAddr) -> Result<bool> {
        let address = source(address, address.ip());
        let host = match address.ip() {
            IpAddr::V4(ip) => self.host_name(ip).map_or_else(|| ip.to_string(), |name| name.to_string()),
            IpAddr::V6(ip) => format!("[{ip}]"),
        };
        let (kernel, port) = (&self.kernel, address.port());
        let Some(egress) = kernel.egress().filter(|egress| egress.grants(&host, port)) else {
            return Ok(false);
        };
        let _buffers = self.charge(egress.bytes_per_connection())?;
        let stream = socket.connect_to_host(address)?.into();
        let connection = Outbound { host, port, sandbox: kernel.id, pid: self.pid, stream, _buffers };
        kernel.spawn(egress.clone().serve(connection)).detach();
        Ok(true)
    }
}
