//! Origins, and the patterns that grant them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Host {
    /// In lower case, without a final dot.
    Name(String),
    Address(IpAddr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub scheme: Scheme,
    pub host: Host,
    pub port: u16,
}

/// `[SCHEME://]HOST[:PORT]`, where the host may be `*` or `*.DOMAIN`, and the port `*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    scheme: Option<Scheme>,
    hosts: Hosts,
    ports: Ports,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Any,
    /// The names that end with this, which starts with a dot.
    Below(String),
    One(Host),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ports {
    Any,
    Default,
    One(u16),
}

type Result<T> = std::result::Result<T, &'static str>;

impl Scheme {
    pub fn parse(text: &str) -> Result<Self> {
        [Self::Http, Self::Https]
            .into_iter()
            .find(|scheme| text.eq_ignore_ascii_case(scheme.name()))
            .ok_or("the scheme must be http or https")
    }

    fn name(self) -> &'static str {
        if self == Self::Https { "https" } else { "http" }
    }

    fn default_port(self) -> u16 {
        if self == Self::Https { 443 } else { 80 }
    }
}

impl Host {
    pub fn address(&self) -> Option<IpAddr> {
        if let Self::Address(address) = self { Some(*address) } else { None }
    }

    /// Whether it is a way for a machine to name itself. `wentle` is every sandbox's host name.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Name(name) => matches!(&**name, "localhost" | "wentle") || name.ends_with(".localhost"),
            Self::Address(address) => address.is_loopback() || address.is_unspecified(),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        if let Some(inner) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let address: Ipv6Addr = inner.parse().map_err(|_| "the IPv6 address is malformed")?;
            return Ok(Self::Address(address.to_canonical()));
        }
        let name = text.strip_suffix('.').unwrap_or(text);
        if let Ok(address) = name.parse() {
            return Ok(Self::Address(IpAddr::V4(address)));
        }
        let is_label = |label: &str| {
            !label.is_empty()
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        if name.len() > 253 || !name.split('.').all(is_label) {
            return Err("the host must be an ASCII name, an IPv4 address, or an IPv6 address in brackets");
        }
        Ok(Self::Name(name.to_ascii_lowercase()))
    }
}

fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, Some(port)),
        _ => (authority, None),
    }
}

fn parse_port(text: &str) -> Result<u16> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|port| is_plain && *port != 0).ok_or("the port must be from 1 to 65535")
}

impl Origin {
    pub fn new(scheme: Scheme, authority: &str) -> Result<Self> {
        let (host, port) = split_port(authority);
        Ok(Self {
            scheme,
            host: Host::parse(host)?,
            port: port.map_or(Ok(scheme.default_port()), parse_port)?,
        })
    }

    /// The same scheme and port, at an address.
    pub fn at(&self, address: IpAddr) -> Self {
        Self { host: Host::Address(address.to_canonical()), ..*self }
    }

    /// What a `Host` header says.
    pub fn authority(&self) -> String {
        match self.port {
            port if port == self.scheme.default_port() => self.host.to_string(),
            port => format!("{}:{port}", self.host),
        }
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, authority) = match text.split_once("://") {
            Some((scheme, rest)) => (Some(Scheme::parse(scheme)?), rest),
            None => (None, text),
        };
        let authority = authority.strip_suffix('/').unwrap_or(authority);
        if authority.contains(['/', '?', '#', '@']) {
            return Err("an origin has no path, query or user");
        }
        let (host, port) = split_port(authority);
        let hosts = match host.strip_prefix("*.").map(Host::parse).transpose()? {
            Some(Host::Name(domain)) => Hosts::Below(format!(".{domain}")),
            Some(Host::Address(_)) => return Err("only a name can follow `*.`"),
            None if host == "*" => Hosts::Any,
            None => Hosts::One(Host::parse(host)?),
        };
        let ports = match port {
            Some("*") => Ports::Any,
            Some(port) => Ports::One(parse_port(port)?),
            None => Ports::Default,
        };
        Ok(Self { scheme, hosts, ports })
    }

    pub fn matches_host(&self, host: &Host) -> bool {
        match (&self.hosts, host) {
            (Hosts::Any, _) => true,
            (Hosts::Below(domain), Host::Name(name)) => name.ends_with(domain),
            (Hosts::Below(_), Host::Address(_)) => false,
            (Hosts::One(granted), host) => granted == host,
        }
    }

    pub fn matches(&self, origin: &Origin) -> bool {
        let port_matches = match self.ports {
            Ports::Any => true,
            Ports::Default => origin.port == origin.scheme.default_port(),
            Ports::One(port) => origin.port == port,
        };
        self.matches_host(&origin.host)
            && port_matches
            && self.scheme.is_none_or(|scheme| scheme == origin.scheme)
    }

    /// Whether it spells its host out.
    pub fn has_one_host(&self) -> bool {
        matches!(self.hosts, Hosts::One(_))
    }

    /// The origin that it stands for, if there is only one.
    pub fn only_origin(self) -> Option<Origin> {
        let (scheme, Hosts::One(host)) = (self.scheme?, self.hosts) else { return None };
        match self.ports {
            Ports::Any => None,
            Ports::Default => Some(Origin { scheme, host, port: scheme.default_port() }),
            Ports::One(port) => Some(Origin { scheme, host, port }),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Address(IpAddr::V4(address)) => write!(f, "{address}"),
            Self::Address(IpAddr::V6(address)) => write!(f, "[{address}]"),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}", self.scheme.name(), self.authority())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(scheme) = self.scheme {
            write!(f, "{}://", scheme.name())?;
        }
        match &self.hosts {
            Hosts::Any => f.write_str("*"),
            Hosts::Below(domain) => write!(f, "*{domain}"),
            Hosts::One(host) => write!(f, "{host}"),
        }?;
        match self.ports {
            Ports::Any => f.write_str(":*"),
            Ports::Default => Ok(()),
            Ports::One(port) => write!(f, ":{port}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    fn grants(pattern: &str, origin: &str) -> bool {
        Pattern::parse(pattern).unwrap().matches(&Pattern::parse(origin).unwrap().only_origin().unwrap())
    }

    #[test]
    fn a_pattern_grants_what_it_names() {
        for (pattern, origin) in [
            ("https://a.test", "HTTPS://A.test.:443/"),
            ("a.test", "http://a.test"),
            ("a.test", "https://a.test"),
            ("a.test:8443", "https://a.test:8443"),
            ("*.a.test", "https://x.y.a.test"),
            ("http://127.0.0.1:*", "http://[::ffff:127.0.0.1]:9"),
            ("[::1]:80", "http://[0::1]"),
            ("*", "https://a.test"),
        ] {
            assert!(grants(pattern, origin), "{pattern} {origin}");
            assert_eq!(Pattern::parse(pattern).unwrap().to_string(), pattern);
        }
    }

    #[test]
    fn and_nothing_beside_it() {
        for (pattern, origin) in [
            ("https://a.test", "http://a.test"),
            ("https://a.test", "https://a.test:444"),
            ("a.test", "http://a.test:443"),
            ("a.test", "https://x.a.test"),
            ("a.test", "https://a.test.b.test"),
            ("*.a.test", "https://a.test"),
            ("*.a.test", "https://xa.test"),
            ("*", "https://a.test:22"),
        ] {
            assert!(!grants(pattern, origin), "{pattern} {origin}");
        }
    }

    #[test]
    fn what_is_no_origin_is_refused() {
        for text in [
            "",
            "ftp://a.test",
            "a.test/v1",
            "u@a.test",
            "a.test:0",
            "a.test:+80",
            "::1",
            "a*.test",
            "é.test",
        ] {
            assert!(Pattern::parse(text).is_err(), "{text}");
        }
    }
}
