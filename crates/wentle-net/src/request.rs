//! A guest's request, read from the arguments that it gave or the head that it sent.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use hyper::header::{CONTENT_LENGTH, HOST, HeaderName, HeaderValue, TRANSFER_ENCODING};
use hyper::http::request::Parts;
use hyper::http::uri::PathAndQuery;
use hyper::{HeaderMap, Method, Uri};
use wentle_abi::http::{CHUNKED, CONNECT_TIMEOUT, Failure, INSECURE, LENGTH, TIMEOUT};

use crate::origin::{Origin, Scheme};
use crate::{Error, Result};

/// Far more than any server accepts, and far fewer than make a `HeaderMap` panic.
const MAX_HEADERS: usize = 1000;

#[derive(Clone, Copy, Default)]
pub enum Body {
    #[default]
    Absent,
    Sized(u64),
    Chunked,
}

pub struct Request {
    pub method: Method,
    pub origin: Origin,
    /// The origin that the `Host` header names.
    pub addressee: Origin,
    pub target: PathAndQuery,
    pub headers: HeaderMap,
    pub body: Body,
    pub timeout: Option<Duration>,
    pub connect_timeout: Option<Duration>,
    pub insecure: bool,
}

fn bad(what: &str, text: &[u8]) -> Error {
    Error::new(Failure::Request, format!("bad {what}: {:?}", String::from_utf8_lossy(text)))
}

impl Request {
    pub fn parse(args: &[OsString]) -> Result<Self> {
        let args: Vec<_> = args.iter().map(|arg| arg.as_bytes()).collect();
        let (options, rest) = args.split_at(args.iter().take_while(|arg| arg.starts_with(b"--")).count());
        let [method, url, headers @ ..] = rest else {
            return Err(Error::new(Failure::Request, "a request needs a method and a URL"));
        };
        let (origin, target) = parse_url(url)?;
        let mut request =
            Self::new(Method::from_bytes(method).map_err(|_| bad("method", method))?, origin, target)?;
        for option in options {
            request.set_option(option).ok_or_else(|| bad("option", option))?;
        }
        if headers.len() > MAX_HEADERS {
            return Err(Error::new(Failure::Request, format!("more than {MAX_HEADERS} headers")));
        }
        for header in headers {
            request.add_line(header).ok_or_else(|| bad("header", header))?;
        }
        Ok(request)
    }

    /// A request that was sent on a connection to `origin`. `len` is that of its body, unless that is chunked.
    pub fn from_head(origin: Origin, insecure: bool, head: &Parts, len: Option<u64>) -> Result<Self> {
        if head.uri.authority().is_some() {
            let why = "a request must name a path; a proxy could lead anywhere, so none can be used";
            return Err(Error::new(Failure::Url, why));
        }
        let target = head.uri.path_and_query().cloned().unwrap_or(PathAndQuery::from_static("/"));
        let body = match len {
            Some(0) if !head.headers.contains_key(CONTENT_LENGTH) => Body::Absent,
            Some(len) => Body::Sized(len),
            None => Body::Chunked,
        };
        let mut request = Self { body, insecure, ..Self::new(head.method.clone(), origin, target)? };
        for (name, value) in &head.headers {
            request
                .add_header(name.clone(), value.as_bytes())
                .ok_or_else(|| bad("header", value.as_bytes()))?;
        }
        Ok(request)
    }

    /// Whether its method asks for its own headers back.
    pub fn is_echoed(&self) -> bool {
        ["TRACE", "TRACK"].iter().any(|method| self.method.as_str().eq_ignore_ascii_case(method))
    }

    pub fn into_http<B>(mut self, body: B) -> hyper::Request<B> {
        match self.body {
            Body::Absent => None,
            Body::Sized(len) => self.headers.insert(CONTENT_LENGTH, len.into()),
            Body::Chunked => self.headers.insert(TRANSFER_ENCODING, HeaderValue::from_static("chunked")),
        };
        let mut request = hyper::Request::new(body);
        *request.method_mut() = self.method;
        *request.uri_mut() = self.target.into();
        *request.headers_mut() = self.headers;
        request
    }

    fn new(method: Method, origin: Origin, target: PathAndQuery) -> Result<Self> {
        let authority = origin.authority();
        let mut request = Self {
            method,
            addressee: origin.clone(),
            origin,
            target,
            headers: HeaderMap::new(),
            body: Body::Absent,
            timeout: None,
            connect_timeout: None,
            insecure: false,
        };
        request.set_host(&authority).ok_or_else(|| bad("host", authority.as_bytes()))?;
        Ok(request)
    }

    fn set_option(&mut self, option: &[u8]) -> Option<()> {
        let option = str::from_utf8(option).ok()?;
        let (name, value) = option.split_at(option.find('=').map_or(option.len(), |equals| equals + 1));
        match name {
            LENGTH => self.body = Body::Sized(value.parse::<i64>().ok()?.try_into().ok()?),
            CHUNKED => self.body = Body::Chunked,
            TIMEOUT => self.timeout = Some(Duration::from_millis(value.parse().ok()?)),
            CONNECT_TIMEOUT => self.connect_timeout = Some(Duration::from_millis(value.parse().ok()?)),
            INSECURE => self.insecure = true,
            _ => return None,
        }
        Some(())
    }

    fn set_host(&mut self, authority: &str) -> Option<()> {
        self.addressee = Origin::new(self.origin.scheme, authority).ok()?;
        self.headers.insert(HOST, authority.parse().ok()?);
        Some(())
    }

    fn add_line(&mut self, line: &[u8]) -> Option<()> {
        let (name, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
        self.add_header(HeaderName::from_bytes(name).ok()?, value[1..].trim_ascii())
    }

    fn add_header(&mut self, name: HeaderName, value: &[u8]) -> Option<()> {
        match name {
            HOST => self.set_host(str::from_utf8(value).ok()?)?,
            // Framing is the host's, or a body could pass for a second request that nobody checked.
            CONTENT_LENGTH | TRANSFER_ENCODING => {}
            name => _ = self.headers.try_append(name, HeaderValue::from_bytes(value).ok()?).ok()?,
        }
        Some(())
    }
}

fn parse_url(url: &[u8]) -> Result<(Origin, PathAndQuery)> {
    let malformed = |why: &dyn std::fmt::Display| Error::new(Failure::Url, format!("URL rejected: {why}"));
    let parts = Uri::try_from(url).map_err(|error| malformed(&error))?.into_parts();
    let (Some(scheme), Some(authority), Some(target)) = (parts.scheme, parts.authority, parts.path_and_query)
    else {
        return Err(malformed(&"it is not absolute"));
    };
    let scheme = Scheme::parse(scheme.as_str()).map_err(|why| Error::new(Failure::Protocol, why))?;
    Ok((Origin::new(scheme, authority.as_str()).map_err(|why| malformed(&why))?, target))
}
