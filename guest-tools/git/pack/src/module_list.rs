//! The faults of a `.gitmodules` file, with which a repository could attack those who clone it.

use git_repo::config::Scope;
use git_repo::{ByteSlice, Config, paths, submodule};

use crate::check::Fault;

pub fn check(text: &[u8], faults: &mut Vec<Fault>) {
    let Ok(list) = Config::from_text(text, submodule::FILE.as_ref(), Scope::Local) else {
        return faults.push(("gitmodulesParse", "could not parse gitmodules blob"));
    };
    for setting in &list.settings {
        let Some((name, key)) =
            setting.key.strip_prefix(b"submodule.").and_then(|rest| rest.rsplit_once_str("."))
        else {
            continue;
        };
        let value = setting.text().as_bytes();
        faults.extend(match key {
            _ if !submodule::is_valid_name(name) => Some(("gitmodulesName", "disallowed submodule name")),
            b"url" if !is_harmless_url(value) => Some(("gitmodulesUrl", "disallowed submodule url")),
            b"path" if value.starts_with(b"-") => Some(("gitmodulesPath", "disallowed submodule path")),
            b"update" if value.starts_with(b"!") => {
                Some(("gitmodulesUpdate", "disallowed submodule update setting"))
            }
            _ => None,
        });
    }
}

/// Whether `url` cannot be taken for an option, smuggle a line to a credential helper, or leave the host unsaid.
fn is_harmless_url(url: &[u8]) -> bool {
    const WEB: [&str; 4] = ["http", "https", "ftp", "ftps"];
    let is_one_line = !paths::percent_decoded(url).contains(&b'\n');
    let has_host = |url: &[u8]| {
        url.split_once_str("://").is_some_and(|(scheme, rest)| {
            !scheme.is_empty() && !matches!(rest, [] | [b'/' | b'?' | b'#', ..])
        })
    };
    let mut rest = url;
    while let [b'.', b'.', b'/' | b'\\', after @ ..] | [b'.', b'/' | b'\\', after @ ..] = rest {
        rest = after;
    }
    match url.split_once_str(":").filter(|(scheme, _)| WEB.iter().any(|web| web.as_bytes() == *scheme)) {
        _ if url.starts_with(b"-") => false,
        _ if rest.len() < url.len() => {
            is_one_line
                && !(url[..url.len() - rest.len()].contains_str("..") && matches!(rest, [b':' | b'/', ..]))
        }
        Some((_, [b':', inner @ ..])) => is_one_line && has_host(inner),
        Some((_, [b'/', b'/', ..])) => is_one_line && has_host(url),
        _ => is_one_line || !url.starts_with(b"git://"),
    }
}
