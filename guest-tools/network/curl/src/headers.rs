//! The headers of a request: curl's own, and the user's, which replace them.

use host_http::basic_authorization;

use crate::body::Body;
use crate::options::Config;
use crate::url::Url;
use crate::{VERSION, split_once};

/// One hop of a transfer.
pub struct Hop<'a> {
    pub method: &'a [u8],
    pub url: Url,
    pub body: Option<&'a Body>,
    /// Whether it is at the origin that the user named, so that credentials were meant for it.
    pub is_at_home: bool,
    /// Those from the jar.
    pub cookies: Vec<Vec<u8>>,
}

/// Each header, as `Name: value`.
pub fn for_hop(config: &Config, hop: &Hop) -> Vec<Vec<u8>> {
    let is_trusted = hop.is_at_home || config.trust_redirects;
    let is_meant_for_it = |name: &[u8]| match &*name.to_ascii_lowercase() {
        b"host" => hop.is_at_home,
        b"authorization" | b"cookie" => is_trusted,
        _ => true,
    };
    let given: Vec<_> = config
        .headers
        .iter()
        .filter_map(|line| parse(line))
        .filter(|(name, _)| is_meant_for_it(name))
        .collect();
    let given_value = |name: &str| {
        given.iter().find(|(given, _)| given.eq_ignore_ascii_case(name.as_bytes())).map(|it| it.1)
    };
    let line = |name: &[u8], value: &[u8]| [name, b": ", value].concat();
    let own = |name: &str, value: Option<Vec<u8>>| {
        value
            .filter(|value| !value.is_empty() && given_value(name).is_none())
            .map(|value| line(name.as_bytes(), &value))
    };

    let login = config.user.as_ref().filter(|_| is_trusted).or(hop.url.login.as_ref());
    let authorization = match (config.bearer.as_ref().filter(|_| is_trusted), login) {
        (Some(token), _) => Some([b"Bearer ", &token[..]].concat()),
        (None, login) => login.map(|login| basic_authorization(login)),
    };
    let json = config.is_json.then(|| b"application/json".to_vec());
    let body_type = hop.body.and_then(|body| body.content_type.as_deref());
    let sends_typed = is_trusted && !config.cookies.is_empty() && given_value("Cookie").is_none();
    let cookies =
        Vec::from_iter(hop.cookies.iter().cloned().chain(sends_typed.then(|| config.cookies.join(&b';'))));
    let before = [
        own("Authorization", authorization),
        own("Range", config.range.as_ref().map(|range| [b"bytes=", &range[..]].concat())),
        own("User-Agent", config.agent.clone().or_else(|| Some(format!("curl/{VERSION}").into()))),
        own("Accept", json.is_none().then(|| b"*/*".into())),
        own("Accept-Encoding", config.compressed.then(|| b"deflate, gzip".into())),
        own("Referer", config.referer.clone()),
        (!cookies.is_empty()).then(|| line(b"Cookie", &cookies.join(&b"; "[..]))),
    ];
    let after = [own("Content-Type", json.clone().or(body_type.map(Vec::from))), own("Accept", json)];

    // A form's type may be replaced, but the server still needs its boundary.
    let boundary =
        body_type.and_then(|it| it.find("; boundary=").map(|at| &it.as_bytes()[at..])).unwrap_or_default();
    let given = given.iter().filter_map(|(name, value)| {
        let suffix = if name.eq_ignore_ascii_case(b"content-type") { boundary } else { b"" };
        Some(line(name, &[(*value)?, suffix].concat()))
    });
    before.into_iter().flatten().chain(given).chain(after.into_iter().flatten()).collect()
}

/// `Name:` removes a header, which gives it no value here, and `Name;` sends it empty.
fn parse(line: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    match split_once(line, b':') {
        Some((name, value)) => Some((name, Some(value.trim_ascii()).filter(|value| !value.is_empty()))),
        None => Some((line.trim_ascii_end().strip_suffix(b";")?, Some(b""))),
    }
}
