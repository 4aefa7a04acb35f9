//! `git mktree`.

use git_diff::put;
use git_repo::{Args, BString, ByteSlice, Kind, Mode, ObjectId, Repo, Result, TreeEntry, fatal, paths};
use git_shared::paths::stdin_records;
use git_shared::say;

/// The help.
pub const USAGE: &str = "\
Make a tree from lines such as ls-tree prints

usage: git mktree [-z] [--missing] [--batch]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let [mut nul, mut allows_missing, mut is_batch] = [false; 3];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-z" => nul = true,
            "--missing" => allows_missing = true,
            "--batch" => is_batch = true,
            _ => return Err(args.unsupported()),
        }
    }
    let (repo, mut entries) = (&Repo::open()?, Vec::new());
    for line in stdin_records(nul) {
        match line? {
            line if !line.is_empty() => entries.push(parse(repo, &line, nul, allows_missing)?),
            _ if is_batch => write(repo, std::mem::take(&mut entries))?,
            _ => return Err(fatal!("input format error: (blank line only valid in batch mode)")),
        }
    }
    if !is_batch || !entries.is_empty() {
        write(repo, entries)?;
    }
    Ok(0)
}

/// Splits `MODE TYPE OBJECT`, a tab and a name.
fn fields(line: &[u8]) -> Option<(Mode, &[u8], ObjectId, &[u8])> {
    let (start, name) = line.split_once_str("\t")?;
    let [mode, kind, id] = start.split_str(" ").collect::<Vec<_>>()[..] else { return None };
    Some((Mode(u32::from_str_radix(mode.to_str().ok()?, 8).ok()?), kind, ObjectId::from_hex(id).ok()?, name))
}

fn parse(repo: &Repo, line: &BString, nul: bool, allows_missing: bool) -> Result<TreeEntry> {
    let (mode, named, id, name) = fields(line).ok_or_else(|| fatal!("input format error: {line}"))?;
    let (path, kind) = (if nul { name.into() } else { paths::unquote(name) }, Mode::canonical(mode.0).kind());
    if named != kind.as_bytes() {
        return Err(fatal!(
            "entry '{path}' object type ({}) doesn't match mode type ({kind})",
            named.as_bstr()
        ));
    }
    match repo.objects.header(id)? {
        None if !allows_missing && kind != Kind::Commit => {
            Err(fatal!("entry '{path}' object {id} is unavailable"))
        }
        Some((found, _)) if found != kind => {
            Err(fatal!("entry '{path}' object {id} is a {found} but specified type was ({kind})"))
        }
        _ if path.contains(&b'/') => Err(fatal!("path {path} contains slash")),
        _ => Ok(TreeEntry { path, mode, id }),
    }
}

fn write(repo: &Repo, mut entries: Vec<TreeEntry>) -> Result<()> {
    entries.sort_by_cached_key(|entry| {
        [entry.path.as_slice(), if entry.mode == Mode::TREE { b"/" } else { b"" }].concat()
    });
    let mut data = Vec::new();
    for TreeEntry { path, mode, id } in entries {
        put!(&mut data, format_args!("{:o} ", mode.0), path, "\0", id.as_slice());
    }
    say!(repo.objects.write(Kind::Tree, &data)?, "\n")
}
