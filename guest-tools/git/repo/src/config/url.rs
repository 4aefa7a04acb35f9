//! Settings that apply to some addresses only, such as `http.https://example.com/team.proxy`.

use std::collections::BTreeMap;

use super::{Config, Setting};
use crate::{BString, ByteSlice};

struct Address {
    scheme: Vec<u8>,
    user: Option<Vec<u8>>,
    host: Vec<u8>,
    port: Option<Vec<u8>>,
    /// With a slash at each end.
    path: Vec<u8>,
}

/// How closely a pattern fits: the lengths of its host and its path, and whether it names the user.
type Closeness = (usize, usize, bool);

impl Address {
    fn parse(text: &[u8]) -> Option<Self> {
        let (scheme, rest) = text.split_once_str("://")?;
        let (authority, path) = rest.split_once_str("/").unwrap_or((rest, b""));
        let (user, place) =
            authority.rsplit_once_str("@").map_or((None, authority), |(user, place)| (Some(user), place));
        let (host, port) = place.rsplit_once_str(":").filter(|(_, port)| !port.contains(&b']')).unzip();
        let scheme = scheme.to_ascii_lowercase();
        let is_usual = |port: &&[u8]| matches!((&scheme[..], *port), (b"http", b"80") | (b"https", b"443"));
        Some(Self {
            user: user.and_then(|user| user.split_str(":").next()).map(Vec::from),
            host: host.unwrap_or(place).to_ascii_lowercase(),
            port: port.filter(|port| !is_usual(port)).map(Vec::from),
            path: [b"/", crate::paths::join(&crate::paths::normalize(path)?, b"").as_slice()].concat(),
            scheme,
        })
    }

    fn fit(&self, pattern: &Self) -> Option<Closeness> {
        let (labels, wanted): (Vec<_>, Vec<_>) =
            (self.host.split_str(".").collect(), pattern.host.split_str(".").collect());
        let fits = (&self.scheme, &self.port) == (&pattern.scheme, &pattern.port)
            && labels.len() == wanted.len()
            && labels.iter().zip(&wanted).all(|(label, wanted)| label == wanted || *wanted == b"*")
            && (pattern.user.is_none() || pattern.user == self.user)
            && self.path.starts_with(&pattern.path);
        fits.then_some((pattern.host.len(), pattern.path.len(), pattern.user.is_some()))
    }
}

impl Config {
    /// For each name in `section`, the setting that fits `url` best. Nothing if that is not an address.
    pub fn for_url(&self, section: &[u8], url: &[u8]) -> Option<BTreeMap<BString, &Setting>> {
        let (address, mut best) = (Address::parse(url)?, BTreeMap::<BString, (Closeness, &Setting)>::new());
        for setting in &self.settings {
            let Some(rest) = setting.key.strip_prefix(section).and_then(|rest| rest.strip_prefix(b"."))
            else {
                continue;
            };
            let (closeness, name) = match rest.rsplit_once_str(".") {
                Some((pattern, name)) => {
                    (Address::parse(pattern).and_then(|pattern| address.fit(&pattern)), name)
                }
                None => (Some(Closeness::default()), rest),
            };
            if let Some(closeness) =
                closeness.filter(|new| best.get(name.as_bstr()).is_none_or(|(old, _)| old <= new))
            {
                best.insert(name.into(), (closeness, setting));
            }
        }
        Some(best.into_iter().map(|(name, (_, setting))| (name, setting)).collect())
    }
}
