//! A request's paths, as text.

use super::error::{Error, Result};

/// The longest path in a request, in bytes, as on Linux.
const MAX_PATH: usize = 4096;

/// Refuses a path that is too long for any call, before it is copied.
pub fn check_length(path: &str) -> Result<&str> {
    match path.len() {
        ..=MAX_PATH => Ok(path),
        _ => Err(Error::invalid(format!("A path is longer than {MAX_PATH} bytes: File name too long"))),
    }
}

/// Joins `path` to the absolute `base`, and removes `.` and `..` as text, without looking at links.
pub fn normalise(base: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { base };
    let mut names = Vec::new();
    for name in base.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}

/// Splits an absolute, normalised path into its folder and its last name.
pub fn split(path: &str) -> (&str, &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    (if folder.is_empty() { "/" } else { folder }, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_normalised_as_text() {
        let paths = ["", "b/./c/", "../../..", "/x//y/../z", "~"];
        assert_eq!(paths.map(|path| normalise("/a", path)), ["/a", "/a/b/c", "/", "/x/z", "/a/~"]);
    }
}
