//! File names: their parts, and lists of them.

use std::ffi::{OsStr, OsString};

use command::{Context, Error, Input, OsStrExt, Reader, Result, quote};

/// A path without its trailing slashes, though the root keeps one.
pub fn trim_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(path.len().min(1), |last| last + 1)]
}

/// A path's last component. Unlike `Path::file_name`, this may be `.`, `..` or `/`.
pub fn base(path: &[u8]) -> &[u8] {
    match trim_slashes(path) {
        b"/" => b"/",
        path => path.rsplit(|&byte| byte == b'/').next().unwrap_or(path),
    }
}

/// The directory that holds a path's last component.
pub fn parent(path: &[u8]) -> &[u8] {
    let path = trim_slashes(path);
    path.iter().rposition(|&byte| byte == b'/').map_or(b".", |slash| trim_slashes(&path[..=slash]))
}

/// The directories that lead to a path's last component, outermost first.
pub fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let path = trim_slashes(path);
    (1..path.len()).filter(|&at| path[at] == b'/' && path[at - 1] != b'/').map(|at| &path[..at])
}

/// The NUL-terminated names in `list`, for `--files0-from`, which excludes other `operands`. Each may be unfit by itself.
pub fn read_list(list: &OsStr, operands: &[OsString]) -> Result<Vec<Result<OsString>>> {
    if let Some(extra) = operands.first() {
        let why = "file operands cannot be combined with --files0-from";
        return Err(Error::usage(format!("extra operand {}\n{why}", quote::always(extra))));
    }
    let input = Input::open(list).context(|| format!("cannot open {} for reading", quote::always(list)))?;
    let (mut reader, mut names) = (Reader::new(input), Vec::new());
    while let Some(name) = reader.line(0).on(list)? {
        names.push(match name {
            b"" => Err(Error::new(format!(
                "{}:{}: invalid zero-length file name",
                quote::if_needed(list),
                names.len() + 1
            ))),
            b"-" if list == "-" => {
                Err(Error::new("when reading file names from stdin, no file name of '-' allowed"))
            }
            name => Ok(OsStr::from_bytes(name).to_owned()),
        });
    }
    Ok(names)
}
