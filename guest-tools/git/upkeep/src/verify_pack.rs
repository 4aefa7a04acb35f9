//! `git verify-pack`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use git_pack::{Scan, Visitor};
use git_repo::{Args, Context, Pack, Result, fatal, files, paths};
use git_shared::{misuse, plural, say};

/// Its help.
pub const USAGE: &str = "\
Check packs against their indexes

usage: git verify-pack [-v | --verbose] [-s | --stat-only] <pack>.idx...
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut is_verbose, mut only_counts, mut status) = (false, false, 0);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-v" | "--verbose" => is_verbose = true,
            "-s" | "--stat-only" => only_counts = true,
            _ => return Err(args.unsupported()),
        }
    }
    if args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    for name in args.operands() {
        let path =
            [name.strip_suffix(b".idx").or(name.strip_suffix(b".pack")).unwrap_or(name), b".pack"].concat();
        let outcome = verify(command::path(&path), None).map_err(|error| error.report());
        if is_verbose || only_counts {
            outcome.iter().try_for_each(|scan| describe(scan, !only_counts))?;
            if outcome.is_err() || !only_counts {
                say!(path, if outcome.is_ok() { ": ok\n" } else { ": bad\n" })?;
            }
        }
        status |= u8::from(outcome.is_err());
    }
    Ok(status)
}

/// Reads the pack in the file `path`, without its index.
pub(crate) fn scan(path: &Path, visitor: Option<Visitor>) -> Result<Scan> {
    let mut file = File::open(path).context(|| format!("could not open '{}' for reading", path.display()))?;
    let mut scan = Scan::read(&mut file, &mut io::sink())?;
    if file.metadata()?.len() != scan.end + 20 {
        return Err(fatal!("pack has junk at the end"));
    }
    scan.resolve(path, None, visitor).map(|()| scan)
}

/// Like [`scan`], and fails unless the index says what the pack holds.
pub(crate) fn verify(path: &Path, visitor: Option<Visitor>) -> Result<Scan> {
    let (scan, index, mut expected) = (scan(path, visitor)?, path.with_extension("idx"), Vec::new());
    let actual = files::read(&index)?
        .ok_or_else(|| fatal!("Cannot open existing pack idx file for '{}'", paths::bytes(&index)))?;
    let mut contents = scan.contents();
    contents.format.is_version_1 = !actual.starts_with(b"\xfftOc");
    contents.write_index(&mut expected)?;
    let reverse = path.with_extension("rev");
    if let Some(fault) = contents.reverse_index_fault(&reverse)? {
        return Err(fatal!("validation error: reverse-index file {} has {fault}", reverse.display()));
    }
    // An index may give small offsets 64 bits too, and is then longer.
    match actual == expected || actual.len() > expected.len() && Pack::read_index(&index)? == contents.rows {
        true => Ok(scan),
        false => Err(fatal!("sha1 file '{}' validation error", index.display())),
    }
}

fn describe(scan: &Scan, lists_objects: bool) -> Result<()> {
    let (entries, mut counts) = (&scan.entries, BTreeMap::new());
    for (number, entry) in entries.iter().enumerate() {
        let depth = std::iter::successors(entry.base, |&base| entries[base].base).count();
        *counts.entry(depth).or_insert(0usize) += 1;
        if lists_objects {
            let length = entries.get(number + 1).map_or(scan.end, |next| next.row.offset) - entry.row.offset;
            let base =
                entry.base.map(|base| format!(" {depth} {}", entries[base].row.id)).unwrap_or_default();
            say!(format!(
                "{} {:6} {} {length} {}{base}\n",
                entry.row.id,
                entry.kind.to_string(),
                entry.size,
                entry.row.offset
            ))?;
        }
    }
    counts.into_iter().try_for_each(|(depth, count)| {
        let label = if depth == 0 { "non delta".into() } else { format!("chain length = {depth}") };
        say!(label, ": ", count, plural(count, " object\n", " objects\n"))
    })
}
