//! `realpath` and `readlink`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use command::{Args, Context, Error, Output, Result};
use gnu_options::Options;

use crate::shared::file;
use crate::shared::resolve::{self, Existing};

gnu_options::options! {
    enum Realpath, "[OPTION]... FILE...",
        "Print each FILE's absolute path, without symbolic links. All but its last component must exist.";
    Existing "-e, --canonicalize-existing" "all of it must exist";
    Missing "-m, --canonicalize-missing" "none of it need exist";
    Logical "-L, --logical" "resolve .. before symbolic links";
    Physical "-P, --physical" "resolve symbolic links as they come, as is the default";
    Quiet "-q, --quiet" "say nothing about failures";
    RelativeTo "--relative-to=DIRECTORY" "print the way from DIRECTORY";
    RelativeBase "--relative-base=DIRECTORY" "print relative paths only for what is below DIRECTORY";
    Strip "-s, --strip, --no-symlinks" "leave symbolic links in";
    Zero "-z, --zero" "end each path with NUL";
}

gnu_options::options! {
    enum Readlink, "[OPTION]... FILE...",
        "Print what each symbolic link holds, or the absolute path that it leads to.";
    Canonical "-f, --canonicalize" "print the absolute path; all but its last component must exist";
    Existing "-e, --canonicalize-existing" "likewise, and all of it must exist";
    Missing "-m, --canonicalize-missing" "likewise, and none of it need exist";
    NoNewline "-n, --no-newline" "print no newline after a single result";
    Quiet "-q, -s, --quiet, --silent" "say nothing about failures, as is the default";
    Verbose "-v, --verbose" "report failures";
    Zero "-z, --zero" "end each result with NUL";
}

/// Prints what `find` makes of each name.
fn print_each(names: &[OsString], quiet: bool, end: &[u8], find: impl Fn(&OsStr) -> Result<PathBuf>) -> u8 {
    command::each(names, |name| {
        let path = find(name).map_err(|error| if quiet { Error::silent(1) } else { error })?;
        Output::stdout().put(&[file::bytes(&path), end].concat())
    })
}

/// Prints resolved paths.
pub fn realpath(args: Args) -> Result<u8> {
    let (mut parser, mut existing, mut links) =
        (Realpath::parser(args), Existing::default(), Realpath::Physical);
    let (mut from, mut base, mut quiet, mut end) = (None, None, false, b"\n");
    while let Some(option) = parser.next_option()? {
        match option {
            Realpath::Existing => existing = Existing::All,
            Realpath::Missing => existing = Existing::None,
            Realpath::Logical | Realpath::Physical | Realpath::Strip => links = option,
            Realpath::Quiet => quiet = true,
            Realpath::RelativeTo => from = Some(parser.value()),
            Realpath::RelativeBase => base = Some(parser.value()),
            Realpath::Zero => end = b"\0",
        }
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    let absolute = |name: &OsStr| {
        let path = resolve::absolute(Path::new(name), existing, links == Realpath::Physical).on(name)?;
        if links == Realpath::Logical { resolve::absolute(&path, existing, true).on(name) } else { Ok(path) }
    };
    let directory = |name: OsString| {
        let path = absolute(&name)?;
        if existing == Existing::All { fs::metadata(path.join("")).on(name).map(|_| path) } else { Ok(path) }
    };
    let (from, base) = (from.map(directory).transpose()?, base.map(directory).transpose()?);
    let is_below_base = |path: &Path| base.as_ref().is_none_or(|base| path.starts_with(base));
    let from = from.as_ref().or(base.as_ref()).filter(|from| is_below_base(from));
    Ok(print_each(&names, quiet, end, |name| {
        let path = absolute(name)?;
        Ok(from.filter(|_| is_below_base(&path)).map(|from| resolve::relative(&path, from)).unwrap_or(path))
    }))
}

/// Prints the targets of symbolic links.
pub fn readlink(args: Args) -> Result<u8> {
    let (mut parser, mut existing) = (Readlink::parser(args), None);
    let (mut quiet, mut bare, mut end) = (true, false, &b"\n"[..]);
    while let Some(option) = parser.next_option()? {
        match option {
            Readlink::Canonical => existing = Some(Existing::AllButLast),
            Readlink::Existing => existing = Some(Existing::All),
            Readlink::Missing => existing = Some(Existing::None),
            Readlink::NoNewline => bare = true,
            Readlink::Quiet | Readlink::Verbose => quiet = option == Readlink::Quiet,
            Readlink::Zero => end = b"\0",
        }
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    match (bare, names.len()) {
        (true, 1) => end = b"",
        (true, _) => command::warn("ignoring --no-newline with multiple arguments"),
        (false, _) => {}
    }
    Ok(print_each(&names, quiet, end, |name| match existing {
        Some(existing) => resolve::absolute(Path::new(name), existing, true).on(name),
        None => fs::read_link(name).on(name),
    }))
}
