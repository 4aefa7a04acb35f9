//! URLs, read as leniently as curl reads them. A browser's parser would rewrite what users expect to be sent as typed.

use std::fmt::{self, Write};

use crate::{Failed, Failure, Outcome};

/// An address for HTTP or HTTPS.
#[derive(Clone)]
pub struct Url {
    /// In lower case.
    pub scheme: String,
    /// `USER:PASSWORD`, decoded.
    pub login: Option<Vec<u8>>,
    /// `HOST[:PORT]`.
    pub authority: String,
    /// It starts with a slash.
    pub path: String,
    /// What follows the `?`.
    pub query: Option<String>,
}

fn malformed() -> Failed {
    Failed::new(Failure::Url as u8, "URL using bad/illegal format or missing URL")
}

impl Url {
    /// Without a scheme it is `http`.
    pub fn parse(text: &[u8], keep_dots: bool) -> Outcome<Self> {
        if text.iter().any(|byte| *byte == b' ' || byte.is_ascii_control()) {
            return Err(malformed());
        }
        let text = escape(text);
        let (scheme, rest) = split_scheme(&text).unwrap_or(("http", &text));
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (login, authority) = match authority.rsplit_once('@') {
            Some((login, host)) if login.contains(':') => (Some(decode(login)), host),
            Some((user, host)) => (Some(decode(&format!("{user}:"))), host),
            None => (None, authority),
        };
        let scheme = scheme.to_ascii_lowercase();
        if !matches!(&*scheme, "http" | "https") {
            return Err(Failed::new(Failure::Protocol as u8, format!("Protocol \"{scheme}\" not supported")));
        }
        let (path, query) = split_query(rest);
        let path = if keep_dots && !path.is_empty() { path.into() } else { without_dots(path) };
        let url = Self { scheme, login, authority: authority.trim_end_matches(':').into(), path, query };
        if url.authority.is_empty() || url.port().is_none() { Err(malformed()) } else { Ok(url) }
    }

    /// Where a `Location` header leads from here.
    pub fn join(&self, location: &[u8]) -> Outcome<Self> {
        let location = escape(location);
        if split_scheme(&location).is_some() {
            return Self::parse(location.as_bytes(), false);
        }
        if location.starts_with("//") {
            return Self::parse(format!("{}:{location}", self.scheme).as_bytes(), false);
        }
        let (path, query) = match split_query(&location) {
            ("", query) => (self.path.clone(), query.or_else(|| self.query.clone())),
            (path, query) if path.starts_with('/') => (without_dots(path), query),
            (path, query) => {
                let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
                (without_dots(&format!("{folder}/{path}")), query)
            }
        };
        Ok(Self { path, query, ..self.clone() })
    }

    /// Adds `more` to the query, after an `&`.
    pub fn add_query(&mut self, more: &[u8]) {
        let before = self.query.take().filter(|query| !query.is_empty()).map(|query| query + "&");
        self.query = Some(before.unwrap_or_default() + &escape(more));
    }

    /// The host, without the port.
    pub fn host(&self) -> &str {
        self.host_and_port().0
    }

    fn host_and_port(&self) -> (&str, Option<&str>) {
        match self.authority.rsplit_once(':') {
            Some((host, port)) if !port.contains(']') => (host, Some(port)),
            _ => (&self.authority, None),
        }
    }

    fn port(&self) -> Option<u16> {
        self.host_and_port()
            .1
            .map_or(Some(if self.scheme == "https" { 443 } else { 80 }), |port| port.parse().ok())
    }

    /// Whether the two have the same scheme, host and port.
    pub fn has_origin_of(&self, other: &Self) -> bool {
        self.scheme == other.scheme
            && self.host().eq_ignore_ascii_case(other.host())
            && self.port() == other.port()
    }

    /// `SCHEME://HOST[:PORT]`.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.authority)
    }

    /// The path and the query.
    pub fn target(&self) -> String {
        self.query.as_ref().map_or_else(|| self.path.clone(), |query| format!("{}?{query}", self.path))
    }

    /// The path's last part, which is what `-O` writes to.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Without the login.
impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.target())
    }
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let is_scheme =
        |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    text.split_once("://").filter(|(scheme, _)| is_scheme(scheme))
}

/// The path and the query. The fragment is never sent.
fn split_query(text: &str) -> (&str, Option<String>) {
    let text = text.split('#').next().unwrap_or_default();
    text.split_once('?').map_or((text, None), |(path, query)| (path, Some(query.into())))
}

fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for part in path.split('/').skip(1) {
        match part {
            ".." => drop(kept.pop()),
            "." => {}
            name => kept.push(name),
        }
    }
    kept.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    format!("/{}", kept.join("/"))
}

fn percent_encode(bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> String {
    let mut text = String::new();
    for &byte in bytes {
        _ = if is_plain(byte) { text.write_char(byte.into()) } else { write!(text, "%{byte:02X}") };
    }
    text
}

/// Encodes only what no request line can carry.
fn escape(bytes: &[u8]) -> String {
    percent_encode(bytes, |byte| byte.is_ascii_graphic() && !b"\"<>`".contains(&byte))
}

/// Encodes all but letters, digits and `-._~`.
pub fn encode_component(bytes: &[u8]) -> String {
    percent_encode(bytes, |byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

/// Undoes percent-encoding. A `%` that starts none stays.
pub fn decode(text: &str) -> Vec<u8> {
    let mut parts = text.split('%');
    let mut bytes: Vec<u8> = parts.next().unwrap_or_default().into();
    for part in parts {
        match part
            .get(..2)
            .filter(|hex| !hex.starts_with('+'))
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    bytes
}
