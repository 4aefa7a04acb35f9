//! Narrowing what the operator has granted. Nothing here can widen it.

use std::net::IpAddr;

use wentle::{Network, Sandbox};

use super::record::Record;
use crate::service::error::{Error, ErrorKind, Result};
use crate::service::storage::LoadedSandbox;

/// What the operator allows a sandbox.
#[derive(Clone)]
pub struct Grants {
    pub memory: u64,
    pub disk: u64,
    network: Network,
}

impl Grants {
    pub fn of(sample: &Sandbox) -> Self {
        Self { memory: sample.memory_limit(), disk: sample.disk_limit(), network: sample.network() }
    }

    /// Refuses a record that asks for what is not granted.
    pub(super) fn check(&self, record: &Record) -> Result<()> {
        let refuse = |message: String| Err(Error::new(ErrorKind::PermissionDenied, message));
        if record.memory.is_some_and(|bytes| bytes > self.memory) {
            return refuse(format!(
                "The server's --memory allows a sandbox at most {} MiB",
                self.memory >> 20
            ));
        }
        let granted = self.network.allowed();
        for host in record.hosts.iter().flatten() {
            if !granted.iter().any(|grant| intersect(grant, host).is_some()) {
                return refuse(format!("{host} is not granted by the server's --allow-net"));
            }
        }
        self.network(record).map(drop).map_err(Error::from)
    }

    /// Gives a sandbox that has no processes the limits and the network that its record leaves it.
    pub(super) fn narrow(&self, record: &Record, mut loaded: LoadedSandbox) -> wentle::Result<LoadedSandbox> {
        let memory = self.memory_of(record);
        if loaded.sandbox.memory_limit() != memory {
            loaded = loaded.fork_with_memory(memory);
        }
        loaded.sandbox.set_network(self.network(record)?);
        Ok(loaded)
    }

    pub fn memory_of(&self, record: &Record) -> u64 {
        record.memory.map_or(self.memory, |bytes| bytes.min(self.memory))
    }

    pub(super) fn network(&self, record: &Record) -> wentle::Result<Network> {
        let Some(hosts) = &record.hosts else { return Ok(self.network.clone()) };
        let granted = self.network.allowed();
        let mut network = self.network.clone();
        while let Some(grant) = network.allowed().pop() {
            network = network.revoke(&grant)?;
        }
        let mut common =
            granted.iter().flat_map(|grant| hosts.iter().filter_map(|host| intersect(grant, host)));
        common.try_fold(network, |network, grant| network.allow(&grant))
    }
}

/// The part of a grant, `[SCHEME://]HOSTS[:PORT]`, that is about `wanted`: a name, `*.DOMAIN` or an address.
fn intersect(grant: &str, wanted: &str) -> Option<String> {
    let (scheme, authority) = grant.split_at(grant.find("://").map_or(0, |at| at + "://".len()));
    let port_start = authority.rfind(':').filter(|at| !authority[*at..].contains(']'));
    let (hosts, port) = authority.split_at(port_start.unwrap_or(authority.len()));
    let wanted = wanted.trim_end_matches('.').to_ascii_lowercase();
    match () {
        () if hosts.trim_matches(['[', ']']) == wanted || covers(&wanted, hosts) => Some(grant.into()),
        () if covers(hosts, &wanted) => Some(format!("{scheme}{wanted}{port}")),
        () => None,
    }
}

/// Whether a wildcard stands for a name, or for a narrower wildcard. None stands for an address here, since to spell
/// out a private one would grant more than the wildcard does.
fn covers(wildcard: &str, names: &str) -> bool {
    let is_name = names.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"*.-_".contains(&byte))
        && names.parse::<IpAddr>().is_err();
    is_name && wildcard.strip_prefix('*').is_some_and(|domain| names.ends_with(domain))
}

#[cfg(test)]
mod tests {
    use super::intersect;

    #[test]
    fn an_intersection_is_never_more_than_the_grant() {
        for (grant, wanted, expected) in [
            ("*", "Example.com.", Some("example.com")),
            ("https://*.example.com:8443", "a.example.com", Some("https://a.example.com:8443")),
            ("*.example.com", "*.a.example.com", Some("*.a.example.com")),
            ("https://a.example.com", "*.example.com", Some("https://a.example.com")),
            ("http://127.0.0.1:80", "127.0.0.1", Some("http://127.0.0.1:80")),
            ("[::1]", "::1", Some("[::1]")),
            ("*.example.com", "example.com", None),
            ("*.example.com", "badexample.com", None),
            ("*", "10.0.0.1", None),
            ("*", "10.0.0.1.", None),
            ("*", "[::1]", None),
            ("*", "example.com:22", None),
            ("*", "http://example.com", None),
        ] {
            assert_eq!(intersect(grant, wanted).as_deref(), expected, "{grant} and {wanted}");
        }
    }
}
