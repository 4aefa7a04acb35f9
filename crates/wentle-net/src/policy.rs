//! What was granted, and the decisions that follow from it.

use std::net::IpAddr;
use std::sync::Arc;
use std::{fmt, io};

use futures::future::BoxFuture;
use hyper::Method;
use hyper::header::{CONTENT_LENGTH, HOST, HeaderName, HeaderValue, TRANSFER_ENCODING};
use wentle_abi::http::Failure;

use crate::origin::{Host, Origin, Pattern, Scheme};
use crate::request::Request;
use crate::{Error, Proxies, Result, address};

/// The addresses of a name, when they are known.
pub type Lookup = BoxFuture<'static, io::Result<Vec<IpAddr>>>;

/// The origins that guests may reach, and the headers that the host adds for them.
#[derive(Clone, Default)]
pub struct Policy {
    allowed: Vec<Pattern>,
    secrets: Vec<(Origin, HeaderName, HeaderValue)>,
    pub(crate) proxies: Proxies,
    pub(crate) resolver: Option<Arc<dyn Fn(String) -> Lookup + Send + Sync>>,
}

/// A grant that makes no sense. It never quotes a secret.
#[derive(Debug, thiserror::Error)]
#[error("{text:?}: {reason}")]
pub struct GrantError {
    pub(crate) text: String,
    pub(crate) reason: &'static str,
}

/// What a connection leads to, which is all that the grants decide on.
#[derive(Clone)]
pub(crate) struct Route {
    pub origin: Origin,
    /// The server's address, once it is known. A proxy that is given a name keeps it to itself.
    pub address: Option<IpAddr>,
}

impl Policy {
    /// Grants the origins that match `[SCHEME://]HOST[:PORT]`.
    pub fn allow(&mut self, pattern: &str) -> std::result::Result<(), GrantError> {
        let parsed = parse(pattern)?;
        if !self.allowed.contains(&parsed) {
            self.allowed.push(parsed);
        }
        Ok(())
    }

    /// Undoes [`Self::allow`].
    pub fn revoke(&mut self, pattern: &str) -> std::result::Result<(), GrantError> {
        let parsed = parse(pattern)?;
        let index = self.allowed.iter().position(|granted| *granted == parsed);
        self.allowed
            .remove(index.ok_or(GrantError { text: pattern.into(), reason: "there is no such grant" })?);
        Ok(())
    }

    /// The patterns that are granted.
    pub fn allowed(&self) -> Vec<String> {
        self.allowed.iter().map(Pattern::to_string).collect()
    }

    /// Adds a header to each request to one origin, in place of any that the guest sent under that name.
    pub fn add_secret(
        &mut self,
        origin: &str,
        name: &str,
        value: &str,
    ) -> std::result::Result<(), GrantError> {
        let blame = |text: &str, reason| GrantError { text: text.into(), reason };
        let parsed = parse(origin)?.only_origin();
        let parsed =
            parsed.ok_or_else(|| blame(origin, "a secret needs one origin, with a scheme and no `*`"))?;
        let header =
            name.parse().ok().filter(|name| ![HOST, CONTENT_LENGTH, TRANSFER_ENCODING].contains(name));
        let header = header
            .ok_or_else(|| blame(origin, "the secret's name is not that of a header that can be set"))?;
        let mut value = HeaderValue::from_bytes(value.as_bytes())
            .map_err(|_| blame(name, "the secret's value has a line break or another control character"))?;
        value.set_sensitive(true);
        self.secrets.push((parsed, header, value));
        Ok(())
    }

    /// Replaces the system's resolver.
    pub fn set_resolver(&mut self, resolver: impl Fn(String) -> Lookup + Send + Sync + 'static) {
        self.resolver = Some(Arc::new(resolver));
    }

    /// Replaces the proxies that the host's variables name.
    pub fn set_proxies(&mut self, proxies: Proxies) {
        self.proxies = proxies;
    }

    /// Refuses a request, or adds its secrets.
    pub(crate) fn admit(&self, request: &mut Request) -> Result<()> {
        self.check_request(request)?;
        for (_, name, value) in self.secrets.iter().filter(|(owner, ..)| *owner == request.origin) {
            request.headers.insert(name, value.clone());
        }
        Ok(())
    }

    /// This comes before a request's name is looked up, which would tell the name's owner whatever the guest had put in it.
    pub(crate) fn check_request(&self, request: &Request) -> Result<()> {
        let origin = &request.origin;
        self.check_origin(origin)?;
        // One address often serves many names, and `Host` picks among them.
        self.check_origin(&request.addressee)?;
        if request.method == Method::CONNECT {
            return Err(refusal("CONNECT is not allowed, since a tunnel could lead anywhere"));
        }
        if self.secrets.iter().any(|(owner, ..)| owner == origin) {
            let danger = match request {
                _ if request.is_echoed() => Some("a request that is echoed"),
                _ if request.insecure => Some("an unverified certificate"),
                _ if request.addressee != *origin => Some("another Host header"),
                _ => None,
            };
            if let Some(danger) = danger {
                return Err(refusal(format!("{origin} is sent secret headers, which {danger} could expose")));
            }
        }
        Ok(())
    }

    pub(crate) fn check_route(&self, Route { origin, address }: &Route) -> Result<()> {
        self.check_origin(origin)?;
        self.reachable(origin, Vec::from_iter(*address)).map(drop)
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        Host::parse(name).is_ok_and(|host| self.allowed.iter().any(|pattern| pattern.matches_host(&host)))
    }

    /// The origins that are granted at a port of a host.
    pub(crate) fn granted_origins(&self, host: &Host, port: u16) -> impl Iterator<Item = Origin> {
        let origins = [Scheme::Https, Scheme::Http].map(|scheme| Origin { scheme, host: host.clone(), port });
        origins.into_iter().filter(|origin| self.check_origin(origin).is_ok())
    }

    pub(crate) fn check_origin(&self, origin: &Origin) -> Result<()> {
        let is_allowed = match origin.host {
            Host::Address(address) if !address::is_public(address) => self.names(origin),
            _ => self.allowed.iter().any(|pattern| pattern.matches(origin)),
        };
        let refuse = || match self.allowed[..] {
            [] => refusal(format!("the network is off; --allow-net {origin} would allow this")),
            _ => refusal(format!(
                "{origin} is not granted to this sandbox; --allow-net {origin} would allow it"
            )),
        };
        is_allowed.then_some(()).ok_or_else(refuse)
    }

    /// Whether a grant spells this origin's host out. No wildcard stands for a private address.
    pub(crate) fn names(&self, origin: &Origin) -> bool {
        self.allowed.iter().any(|pattern| pattern.has_one_host() && pattern.matches(origin))
    }

    /// Those of an origin's addresses that may be dialled.
    pub(crate) fn reachable(&self, origin: &Origin, addresses: Vec<IpAddr>) -> Result<Vec<IpAddr>> {
        let (reachable, refused): (Vec<_>, Vec<_>) =
            addresses.into_iter().partition(|it| address::is_public(*it) || self.names(&origin.at(*it)));
        // Of `localhost`'s two addresses, more servers listen on the older one.
        match refused.into_iter().min_by_key(IpAddr::is_ipv6) {
            Some(private) if reachable.is_empty() => Err(refusal(format!(
                "{} resolves to the private address {private}; --allow-net {} would allow it",
                origin.host,
                origin.at(private),
            ))),
            _ => Ok(reachable),
        }
    }
}

fn parse(pattern: &str) -> std::result::Result<Pattern, GrantError> {
    Pattern::parse(pattern).map_err(|reason| GrantError { text: pattern.into(), reason })
}

pub(crate) fn refusal(message: impl fmt::Display) -> Error {
    Error::new(Failure::Connect, message)
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Policy").field("allowed", &self.allowed).finish_non_exhaustive()
    }
}
