//! The cookies that servers set, after RFC 6265, and the file in Netscape's format that keeps them.

use std::cmp::Reverse;
use std::net::IpAddr;

use host_http::Head;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::url::Url;

/// Other programs recognise the file by this.
const FIRST_LINE: &str = "# Netscape HTTP Cookie File";
const HTTP_ONLY: &str = "#HttpOnly_";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Oldest first.
#[derive(Default)]
pub struct Jar(Vec<Cookie>);

/// Each character of its text stands for one byte, so that any encoding passes through.
#[derive(Default)]
struct Cookie {
    /// Empty for any host.
    domain: String,
    has_subdomains: bool,
    path: String,
    is_secure: bool,
    is_http_only: bool,
    /// Seconds since 1970, or 0 for the end of the session.
    expires: i64,
    name: String,
    value: String,
}

impl Jar {
    /// Adds the cookies in a file, which may also be one of headers.
    pub fn load(&mut self, file: &[u8], keeps_session: bool) {
        for line in text(file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file)).lines() {
            let cookie = match line.split_once(':') {
                Some((name, value)) if name.eq_ignore_ascii_case("set-cookie") => {
                    Cookie::from_header(value, None)
                }
                _ => Cookie::from_line(line),
            };
            cookie.into_iter().filter(|it| keeps_session || it.expires != 0).for_each(|it| self.add(it));
        }
    }

    /// Adds the cookies that a response from `url` sets.
    pub fn receive(&mut self, url: &Url, head: &Head) {
        for (_, value) in head.headers().filter(|(name, _)| name.eq_ignore_ascii_case(b"set-cookie")) {
            Cookie::from_header(&text(value), Some(url)).into_iter().for_each(|cookie| self.add(cookie));
        }
    }

    /// `NAME=VALUE` for each cookie that goes to `url`, the most specific first.
    pub fn for_url(&self, url: &Url) -> Vec<Vec<u8>> {
        let mut sent = Vec::from_iter(self.live().filter(|cookie| cookie.goes_to(url)));
        sent.sort_by_key(|it| Reverse((it.path.len(), it.domain.len(), it.name.len())));
        sent.iter().map(|it| bytes(&format!("{}={}", it.name, it.value))).collect()
    }

    pub fn to_file(&self) -> Vec<u8> {
        let lines = self.live().filter(|cookie| !cookie.domain.is_empty()).map(Cookie::line);
        bytes(&format!("{FIRST_LINE}\n\n{}", lines.collect::<String>()))
    }

    /// Newest first.
    fn live(&self) -> impl Iterator<Item = &Cookie> {
        let now = Timestamp::now().as_second();
        self.0.iter().rev().filter(move |cookie| cookie.expires == 0 || cookie.expires > now)
    }

    fn add(&mut self, new: Cookie) {
        match self
            .0
            .iter_mut()
            .find(|old| (&old.name, &old.domain, &old.path) == (&new.name, &new.domain, &new.path))
        {
            Some(old) => *old = new,
            None => self.0.push(new),
        }
    }
}

impl Cookie {
    fn from_line(line: &str) -> Option<Self> {
        let (is_http_only, line) = line.strip_prefix(HTTP_ONLY).map_or((false, line), |rest| (true, rest));
        let fields = Vec::from_iter(line.split('\t'));
        let [domain, has_subdomains, path, is_secure, expires, name, ref value @ ..] = fields[..] else {
            return None;
        };
        (!domain.starts_with('#')).then_some(Self {
            domain: domain.trim_start_matches('.').to_ascii_lowercase(),
            has_subdomains: has_subdomains.eq_ignore_ascii_case("true"),
            path: path.into(),
            is_secure: is_secure.eq_ignore_ascii_case("true"),
            is_http_only,
            expires: expires.parse().ok()?,
            name: name.into(),
            value: value.concat(),
        })
    }

    /// `None` if it is malformed, or if `sender` may not set it.
    fn from_header(header: &str, sender: Option<&Url>) -> Option<Self> {
        let mut parts = header.split(';');
        let (name, value) =
            parts.next()?.split_once('=').map(|(name, value)| (name.trim_ascii(), value.trim_ascii()))?;
        let folder = sender.and_then(|url| url.path.rfind('/').map(|slash| &url.path[..=slash]));
        let mut cookie = Self {
            domain: sender.map(host).unwrap_or_default(),
            path: folder.unwrap_or("/").into(),
            name: name.into(),
            value: value.into(),
            ..Self::default()
        };
        let mut max_age = None;
        for part in parts {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            match (&*key.trim_ascii().to_ascii_lowercase(), value.trim_ascii().trim_matches('"')) {
                ("domain", domain) if !domain.is_empty() => {
                    cookie.domain = domain.trim_start_matches('.').to_ascii_lowercase();
                    cookie.has_subdomains = domain.parse::<IpAddr>().is_err();
                }
                ("path", path) if path.starts_with('/') => cookie.path = path.into(),
                ("expires", date) => cookie.expires = parse_date(date).map_or(0, |time| time.max(1)),
                ("max-age", seconds) => max_age = seconds.parse().ok(),
                ("secure", _) => cookie.is_secure = true,
                ("httponly", _) => cookie.is_http_only = true,
                _ => {}
            }
        }
        if let Some(seconds) = max_age {
            cookie.expires = Timestamp::now().as_second().saturating_add(seconds).max(1);
        }
        let may_set = |url: &Url| {
            cookie.is_for_origin(url) && (cookie.domain.contains('.') || cookie.domain == host(url))
        };
        let fits_a_line = !name.is_empty()
            && ![name, value, &cookie.path].concat().contains(|it: char| it.is_ascii_control());
        (fits_a_line && sender.is_none_or(may_set)).then_some(cookie)
    }

    fn is_for_origin(&self, url: &Url) -> bool {
        let host = host(url);
        let is_below = host.strip_suffix(&self.domain).is_some_and(|rest| rest.ends_with('.'))
            && host.parse::<IpAddr>().is_err();
        let is_private = url.scheme == "https" || matches!(&*host, "localhost" | "127.0.0.1" | "::1");
        (self.domain.is_empty() || host == self.domain || self.has_subdomains && is_below)
            && (is_private || !self.is_secure)
    }

    fn goes_to(&self, url: &Url) -> bool {
        let rest = url.path.strip_prefix(self.path.trim_end_matches('/'));
        self.is_for_origin(url) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn line(&self) -> String {
        let Self { domain, path, expires, name, value, .. } = self;
        let [has_subdomains, is_secure] =
            [self.has_subdomains, self.is_secure].map(|it| if it { "TRUE" } else { "FALSE" });
        let (mark, dot) =
            (if self.is_http_only { HTTP_ONLY } else { "" }, if self.has_subdomains { "." } else { "" });
        format!("{mark}{dot}{domain}\t{has_subdomains}\t{path}\t{is_secure}\t{expires}\t{name}\t{value}\n")
    }
}

fn host(url: &Url) -> String {
    url.host().trim_matches(['[', ']']).to_ascii_lowercase()
}

fn text(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn bytes(text: &str) -> Vec<u8> {
    text.chars().map(|it| it as u8).collect()
}

/// Servers write dates in many ways, so this picks the parts out wherever they are. The day comes before the year.
fn parse_date(date: &str) -> Option<i64> {
    let date = date.to_ascii_lowercase();
    let words = || date.split(|it: char| !it.is_ascii_alphanumeric() && it != ':');
    let month = words().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)))?;
    let time = words()
        .find(|word| word.contains(':'))?
        .split(':')
        .map(|part| part.parse().ok())
        .collect::<Option<Vec<i8>>>()?;
    let mut numbers = words().filter_map(|word| word.parse::<i16>().ok());
    let (day, year) = (numbers.next()?.try_into().ok()?, numbers.next()?);
    let year = match year {
        ..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    };
    let [hour, minute, second] = time[..] else { return None };
    let civil = DateTime::new(year, month as i8 + 1, day, hour, minute, second, 0).ok()?;
    Some(Offset::UTC.to_timestamp(civil).unwrap_or(Timestamp::MAX).as_second())
}
