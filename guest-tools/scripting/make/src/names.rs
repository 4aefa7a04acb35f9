//! Lists of file names: their quoting, tildes and wildcards.

use bstr::ByteSlice;
use command::OsStringExt;
use command::sys::fs;
use posix_glob::Flags;

use crate::graph::Kind;
use crate::text;

/// The names in a rule or an `include`. A wildcard that matches nothing stands for itself.
pub fn parse(list: &[u8]) -> Vec<Vec<u8>> {
    let mut names = Vec::new();
    for word in text::quoted_words(list, b":") {
        let name = with_home(without_dot_slash(&halved_before_colons(&word)));
        let found = if has_wildcard(&name) { matching(&name) } else { Vec::new() };
        if found.is_empty() { names.push(name) } else { names.extend(found) }
    }
    names
}

/// Backslashes quote each other only on the way to a colon.
fn halved_before_colons(word: &[u8]) -> Vec<u8> {
    let mut name = Vec::with_capacity(word.len());
    for &byte in word {
        if byte == b':' {
            name.truncate(name.len() - text::trailing_backslashes(&name) / 2);
        }
        name.push(byte);
    }
    name
}

/// The names after a rule's colon. Those after a `|` are order-only.
pub fn prerequisites(list: &[u8]) -> impl Iterator<Item = (Vec<u8>, Kind)> + use<> {
    let (normal, order_only) = list.split_once_str("|").unwrap_or((list, b""));
    let of_kind = |list, kind| parse(list).into_iter().map(move |name| (name, kind));
    of_kind(normal, Kind::Normal).chain(of_kind(order_only, Kind::OrderOnly))
}

/// The files that exist and match one of the patterns in `list`.
pub fn wildcard(list: &[u8]) -> Vec<Vec<u8>> {
    text::quoted_words(list, b"").iter().flat_map(|pattern| matching(&with_home(pattern))).collect()
}

/// `./a` and `a` are one target.
pub fn without_dot_slash(mut name: &[u8]) -> &[u8] {
    while let Some(rest) = name.strip_prefix(b"./")
        && let Some(start) = rest.find_not_byteset("/")
    {
        name = &rest[start..];
    }
    name
}

/// An absolute name without `.` or `..`, whether or not the file exists.
pub fn absolute(directory: &[u8], name: &[u8]) -> Vec<u8> {
    let start = if name.starts_with(b"/") { &[][..] } else { directory };
    let mut parts = Vec::new();
    for part in start.split_str("/").chain(name.split_str("/")) {
        match part {
            b"" | b"." => {}
            b".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    [b"/", &bstr::join("/", parts)[..]].concat()
}

fn with_home(name: &[u8]) -> Vec<u8> {
    match name {
        [b'~'] | [b'~', b'/', ..] if let Some(home) = std::env::home_dir() => {
            [&home.into_os_string().into_vec(), &name[1..]].concat()
        }
        _ => name.into(),
    }
}

fn has_wildcard(name: &[u8]) -> bool {
    name.find_byteset("*?[").is_some()
}

fn matching(pattern: &[u8]) -> Vec<Vec<u8>> {
    let flags = Flags { period: true, ..Flags::default() };
    let mut paths = vec![Vec::new()];
    for (index, part) in pattern.split_str("/").enumerate() {
        paths.iter_mut().for_each(|path| path.extend((index > 0).then_some(b'/')));
        if !has_wildcard(part) {
            let literal = text::quoted_words(&part.replace(" ", "\\ "), b"\\():#").concat();
            paths.iter_mut().for_each(|path| path.extend(&literal));
            continue;
        }
        let within = |directory: &Vec<u8>| -> Vec<Vec<u8>> {
            let entries =
                fs::read_dir(if directory.is_empty() { b"." } else { directory }).unwrap_or_default();
            let found = entries.iter().filter(|entry| posix_glob::fnmatch(part, &entry.name, flags));
            found.map(|entry| [&directory[..], &entry.name].concat()).collect()
        };
        paths = paths.iter().flat_map(within).collect();
    }
    paths.retain(|path| fs::lstat(path).is_ok());
    paths.sort();
    paths
}
