//! `git prune-packed`.

use git_repo::{Args, Objects, Repo, Result, files, paths};
use git_shared::{misuse, say};

/// Its help.
pub const USAGE: &str = "\
Remove the loose objects that are also in a pack

usage: git prune-packed [-n | --dry-run] [-q | --quiet]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut is_dry_run = false;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" | "--dry-run" => is_dry_run = true,
            "-q" | "--quiet" => {}
            _ => return Err(args.unsupported()),
        }
    }
    if args.operands().is_empty() {
        prune(&crate::open()?, is_dry_run).map(|()| 0)
    } else {
        Err(misuse(USAGE))
    }
}

pub(crate) fn prune(repo: &Repo, is_dry_run: bool) -> Result<()> {
    repo.objects.rescan()?;
    for (id, path) in Objects::loose_in(repo.objects.directory()) {
        let Some((pack, _)) = repo.objects.locate(id)? else { continue };
        // A copy that is newer than a pack of unreachable objects is what keeps the object recent.
        if pack.has_companion("mtimes") && crate::modified(&path) > crate::modified(pack.path()) {
            continue;
        }
        if is_dry_run { say!("rm -f ", paths::bytes(&path), "\n")? } else { remove_loose(&path)? }
    }
    Ok(())
}

/// Removes the file of an object, and its directory if that is then empty.
pub(crate) fn remove_loose(path: &std::path::Path) -> Result<()> {
    files::remove(path)?;
    let _ = path.parent().map(std::fs::remove_dir);
    Ok(())
}
