//! `git prune`.

use std::fs;

use git_repo::{Args, Objects, Repo, Result, fatal, paths};
use git_shared::{revision, say};

use crate::roots::Roots;
use crate::unreachable::{self, Expiry};
use crate::{modified, own_packs, prune_packed};

/// Its help.
pub const USAGE: &str = "\
Remove the loose objects that nothing leads to

usage: git prune [-n] [-v] [--expire <time>] [--] [<head>...]

Also: --dry-run, --verbose, --progress
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut is_dry_run, mut is_verbose, mut expiry) = (false, false, Expiry::NOW);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" | "--dry-run" => is_dry_run = true,
            "-v" | "--verbose" => is_verbose = true,
            "--expire" => expiry = Expiry::parse(&args.value()?)?,
            "--no-expire" => expiry = Expiry::NEVER,
            "--progress" | "--no-progress" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let mut repo = crate::open()?;
    unreachable::check_may_delete(&repo, "prune")?;
    let mut roots = Roots::of(&repo)?;
    for name in args.operands() {
        let id = revision::resolve(&repo, name)?.ok_or_else(|| fatal!("unrecognized argument: {name}"))?;
        roots.refs.push((name.clone(), id));
    }
    let (loose, mut has_removed) = (Objects::loose_in(repo.objects.directory()), false);
    if !loose.is_empty() {
        let found = unreachable::find(&repo, &roots.reach(&repo)?, &own_packs(&repo)?)?;
        let expired = unreachable::expired(&repo, &found, expiry)?;
        for (id, path) in loose.iter().filter(|(id, path)| expired.contains(id) && modified(path) <= expiry.0)
        {
            if is_dry_run || is_verbose {
                let kind = repo
                    .objects
                    .header(*id)
                    .ok()
                    .flatten()
                    .map_or("unknown".into(), |(kind, _)| kind.to_string());
                say!(id, " ", kind, "\n")?;
            }
            if !is_dry_run {
                prune_packed::remove_loose(path)?;
                has_removed = true;
            }
        }
    }
    prune_packed::prune(&repo, is_dry_run)?;
    remove_leftovers(&repo, expiry, is_dry_run, is_verbose)?;
    if has_removed {
        unreachable::forget(&mut repo)?;
    }
    Ok(0)
}

/// Removes the temporary files of commands that were killed.
fn remove_leftovers(repo: &Repo, expiry: Expiry, is_dry_run: bool, is_verbose: bool) -> Result<()> {
    let mut pending = vec![repo.objects.directory().to_owned()];
    while let Some(directory) = pending.pop() {
        for (name, kind) in command::list_directory(&directory).unwrap_or_default() {
            let path = directory.join(&name);
            if !name.as_encoded_bytes().starts_with(b"tmp_") {
                pending.extend(kind.is_dir().then_some(path));
            } else if modified(&path) <= expiry.0 {
                if is_dry_run || is_verbose {
                    let what = if kind.is_dir() { "directory " } else { "file " };
                    say!("Removing stale temporary ", what, paths::bytes(&path), "\n")?;
                }
                if !is_dry_run {
                    git_repo::files::optional(if kind.is_dir() {
                        fs::remove_dir_all(&path)
                    } else {
                        fs::remove_file(&path)
                    })?;
                }
            }
        }
    }
    Ok(())
}
