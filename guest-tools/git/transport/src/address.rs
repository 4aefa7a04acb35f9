//! Where a repository is, and whether it may be reached.

use std::path::{Path, PathBuf};

use git_repo::process::variable;
use git_repo::{BString, ByteSlice, Config, Error, Layout, Result, config, fatal};
use host_http::Url;

/// A place that this git can reach.
pub(crate) enum Address {
    Path(PathBuf),
    Http(Url),
}

/// Whether `url` is a plain path: it has no colon before its first slash.
pub fn is_path(url: &[u8]) -> bool {
    url.find_byteset(":/").is_none_or(|at| url[at] == b'/')
}

/// `url` without the login that it may have, for messages and logs.
pub fn without_login(url: &[u8]) -> BString {
    let start = url.find("://").map_or(0, |at| at + 3);
    let authority = url[start..].split_str("/").next().unwrap_or_default();
    match authority.rfind_byte(b'@').filter(|_| !is_path(url)) {
        Some(at) => [&url[..start], &url[start + at + 1..]].concat().into(),
        None => url.into(),
    }
}

/// The repository that `path` stands for, and the spelling of `path` that led to it.
pub fn find_repository(path: &Path) -> Result<Option<(Layout, PathBuf)>> {
    let name = git_repo::paths::bytes(path).trim_end_with(|character| character == '/');
    for suffix in ["/.git", "", ".git/.git", ".git"] {
        let path = command::path(&[name, suffix.as_bytes()].concat()).to_owned();
        // A plain file may be a bundle.
        let is_other_file = || path.is_file() && !suffix.ends_with("/.git") && !name.ends_with(b"/.git");
        match Layout::at(&path) {
            Ok(Some(layout)) => return Ok(Some((layout, path))),
            Err(error) if !is_other_file() => return Err(error),
            _ => {}
        }
    }
    Ok(None)
}

/// Fails if the settings forbid `protocol`. By default, a submodule may not name a path.
pub fn check_protocol(config: &Config, protocol: &str) -> Result<()> {
    let policy = config.string(format!("protocol.{protocol}.allow")).or(config.string("protocol.allow"));
    let is_users =
        variable("GIT_PROTOCOL_FROM_USER").and_then(|value| config::parse_bool(&value)) != Some(false);
    let is_allowed = match (variable("GIT_ALLOW_PROTOCOL"), policy.map(|policy| policy.as_bytes())) {
        (Some(list), _) => list.split_str(":").any(|allowed| allowed == protocol.as_bytes()),
        (_, Some(b"always")) => true,
        (_, Some(b"never")) => false,
        (_, Some(b"user")) => is_users,
        (_, Some(other)) => {
            return Err(fatal!("unknown value for config 'protocol.allow': {}", other.as_bstr()));
        }
        (_, None) => is_users || protocol != "file",
    };
    if is_allowed { Ok(()) } else { Err(fatal!("transport '{protocol}' not allowed")) }
}

impl Address {
    pub fn parse(config: &Config, url: &[u8]) -> Result<Self> {
        let (address, protocol) = match url.split_once_str("://") {
            _ if is_path(url) => (Self::Path(config::expand_home(url)), "file".into()),
            Some((b"file", rest)) => {
                let path = host_http::url::decode(&rest[rest.find_byte(b'/').unwrap_or(0)..].to_str_lossy());
                (Self::Path(command::path(&path).into()), "file".into())
            }
            Some((scheme, _)) if matches!(&scheme.to_ascii_lowercase()[..], b"http" | b"https") => {
                let failed = |why| fatal!("unable to access '{}': {why}", without_login(url));
                let url = Url::parse(url, false).map_err(|error| failed(error.message))?;
                (Self::Http(url.clone()), url.scheme)
            }
            Some((b"ssh" | b"git+ssh" | b"ssh+git", rest)) => return Err(only_https("SSH", url, rest, "/")),
            Some((b"git", rest)) => return Err(only_https("git://", url, rest, "/")),
            None if !url.contains_str("::") => return Err(only_https("SSH", url, url, ":")),
            _ => {
                let helper = url.split_str(":").next().unwrap_or_default().as_bstr();
                return Err(Error::unsupported(format_args!("the transport '{helper}'")));
            }
        };
        check_protocol(config, &protocol).map(|()| address)
    }
}

/// The error for a `url` of a `protocol` that the sandbox lacks. `place` is its host, a `separator` and its path.
fn only_https(protocol: &str, url: &[u8], place: &[u8], separator: &str) -> Error {
    let (authority, path) = place.split_once_str(separator).unwrap_or((place, b""));
    let host =
        authority.rsplit_str("@").next().and_then(|host| host.split_str(":").next()).unwrap_or_default();
    let path = path.trim_start_with(|character| character == '/');
    let (host, start, path) = (host.as_bstr(), url[..url.len() - path.len()].as_bstr(), path.as_bstr());
    fatal!(
        "{protocol} is unsupported in this sandbox; use https://{host}/{path} instead\n\
         hint: To do so for every such address:\n\
         hint:   git config --global url.https://{host}/.insteadOf {start}"
    )
}
