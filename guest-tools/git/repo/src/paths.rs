//! Paths as bytes: taking them apart, relating them and quoting them.

use std::path::Path;

use command::OsStrExt;

use crate::{BStr, BString, ByteSlice, ByteVec};

/// The bytes of `path`.
pub fn bytes(path: &Path) -> &BStr {
    path.as_os_str().as_bytes().as_bstr()
}

/// The directories above `path`, outermost first: `a` and `a/b` for `a/b/c`.
pub fn parents(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..path.len()).filter(|&at| path[at] == b'/').map(|at| &path[..at])
}

/// The directory of `path`, empty at the top, and its last name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

/// `name` in `directory`, which is empty for the top.
pub fn join(directory: &[u8], name: &[u8]) -> BString {
    let slash: &[u8] = if directory.is_empty() || directory.ends_with(b"/") { b"" } else { b"/" };
    [directory, slash, name].concat().into()
}

/// What follows `directory/` in `path`. Everything is in the empty directory.
pub fn below<'a>(path: &'a [u8], directory: &[u8]) -> Option<&'a [u8]> {
    if directory.is_empty() { Some(path) } else { path.strip_prefix(directory)?.strip_prefix(b"/") }
}

/// Resolves `.`, `..` and extra slashes in a relative path, unless it climbs out of its start.
pub fn normalize(path: &[u8]) -> Option<BString> {
    let mut names = Vec::new();
    for name in path.split_str("/") {
        match name {
            b"" | b"." => {}
            b".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join(&b'/').into())
}

/// `path` as seen from `prefix`, which is empty or ends with a slash.
pub fn relative(mut path: &[u8], prefix: &[u8]) -> BString {
    let mut result = BString::default();
    for name in prefix.split_inclusive(|&byte| byte == b'/') {
        match path.strip_prefix(name) {
            Some(rest) if result.is_empty() => path = rest,
            _ if result.is_empty() && name.strip_suffix(b"/") == Some(path) => path = b"",
            _ => result.push_str("../"),
        }
    }
    result.push_str(path);
    if result.is_empty() { "./".into() } else { result }
}

/// `path`, as a C string if it has unusual bytes. Those past ASCII are unusual if `ascii_only`.
pub fn quote(path: &[u8], ascii_only: bool) -> BString {
    let unusual = |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f) || (ascii_only && byte > 0x7f);
    if !path.iter().copied().any(unusual) {
        return path.into();
    }
    let mut quoted = BString::from("\"");
    for &byte in path {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            7..=13 => quoted.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            _ if unusual(byte) => quoted.push_str(format!("\\{byte:03o}")),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}

/// The path that `text` spells, whether it is quoted or not.
pub fn unquote(text: &[u8]) -> BString {
    gix_quote::ansi_c::undo(text.as_bstr()).map_or_else(|_| text.into(), |(path, _)| path.into_owned())
}

/// `text`, with each `%` and two hexadecimal digits made a byte.
pub fn percent_decoded(text: &[u8]) -> BString {
    let mut pieces = text.split_str("%");
    let mut decoded = BString::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).filter(|hex| hex.iter().all(u8::is_ascii_hexdigit));
        match digits.and_then(|hex| u8::from_str_radix(hex.to_str().ok()?, 16).ok()) {
            Some(byte) => decoded.extend([byte].iter().chain(&piece[2..])),
            None => decoded.extend(b"%".iter().chain(piece)),
        }
    }
    decoded
}

/// Whether `path` may be tracked: it stays in the work tree, and no file system takes a part of it for `.git`.
pub fn is_trackable(path: &[u8], is_link: bool) -> bool {
    use gix_validate::path::component;
    let options = component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
    let valid =
        |name: &[u8], mode| !matches!(name, b"." | b"..") && component(name.as_bstr(), mode, options).is_ok();
    // Windows takes a backslash for a separator too.
    let is_git = |part: &[u8]| !part.is_empty() && part[0] == b'.' && part.len() > 3 && !valid(part, None);
    if path.contains(&b'\\') && path.split(|byte| b"/\\".contains(byte)).any(is_git) {
        return false;
    }
    let mut names = path.rsplit_str("/");
    names.next().is_some_and(|name| valid(name, is_link.then_some(component::Mode::Symlink)))
        && names.all(|name| valid(name, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_climb_out_of_the_prefix() {
        assert_eq!(relative(b"a/b/c", b"a/"), "b/c");
        assert_eq!(relative(b"ab/c", b"a/c/"), "../../ab/c");
        assert_eq!(relative(b"a/", b"a/"), "./");
        assert_eq!(relative(b"a/", b"a/b/"), "../");
    }

    #[test]
    fn paths_into_the_repository_or_out_of_the_tree_are_not_trackable() {
        for path in [".git/config", "a/.GIT/x", "../x", "a//b", "/a", "a/.", ""] {
            assert!(!is_trackable(path.as_bytes(), false), "{path}");
        }
        assert!(!is_trackable(b".gitmodules", true));
        assert!(is_trackable(b"a/.gitignore", false) && is_trackable(br"back\slash", false));
    }
}
